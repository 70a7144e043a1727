"""Collect associations from participants."""
