"""Adapters for models and processes."""
