"""Work that earns gold in each challenge that has any: what its hint says to do."""

from agents.career.challenges import CHALLENGES

STARTS = {c.key: getattr(c.task, "start", None) for c in CHALLENGES}


def edited(key, *changes):
    text = STARTS[key]
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


SOLUTIONS = {
    "idle-robot": edited("idle-robot", ("return 1 ", "return -1 ")),
    "far-prize": {"epsilon": 0.8, "gamma": 0.8},
    "off-road": edited("off-road", ("return 0 ", "return 1 "), ("return 10 ", "return 0 ")),
    "dawdle": edited(
        "dawdle",
        ("MOMENT = 1.0", "MOMENT = 0"),
        ("METRE = 0.0", "METRE = 1"),
        ("ROAD = 1.0", "ROAD = 10"),
    ),
    "cliff": {"algorithm": "sarsa", "alpha": 0.3},
    "zigzag": edited("zigzag", ("JERK = 0.0", "JERK = 0.01")),
    "maze": {"algorithm": "q-replay", "replays": 30},
    "five-actions": [
        {"steering_angle": angle, "speed": speed}
        for angle, speed in ((-30, 2), (-10, 3.2), (0, 4), (12, 3.2), (30, 2))
    ],
    "boxes": edited("boxes", ('offtrack"]:', 'offtrack"] or params["is_crashed"]:')),
    "unseen": {
        "first_circuit": "Harbour",
        "second_circuit": "Serpent",
        "third_circuit": "Switchback",
        "both_directions": True,
    },
}
