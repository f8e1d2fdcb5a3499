# A crash ends the car's turn, and so does leaving the road.
# params["is_crashed"] is True when it has hit a box.

TOP_SPEED = 4.0


def reward_function(params):
    if params["is_offtrack"]:
        return -150
    return params["speed"] - TOP_SPEED  # every slow moment costs it
