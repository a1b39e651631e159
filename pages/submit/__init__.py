"""The Submit page and its tabs."""
