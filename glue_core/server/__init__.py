"""Serve a board to others: teams, quotas, permissions and the HTTP routes."""
