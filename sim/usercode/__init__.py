"""Read and run users' Python, and say where it failed."""
