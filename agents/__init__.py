"""Who learns, and what is kept."""
