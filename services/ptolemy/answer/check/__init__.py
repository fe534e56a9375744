"""The check that stands between what a model says and what a caller reads. It uses rules, not a model."""
