"""Measures of word pairs, and the selection of items for experiments."""
