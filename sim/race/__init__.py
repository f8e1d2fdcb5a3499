"""Cars on circuits, by DeepRacer's rules."""
