"""The twelve challenges. Their reference solutions are in tests/agents/career_solutions.py."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from agents.career import scores
from agents.career.tasks import Challenge, Driving, GridWorld, Training
from agents.racing.plan import Bot
from tracks.layout import rounded_circuit
from tracks.library import load_track

Circuit = Literal[
    "Oval", "Bean", "Longbow", "Lakeside", "Trefoil", "Harbour", "Serpent", "Switchback"
]
_SECRET_CORNERS = np.array(
    [[9.4, 9.6, 1.6], [9.1, 6.6, 1.0], [6.6, 5.8, 1.3], [2.8, 7.4, 0.9], [0.0, 9.6, 1.1],
     [1.5, 4.3, 0.9], [1.3, 1.9, 1.6], [5.8, 0.9, 2.3], [8.7, 3.9, 1.7], [11.1, 2.2, 0.7],
     [13.6, 1.0, 0.8], [11.9, 3.9, 0.9], [12.4, 5.8, 1.1], [14.9, 7.0, 1.1]]
)  # fmt: skip
SECRET = rounded_circuit("The secret circuit", _SECRET_CORNERS[:, :2], _SECRET_CORNERS[:, 2], 0.91)


def _start(name: str) -> str:
    return (Path(__file__).parent / "starts" / f"{name}.py").read_text("utf-8")


class _Form(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Temperament(_Form):
    epsilon: float = Field(
        0, ge=0, le=1, description="Curiosity, from 0 to 1: how often it tries a move at random."
    )
    gamma: float = Field(
        0.1,
        ge=0,
        le=0.99,
        description="Patience, from 0 to 0.99: what a prize one move later is worth.",
    )


class Outlook(_Form):
    algorithm: Literal["q-learning", "sarsa"] = Field(
        "q-learning",
        description="Q-learning plans as if it never slipped. SARSA allows for its slips.",
    )
    alpha: float = Field(
        0.02, gt=0, le=1, description="Haste, up to 1: how far each move changes its mind."
    )


class Memory(_Form):
    algorithm: Literal["q-learning", "sarsa-lambda", "q-replay"] = Field(
        "q-learning",
        description="Learn from the last move only, from a fading trail, or from memories too.",
    )
    lambda_: float = Field(
        0.3, ge=0, le=1, description="For sarsa-lambda: how slowly the trail fades, up to 1."
    )
    replays: int = Field(
        1, ge=0, le=50, description="For q-replay: memories relived after each move, up to 50."
    )


class Schooling(_Form):
    first_circuit: Circuit = Field("Oval", description="A circuit to practise on.")
    second_circuit: Circuit = Field("Oval", description="Another. They share the same steps.")
    third_circuit: Circuit = Field("Oval", description="And another.")
    both_directions: bool = Field(False, description="Practise each of them both ways round.")


CHALLENGES = (
    Challenge(
        "first-lap",
        "Your first lap",
        "Drive one lap of the Oval. Hold ↑ until the throttle is full, and steer with ← and →. "
        "The assists brake for you, and save you from the edge.",
        "Each rescue costs speed. Steer just before the bend, and keep tapping through it.",
        "You tried something, saw how it went, and did better. A machine learns that way too.",
        Driving(load_track("Oval"), 1, scores.total),
        "{} s",
        (20, 12.6, 11.7),
    ),
    Challenge(
        "idle-robot",
        "Pay the robot",
        "Nobody tells this robot the way. It only earns points, from a rule called a reward "
        "function, and does what earns most. It never goes to the star. Change its pay.",
        "Arriving ends the walk, and so the pay. Change the last 1 to -1: now every move costs.",
        "A reward function says what you want, never how to do it. You get what you pay for.",
        GridWorld(
            "grid_navigation",
            1500,
            _start("idle_robot"),
            "arrivals",
            fixed={"gamma": 0.9, "alpha": 0.5},
        ),
        "{}% arrive",
        (50, 80, 95),
    ),
    Challenge(
        "far-prize",
        "The far prize",
        "The prize on the left pays 1, and the one on the right pays 5. The robot settles for "
        "the 1. The pay is right this time, so change the robot.",
        "It has to stumble on the prize, and think it worth the walk. Raise both numbers to 0.8.",
        "A learner must explore to find a reward, and be patient to prefer a later one.",
        GridWorld("cleaning_robot", 300, {}, "arrivals", Temperament),
        "{}% arrive",
        (60, 80, 95),
    ),
    Challenge(
        "off-road",
        "Stay on the road",
        "Now a car learns, by the same kind of rule. Somebody has written this one backwards. "
        "Mend it, so that the car drives three laps without leaving the road.",
        "Swap the pay: return 0 for leaving the road, and 1 for any other moment.",
        "Two lines taught it to steer. You never mentioned corners.",
        Training(load_track("Bean"), 300_000, _start("off_road"), scores.resets),
        "{} resets",
        (4, 1, 0),
    ),
    Challenge(
        "dawdle",
        "Paid by the hour",
        "This car stays on the road, and crawls. It is paid for every moment, so why would it "
        "hurry? Make it race.",
        "Pay nothing for a moment, 1 for a metre, and fine it 10 for leaving the road.",
        "It was never lazy. It found the best-paid way to drive, which was not what you meant.",
        Training(load_track("Bean"), 600_000, _start("dawdle"), scores.total),
        "{} s",
        (50, 40, 33),
    ),
    Challenge(
        "beat-the-bots",
        "Through the pack",
        "Back to the wheel. Start last on the Bean, and pass three bots in three laps. These cars "
        "are solid.",
        "Pass on the straight, with a car's width to spare. g draws the racing line.",
        "Those bots follow a script that we wrote. Your cars work it out for themselves.",
        Driving(
            load_track("Bean"),
            3,
            scores.place,
            (Bot("Dash", 0.57), Bot("Amble", 0.53), Bot("Plod", 0.46)),
        ),
        "place {}",
        (3, 2, 1),
    ),
    Challenge(
        "cliff",
        "Keep off the cliff",
        "Each move costs 1, and a fall costs 100. One move in ten is a slip, at random. The "
        "shortest way runs along the edge. Lose as few points as you can while learning.",
        "SARSA learns from the slips that it really makes, and leaves room. Try a haste of 0.3.",
        "The best plan for a perfect walker is a bad one for a real one.",
        GridWorld("cliff_walking", 30_000, {}, "points", Outlook, {"epsilon": 0.1}),
        "{} points a walk",
        (-70, -45, -32),
    ),
    Challenge(
        "zigzag",
        "Stop the zig-zag",
        "This car is quick, and saws at the wheel, since nothing tells it not to. Make it steer "
        "smoothly, and still lap in under 16 seconds.",
        "Try a fine of 0.01 a degree. If fines outweigh the pay, it would rather leave the road.",
        "A reward with several parts is a bargain between them. Their sizes matter.",
        Training(load_track("Bean"), 800_000, _start("zigzag"), scores.jerk),
        "{}° of jerk",
        (3.5, 2.5, 1.7),
    ),
    Challenge(
        "maze",
        "One crumb in a maze",
        "Only the goal pays, and the walker has 3,000 moves in which to learn the way. It must "
        "make more of the few times that it gets there.",
        "Choose q-replay, with 30 replays. Each arrival then teaches much of the path.",
        "A rare reward is hard to learn from. That is why the cars are paid for every metre.",
        GridWorld(
            "dyna_maze", 3000, {}, "arrivals", Memory, {"alpha": 0.5, "replay_order": "random"}
        ),
        "{}% arrive",
        (40, 70, 88),
    ),
    Challenge(
        "five-actions",
        "Five actions",
        "A car chooses from a list of actions, each a steering angle and a speed. You may have "
        "five. Make them quick round Lakeside.",
        "It needs hard left and hard right at about 2 m/s, and straight on at 4. Left is positive.",
        "The reward says what is wanted. The actions say what is possible.",
        Training(
            load_track("Lakeside"),
            1_000_000,
            [{"steering_angle": angle, "speed": 1.2} for angle in (-30, -15, 0, 15, 30)],
            scores.total,
        ),
        "{} s",
        (65, 52, 45),
    ),
    Challenge(
        "boxes",
        "Dodge the boxes",
        "Four boxes stand on the road. To hurry this car, every slow moment costs it points. It "
        "drives straight into the first box. Get it round three laps.",
        'A crash stops its losses, for free. Make the test: params["is_offtrack"] or '
        'params["is_crashed"]',
        "When living costs points, giving up pays. Whatever ends a turn must cost more.",
        Training(
            load_track("Bean"),
            1_500_000,
            _start("boxes"),
            scores.total,
            settings={"race_type": "OBJECT_AVOIDANCE", "number_of_obstacles": 4},
        ),
        "{} s",
        (70, 52, 42),
    ),
    Challenge(
        "unseen",
        "A circuit never seen",
        "The final is on a secret circuit, against three bots. Your car cannot practise there. "
        "Choose where it does, and win.",
        "On the Oval it only ever turns left. Give it three hard circuits, both ways round.",
        "It learned to drive, not just one road. Now open the Garage, and pay for what you like.",
        Training(
            SECRET,
            2_000_000,
            {},
            scores.place,
            Schooling,
            rivals=(Bot("Dash", 0.74), Bot("Amble", 0.62), Bot("Plod", 0.5)),
        ),
        "place {}",
        (3, 2, 1),
    ),
)
