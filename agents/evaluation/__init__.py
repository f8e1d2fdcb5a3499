"""Race a run against the clock."""
