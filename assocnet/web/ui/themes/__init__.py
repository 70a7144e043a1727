"""The step Edit themes."""
