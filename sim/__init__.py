"""What one step does, and how it looks."""
