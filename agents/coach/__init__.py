"""Help with a model before and after it trains: lines, actions, the probe."""
