"""Altair charts: the two that draw tables (`dots`, `grids`), and those with shapes of their own."""

FIGURES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
