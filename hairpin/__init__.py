"""Hairpin: a terminal racing game and reinforcement-learning lab."""
