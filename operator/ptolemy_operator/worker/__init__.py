"""Workers: parallel changes, merged one at a time onto a green base."""
