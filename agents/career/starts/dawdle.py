# The car is paid 15 times a second, until its lap ends or it runs off.

PAY_FOR_A_MOMENT = 1.0
PAY_FOR_A_METRE = 0.0
FINE_FOR_LEAVING_THE_ROAD = 1.0

last = {"metres": 0.0}


def reward_function(params):
    metres = params["progress"] / 100 * params["track_length"]
    gained = metres - last["metres"] if params["steps"] > 2 else 0.0
    last["metres"] = metres

    if params["is_offtrack"]:
        return -FINE_FOR_LEAVING_THE_ROAD
    return PAY_FOR_A_MOMENT + PAY_FOR_A_METRE * gained
