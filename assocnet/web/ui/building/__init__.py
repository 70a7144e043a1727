"""The step Build."""
