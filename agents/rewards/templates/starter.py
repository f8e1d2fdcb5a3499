"""Pay for each metre gained, and fine leaving the road.

It knows nothing of the track, and never says how to drive.
Rewards that come sooner count for more, so the car learns to hurry.
"""

OFF_TRACK_FINE = 4.0  # in metres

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
