"""Races between people, bots, ghosts and models, and the records that they set."""
