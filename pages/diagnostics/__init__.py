"""The Diagnostics page and its tabs."""
