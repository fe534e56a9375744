"""Answers from memory: every sentence is a checked claim or a quotation, and cites its source."""
