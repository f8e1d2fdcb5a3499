"""Neural policies, and the two ways to train them: PPO and SAC."""
