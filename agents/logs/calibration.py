"""Score a car against recorded driving, and fit one to it.

A window is 15 recorded steps. Its commands are replayed from a first state that is estimated only
from its first pose and the four before; its error is how far apart the two noses end.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.logs.bundle import open_bundle
from agents.logs.simtrace import MOTION
from sim.jit import Records
from sim.race.cars import BOUNDS, NOSE, TURNING_LENGTH, Car
from sim.race.motion import replay
from sim.race.rules import STEP_SECONDS, Status
from sim.race.state import CAR_STATE
from tracks.errors import InputError
from tracks.track import Floats

BEFORE, HORIZON, STRIDE = 4, 15, 5
HELD_OUT_EVERY = 3
"""The first episode of each trace and every third after it are left out of a fit."""
YAW_METRES = 0.3
"""A radian of yaw counts as this much distance."""
POSE_NOISE = 0.01
UNKNOWNS = {"velocity": 0.3, "slide": 0.1, "yaw_rate": 0.4, "wheel_angle": 0.15}
"""What a pose does not tell, with how far off a first guess may be."""
MIN_FIT_WINDOWS, MAX_FIT_WINDOWS = 50, 1500
PULL, PULL_COUNT = 0.1, 30
"""A value that moves across its whole range costs as much as this many misses of this many metres.
So what the logs do not show, such as the grip of a car that never slid, stays as it was."""


class Windows(NamedTuple):
    """Each is indexed [window, step], from BEFORE steps ahead of the window's start."""

    poses: Floats
    """The nose's x and y, and the yaw in radians."""
    orders: Floats
    """Steering, speed and seconds: first those that led to the first pose, then to each other."""
    episodes: NDArray[np.intp]
    """Counted from 0 in each trace, over those long enough to have a window."""

    def where(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Windows":
        return Windows(self.poses[chosen], self.orders[chosen], self.episodes[chosen])

    @property
    def held_out(self) -> NDArray[np.bool_]:
        return np.asarray(self.episodes % HELD_OUT_EVERY == 0)


class Fidelity(NamedTuple):
    windows: int
    median_error_m: float
    recorded_lateral_p99: float
    replayed_lateral_p99: float


def read_windows(path: Path) -> Windows:
    """Of a file, or of all in a folder or archive, whose episodes are then counted through."""
    parts: list[Windows] = []
    for trace in open_bundle(path, MOTION).traces:
        part = cut_windows(trace.steps)
        if len(part.poses):
            earlier = parts[-1].episodes[-1] + 1 if parts else 0
            parts.append(part._replace(episodes=part.episodes + earlier))
    if not parts:
        raise InputError(
            f"{path}: no episode has {BEFORE + HORIZON + 1} steps of driving in a row. "
            "Give a log from later in the training."
        )
    return joined(parts)


def cut_windows(steps: Records) -> Windows:
    seconds = np.diff(steps["tstamp"], prepend=-np.inf)
    follows = (np.diff(steps["episode"], prepend=-1) == 0) & (
        np.diff(steps["steps"], prepend=-1) == 1
    )
    driving = steps["episode_status"] == Status.IN_PROGRESS
    rows = np.arange(len(steps))
    # A stalled simulator or a reset breaks a stretch of driving.
    goes_on = follows & driving & np.roll(driving, 1) & (seconds >= 0) & (seconds < 0.3)
    driven = rows - np.maximum.accumulate(np.where(goes_on, 0, rows))
    span = BEFORE + HORIZON
    ends = rows[(driven >= span) & ((driven - span) % STRIDE == 0)]
    index = ends[:, None] + np.arange(-span, 1)

    poses = np.column_stack([steps["x"], steps["y"], np.unwrap(np.radians(steps["yaw"]))])
    # A row is stamped a step after its pose was sampled. Half of a stamp's jitter is real.
    seconds = np.where(follows & (seconds >= 0) & (seconds < 0.3), seconds, STEP_SECONDS)
    orders = np.column_stack([steps["steer"], steps["throttle"], (seconds + STEP_SECONDS) / 2])
    episodes = np.cumsum(np.diff(steps["episode"], prepend=-1) != 0)[ends]
    numbered = np.unique(episodes, return_inverse=True)[1]
    return Windows(poses[index], orders[np.maximum(index - 1, 0)], numbered)


def joined(parts: Sequence[Windows]) -> Windows:
    poses, orders, episodes = (np.concatenate(tables) for tables in zip(*parts, strict=True))
    return Windows(poses, orders, episodes)


def predict(car: Car, windows: Windows) -> Floats:
    """The poses after each of a window's steps."""
    cars = _first_states(car, windows.poses[:, : BEFORE + 1], windows.orders[:, : BEFORE + 1])
    return _replayed(cars, car, windows.orders[:, BEFORE + 1 :])


def errors(predicted: Floats, windows: Windows) -> Floats:
    return np.asarray(np.linalg.norm((predicted - windows.poses[:, -HORIZON:])[:, -1, :2], axis=1))


def score(car: Car, windows: Windows) -> Fidelity:
    predicted, seconds = predict(car, windows), windows.orders[:, -HORIZON:, 2]
    return Fidelity(
        len(predicted),
        float(np.median(errors(predicted, windows))),
        float(np.percentile(lateral_acceleration(windows.poses[:, -HORIZON:], seconds), 99)),
        float(np.percentile(lateral_acceleration(predicted, seconds), 99)),
    )


def best_suited(cars: Mapping[str, Car], windows: Windows) -> str:
    sample = windows.where(_spread(len(windows.poses), MAX_FIT_WINDOWS))
    return min(cars, key=lambda name: score(cars[name], sample).median_error_m)


def lateral_acceleration(poses: Floats, seconds: Floats) -> Floats:
    """Of the car's centre, from its mean velocities over two successive thirds of a second."""
    centres, times = _centres(poses), seconds.cumsum(axis=1)
    velocities = (centres[:, 5:] - centres[:, :-5]) / (times[:, 5:] - times[:, :-5])
    first, second = velocities[:, :-5], velocities[:, 5:]
    change = (second - first) / ((times[:, 10:] - times[:, :-10]) / 2)
    return np.asarray(np.abs((change * np.exp(-1j * np.angle(first + second))).imag))


def fit(start: Car, traces: Sequence[Windows], on_progress: Callable[[float], None]) -> Car:
    """Robust least squares on the poses halfway through each window and at its end."""
    from scipy.optimize import least_squares  # slow to import

    kept = [trace.where(~trace.held_out) for trace in traces]
    if (count := sum(len(trace.poses) for trace in kept)) < MIN_FIT_WINDOWS:
        raise InputError(
            f"A fit needs {MIN_FIT_WINDOWS} windows of driving besides those held out, and these "
            f"logs have {count}. Give more of the run's simtraces."
        )
    share = -(-MAX_FIT_WINDOWS // len(kept))  # alike for each trace, so that a long one can't rule
    windows = joined([trace.where(_spread(len(trace.poses), share)) for trace in kept])
    most_steps, calls = 40, 0

    def with_values(values: Floats) -> Car:
        return start._replace(**dict(zip(BOUNDS, values.tolist(), strict=True)))

    def residuals(values: Floats) -> Floats:
        nonlocal calls
        calls += 1
        on_progress(calls / (most_steps * (len(BOUNDS) + 1)))
        predicted = predict(with_values(values), windows)
        gaps = _gaps(predicted, windows.poses[:, -HORIZON:])[:, [HORIZON // 2, -1]]
        pulls = PULL * (values - guess) / (high - low)
        return np.append(gaps, np.tile(pulls, PULL_COUNT))

    low, high = np.array(list(BOUNDS.values())).T
    margin = (high - low) / 100
    guess = np.clip([getattr(start, name) for name in BOUNDS], low + margin, high - margin)
    best = least_squares(
        residuals, guess, bounds=(low, high), loss="cauchy", f_scale=0.08, x_scale="jac",
        ftol=1e-5, max_nfev=most_steps,
    )  # fmt: skip
    return with_values(best.x.round(3))


def _first_states(car: Car, poses: Floats, orders: Floats) -> Records:
    """Guess the state at the first pose, mend it to suit the others, and drive to the last."""
    centres, yaws, seconds = _centres(poses), poses[..., 2], orders[:, 1:3, 2].sum(axis=1)
    velocity = (centres[:, 2] - centres[:, 0]) / seconds * np.exp(-1j * yaws[:, 1])
    cars = np.zeros(len(poses), CAR_STATE)
    cars["centre_x"], cars["centre_y"], cars["yaw"] = (
        centres[:, 0].real,
        centres[:, 0].imag,
        yaws[:, 0],
    )
    cars["steering_angle"], cars["speed"] = orders[:, 0, 0], orders[:, 0, 1]
    cars["velocity"], cars["slide"] = velocity.real, velocity.imag
    cars["yaw_rate"] = (yaws[:, 2] - yaws[:, 0]) / seconds
    bend = TURNING_LENGTH * cars["yaw_rate"] / np.maximum(velocity.real, 0.3)
    cars["wheel_angle"] = np.clip(np.arctan(bend), -0.5, 0.5)

    def gaps(field: str, nudge: float) -> Floats:
        nudged = cars.copy()
        nudged[field] += nudge
        return _gaps(_replayed(nudged, car, orders[:, 1:]), poses[:, 1:]).reshape(len(cars), -1)

    # One Gauss-Newton step, drawn towards the guess
    missed = gaps("velocity", 0)[..., None]
    slopes = np.stack([gaps(*unknown) for unknown in UNKNOWNS.items()], axis=-1) - missed
    normal = slopes.mT @ slopes + POSE_NOISE**2 * np.eye(len(UNKNOWNS))
    corrections = np.linalg.solve(normal, -slopes.mT @ missed)[..., 0]
    for (field, doubt), correction in zip(UNKNOWNS.items(), corrections.T, strict=True):
        cars[field] += doubt * correction.clip(-5, 5)
    _replayed(cars, car, orders[:, 1:])
    cars["centre_x"], cars["centre_y"], cars["yaw"] = (
        centres[:, -1].real,
        centres[:, -1].imag,
        yaws[:, -1],
    )
    return cars


def _replayed(cars: Records, car: Car, orders: Floats) -> Floats:
    poses = np.empty(orders.shape)
    replay(cars, car, np.ascontiguousarray(orders), poses)
    return poses


def _gaps(predicted: Floats, recorded: Floats) -> Floats:
    gaps = predicted - recorded
    gaps[..., 2] = YAW_METRES * ((gaps[..., 2] + np.pi) % (2 * np.pi) - np.pi)
    return gaps


def _centres(poses: Floats) -> NDArray[np.complex128]:
    return np.asarray(poses[..., 0] + 1j * poses[..., 1] - NOSE * np.exp(1j * poses[..., 2]))


def _spread(count: int, most: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)
