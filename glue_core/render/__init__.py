"""Draw results. Each format has one renderer, which takes any `Table`, `DotPlot` or `Heatmap`."""
