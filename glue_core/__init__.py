"""Glueboard: score, keep and compare predictions on GLUE."""
