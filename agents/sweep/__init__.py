"""Sweeps: many runs over several seeds, ranked with confidence intervals."""
