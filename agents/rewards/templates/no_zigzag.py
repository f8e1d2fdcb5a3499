"""Pay for each metre gained, and less when the steering jerks."""

OFF_TRACK_FINE = 4.0  # in metres
WORST_JERK = 30.0  # a change of this many degrees in one step earns nothing

last = {"progress": 0.0, "steering_angle": 0.0}


def reward_function(params):
    now = {key: params[key] for key in last}
    if params["steps"] <= 2:  # an episode's first call has steps == 2
        last.update(now)

    metres = (now["progress"] - last["progress"]) / 100 * params["track_length"]
    jerk = abs(now["steering_angle"] - last["steering_angle"])
    last.update(now)

    if params["is_offtrack"] or params["is_crashed"]:
        return -OFF_TRACK_FINE
    smoothness = max(1 - jerk / WORST_JERK, 0.0)
    return float(min(metres, metres * smoothness))
