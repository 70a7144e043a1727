"""Coding by hand: edits of the theme table, their log, and a second coder."""
