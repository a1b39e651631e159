"""Is the gap between two models real?"""
