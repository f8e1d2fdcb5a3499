"""Neural policies and PPO."""
