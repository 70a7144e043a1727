"""The step Clean."""
