"""Benchmarks. Each runs as `python -m benchmarks.NAME`, ends with one line of JSON, and fails if it misses a bar."""
