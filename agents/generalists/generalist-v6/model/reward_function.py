"""Pay for each metre gained, and fine leaving the road heavily.

A car that cannot learn the corners by heart needs a margin. The fine buys it one.
"""

OFF_TRACK_FINE = 32.0  # in metres

last_progress = 0.0


def reward_function(params):
    global last_progress
    if params["steps"] <= 2:  # an episode's first call has steps == 2
        last_progress = params["progress"]

    gained = params["progress"] - last_progress
    last_progress = params["progress"]

    reward = gained / 100 * params["track_length"]
    if params["is_offtrack"] or params["is_crashed"]:
        reward -= OFF_TRACK_FINE
    return float(reward)
