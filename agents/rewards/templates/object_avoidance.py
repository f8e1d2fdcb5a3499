"""Pay for each metre gained, less while heading for a box, and fine any failure.

The fine alone would teach the same in the end. The warning comes sooner,
while there is still time to change lanes.
"""

FINE = 6.0  # in metres
WARNING_DISTANCE = 1.0

last_progress = 0.0


def reward_function(params):
    global last_progress
    if params["steps"] <= 2:  # an episode's first call has steps == 2
        last_progress = params["progress"]
    length = params["track_length"]
    metres = (params["progress"] - last_progress) / 100 * length
    last_progress = params["progress"]

    if params["is_crashed"] or params["is_offtrack"]:
        return -FINE
    if params["objects_distance"] and metres > 0:
        box = params["closest_objects"][1]
        gap = (params["objects_distance"][box] - params["projection_distance"]) % length
        if params["objects_left_of_center"][box] == params["is_left_of_center"]:
            metres *= min(gap / WARNING_DISTANCE, 1.0)
    return float(metres)
