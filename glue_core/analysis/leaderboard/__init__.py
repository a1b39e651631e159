"""Rank models, and say how sure and how stable the ranking is."""
