"""The step Keep."""
