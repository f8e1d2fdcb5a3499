"""What the episodes of a run, or of a DeepRacer log, have to say."""
