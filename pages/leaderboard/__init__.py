"""The Leaderboard page and its tabs."""
