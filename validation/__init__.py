"""Simulations with known truth and checks on real data, which give the figures in docs/validation.md."""
