"""Ptolemy: Brains, memory and answers for a team's own agents."""
