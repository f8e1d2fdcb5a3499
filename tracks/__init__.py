"""Places: geometry, with no notion of time."""
