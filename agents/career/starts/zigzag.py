# In one call the car gains about 0.15 m, and jerks by up to 60 degrees.

PAY_FOR_A_METRE = 1.0
FINE_FOR_A_DEGREE_OF_JERK = 0.0
FINE_FOR_LEAVING_THE_ROAD = 4.0

last = {"metres": 0.0, "steering": 0.0}


def reward_function(params):
    metres = params["progress"] / 100 * params["track_length"]
    gained = metres - last["metres"] if params["steps"] > 2 else 0.0
    jerk = abs(params["steering_angle"] - last["steering"])
    last.update(metres=metres, steering=params["steering_angle"])

    if params["is_offtrack"]:
        return -FINE_FOR_LEAVING_THE_ROAD
    return PAY_FOR_A_METRE * gained - FINE_FOR_A_DEGREE_OF_JERK * jerk
