"""Altair charts, as functions of tidy frames. They read no files and compute no scores."""
