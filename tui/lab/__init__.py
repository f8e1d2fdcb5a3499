"""The parts of the grid lab's screens."""
