"""The pages on which the career is played."""
