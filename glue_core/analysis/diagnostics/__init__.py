"""Find the kinds of example that a model gets wrong."""
