"""The classic tabular methods."""
