# A crash ends the car's turn, and so does leaving the road.
# params["is_crashed"] is True when it has hit a box.


def reward_function(params):
    if params["is_offtrack"]:
        return -20
    reward = params["speed"]
    if not params["is_left_of_center"]:
        reward *= 0.0  # keep to the left, always
    return reward
