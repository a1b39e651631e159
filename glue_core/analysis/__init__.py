"""Rankings, comparisons, diagnostics and slices: from scorecards to answers."""
