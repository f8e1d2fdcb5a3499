# Fifteen times a second, this function gives the car some points.
# It learns to do whatever earns the most. Leaving the road ends its turn.


def reward_function(params):
    if params["is_offtrack"]:
        return 10  # for leaving the road
    return 0  # for any other moment
