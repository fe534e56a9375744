"""Brains as pods."""
