"""Choose among a method's settings, and follow its training."""
