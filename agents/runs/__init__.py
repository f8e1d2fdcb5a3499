"""What is kept of a training: its folder, its checkpoints and its family."""
