"""The Model page and its tabs."""
