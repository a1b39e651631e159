"""Altair charts, as functions of tidy frames. They read no files and compute no scores."""

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
