"""The step Analyse."""
