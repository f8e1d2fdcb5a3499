from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import hairpin  # noqa: F401 - it registers the environments

envs = make_vec_env("Hairpin/Grid-v0", 8, seed=0, env_kwargs={"world": "grid_navigation"})
model = PPO("MlpPolicy", envs, n_steps=64, batch_size=128, learning_rate=3e-3, gamma=0.9, seed=0)
points, _ = evaluate_policy(model.learn(6_000), envs)
print(f"{points:.1f}")
