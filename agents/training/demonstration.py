"""Turn a person's recorded laps into what a run's sensors would have seen, and what to do there.

Laps alone never show how to recover from a mistake. So each step is also seen from poses beside
the real one, with steering that leads back to it (after Bojarski et al., 2016).
"""

import numpy as np

from agents.deep.experience import Demonstration
from agents.runs.reels import read_steps
from agents.runs.run import Run
from sim.race.cars import NOSE, TURNING_LENGTH
from sim.race.fleet import Fleet
from sim.race.recording import MOMENT
from sim.race.rules import Rules
from tracks.track import Floats

EXAMPLES, MAX_BYTES = 16_000, 100_000_000
SMOOTHING = np.array([1, 2, 3, 3, 2, 1]) / 12
"""Keys steer in jerks. What was meant is the mean over a few steps."""
ASIDE, ASKEW, SPEED_SPREAD = 0.1, 0.16, 0.3
"""Standard deviations of the poses: in metres, radians and m/s."""
RETURN_METRES = 0.9


def demonstration(run: Run) -> Demonstration:
    moments = read_steps(run.lessons, MOMENT, "Start a new run from your laps.")
    sensors, car = run.architecture.sensors, run.record.handling
    rng, count = (
        np.random.default_rng(run.record.seed),
        min(EXAMPLES, MAX_BYTES // sensors.bytes_a_step),
    )
    # A moment holds the command that led to it, so the one that was given there is in the next.
    steering, speed = (
        np.convolve(np.pad(moments[name][1:], (2, 3), "edge"), SMOOTHING, "valid")
        for name in ("steering_angle", "speed")
    )
    rows = rng.choice(np.flatnonzero((np.diff(moments["time"]) > 0) & (speed > 0)), count)
    seen, aside, askew = moments[rows], rng.normal(0, ASIDE, count), rng.normal(0, ASKEW, count)

    yaw = seen["yaw"] + askew
    nose = seen["centre_x"] + 1j * seen["centre_y"] + 1j * aside * np.exp(1j * seen["yaw"])
    nose += NOSE * np.exp(1j * yaw)
    rules = Rules(reverse_direction=run.record.settings.reverse_direction)
    fleet = Fleet(run.tracks[:1], car, rules, count, sensors=sensors)
    fleet.place(np.column_stack([nose.real, nose.imag, np.degrees(yaw), seen["station"].clip(0)]))
    # Its own last command would be the easiest thing to copy, so that is shuffled.
    other = moments[rng.choice(rows, count)]
    for name in ("steering_angle", "speed", "yaw_rate"):
        fleet.cars[name] = other[name]
    fleet.cars["velocity"] = (seen["velocity"] + rng.normal(0, SPEED_SPREAD, count)).clip(0)
    fleet.look()

    back = -2 * (aside / RETURN_METRES + np.sin(askew)) / RETURN_METRES  # pure pursuit's curvature
    turned = steering[rows] + np.degrees(np.arctan(TURNING_LENGTH * back))
    commands: Floats = np.column_stack(
        [turned.clip(-car.max_steering, car.max_steering), speed[rows]]
    )
    return Demonstration(fleet.observations, run.model.space.targets(commands).astype(np.float32))
