"""Numeric properties of answers: their means, and the prediction of missing values."""
