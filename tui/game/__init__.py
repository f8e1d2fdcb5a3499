"""Driving by hand."""
