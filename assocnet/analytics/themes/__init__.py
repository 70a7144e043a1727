"""Themes: groups of a stimulus's reactions that have a related meaning."""
