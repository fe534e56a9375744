"""The merge queue's cost on the test cluster."""
