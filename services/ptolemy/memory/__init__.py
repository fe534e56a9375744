"""Observations: what a team and its agents saved."""
