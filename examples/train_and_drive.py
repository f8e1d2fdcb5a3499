import gymnasium

import hairpin

run = hairpin.train(track="Oval", steps=300_000)["run"]
print(hairpin.evaluate(run)["median_total_s"])
policy = hairpin.load_policy(run)
env = gymnasium.make("Hairpin/Circuit-v0", **policy.env_options)
observation, info = env.reset(seed=0)
while not info:  # it is empty until the episode ends
    observation, reward, terminated, truncated, info = env.step(policy(observation))
print(info)
