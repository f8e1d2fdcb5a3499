"""Pay for speed, anywhere on the road, while every wheel is on it.

The car is free to find its own line between the edges.
"""

TOP_SPEED = 4.0


def reward_function(params):
    if not params["all_wheels_on_track"]:
        return 0.001
    return float(0.5 + params["speed"] / TOP_SPEED)
