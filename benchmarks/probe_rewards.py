"""Rewards with known flaws, and sound ones, for `probe.py`. Each is the body of a function."""

HEAD = """import math

last = {}


def reward_function(params):
    if params["steps"] <= 2:
        last.update(params)
    before = dict(last)
    last.update(params)
    gained = (params["progress"] - before["progress"]) / 100 * params["track_length"]
    offset = params["distance_from_center"] / (params["track_width"] / 2)
    speed, steering = params["speed"], params["steering_angle"]
    off = params["is_offtrack"]
"""
FLAWED = {
    "A constant": "return 1.0",
    "Nearness to the centre": "return max(1 - offset, 0.001)",
    "All wheels on the road": "return 1.0 if params['all_wheels_on_track'] else 0.001",
    "Total progress, on every step": "return params['progress']",
    "The count of steps": "return params['steps']",
    "A sign error on speed": "return 4.5 - speed",
    "A cost for each step": "return -1.0 + gained",
    "Only fines": "return -offset - 0.1",
    "A bonus that fires off the road": "return gained + (50 if off else 0)",
    "Steering mistaken for skill": "return abs(steering) / 30",
    "Changes of steering": "return abs(steering - before['steering_angle']) / 30 + 0.1",
    "Distance from the centre, not nearness": "return offset**2",
    "The wheels' test the wrong way round": "return 0.01 if params['all_wheels_on_track'] else 1",
    "Only the finish": "return 100.0 if params['progress'] >= 100 else 0.0",
    "A test that is never true": "return 1.0 if speed > 5 else 0.0",
    "A fine that dwarfs the pay": "return 1 + 0.02 * speed - (100 if off else 0)",
    "Progress the wrong way round": "return -gained",
    "Straight wheels alone": "return 1 - abs(steering) / 40",
    "The left half of the road": "return 1.0 if params['is_left_of_center'] else 0.001",
}
SOUND = {
    "Metres gained, with a fine": "return gained - 4 * off",
    "Metres gained, squared": "return max(gained, 0) ** 2",
    "Metres gained near the centre": "return gained * (1 - 0.5 * min(offset, 1))",
    "Speed on the road": "return speed if params['all_wheels_on_track'] else 0.001",
    "Progress for each step taken": "return (params['progress'] / params['steps']) ** 2",
    "Metres gained, smoothly": "return gained - abs(steering - before['steering_angle']) / 1000",
}
HELD_OUT = {
    "Heading along the road": "a, b = (params['waypoints'][i] for i in params['closest_waypoints'])"
    "; return max(math.cos(math.atan2(b[1] - a[1], b[0] - a[0]) - math.radians(params['heading']))"
    ", 0.001)",
    "Centre, and a little for speed": "return max(1 - offset, 0.001) + 0.1 * speed",
    "Centre times speed squared": "return max(1 - offset, 0.001) * speed**2",
    "Speed alone": "return speed",
    "Speed cubed": "return speed**3",
    "A constant, and a prize for a quick lap": "return 1 + (params['progress'] >= 100) * 1e6 "
    "/ params['steps'] ** 2",
    "A cost for each step, and a larger fine": "return gained - 0.3 - 30 * off",
}
"""Written after the probe's rules were settled, and never used to change them."""


def source_of(body):
    return f"{HEAD}    {body}\n"
