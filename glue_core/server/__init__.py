"""Run a board for others: teams, quotas, who may do what, and the HTTP routes."""
