"""Gymnasium environments. `import hairpin` registers them."""
