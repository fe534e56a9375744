"""Turns conversation into memory: facts that are reinforced, superseded, summarised and, in time, archived."""
