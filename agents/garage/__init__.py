"""A model: DeepRacer's files, their settings, and the checks on them."""
