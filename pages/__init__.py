"""One short script a page: choose, call, draw."""
