"""The benchmark of answers: `make bench B=answers`."""
