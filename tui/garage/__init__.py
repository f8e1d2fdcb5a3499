"""The parts of the Garage."""
