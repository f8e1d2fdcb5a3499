"""Pay for each metre gained, less when close to a bot, and fine any failure.

Following a slow bot earns little, so the car learns to pass it, with room to spare.
"""

import math

FINE = 6.0  # in metres
ROOM = 0.4  # from the car's nose to a bot's middle

last_progress = 0.0


def reward_function(params):
    global last_progress
    if params["steps"] <= 2:  # an episode's first call has steps == 2
        last_progress = params["progress"]
    metres = (params["progress"] - last_progress) / 100 * params["track_length"]
    last_progress = params["progress"]

    if params["is_crashed"] or params["is_offtrack"]:
        return -FINE
    nose = params["x"], params["y"]
    nearest = min([ROOM, *(math.dist(nose, bot) for bot in params["objects_location"])])
    return float(min(metres, metres * nearest / ROOM))
