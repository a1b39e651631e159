"""Altair charts. They read no files and compute no scores."""

from glue_core.errors import InputError

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}


class NoChartError(InputError):
    """There is nothing to draw."""
