"""Ptolemy beside Mem0 and Hindsight. `__main__` states the method."""
