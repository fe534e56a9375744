"""The time from a request to its first token, on the test cluster."""
