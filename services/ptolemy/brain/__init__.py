"""Brains: one lifecycle for pods and child processes, and the leases that keep them awake."""
