from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import hairpin  # noqa: F401 - it registers the environments

envs = make_vec_env("Hairpin/Circuit-v0", 16, seed=0, env_kwargs={"track": "Oval"})
model = PPO("MlpPolicy", envs, n_steps=64, batch_size=256, learning_rate=2e-3, gamma=0.97, seed=0)
metres, _ = evaluate_policy(model.learn(25_000), envs)
print(f"{metres:.1f}")
