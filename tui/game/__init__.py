"""Driving and watching races, whether in the terminal or in a window."""
