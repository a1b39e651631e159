"""The widgets and views that pages are made of."""
