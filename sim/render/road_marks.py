"""What a race draws on the road: skid marks, and a guide to the racing line."""

import numpy as np

from sim.race.cars import WHEEL_TRACK, WHEELBASE, Car
from sim.race.recording import Moments
from sim.render import palette
from sim.render.scenery import Layer
from tracks.band import Points, as_rows
from tracks.racing_line import RacingLine

TYRE_WIDTH = 0.035
SKID_CORNERING, SKID_BRAKING = 0.68, 0.75
"""A tyre marks the road beyond these shares of its grip and of its traction."""
GUIDE_SPACING, GUIDE_ARROWS = 0.45, 16
GUIDE_BRAKING = 1.6
"""In m/s². An arrow is red if slowing to its speed would take more than this."""
ARROW = np.array([0.16, -0.08 + 0.08j, -0.03, -0.08 - 0.08j])


def skid_marks(steps: Moments, car: Car) -> Layer:
    """From consecutive steps, indexed [step, car]."""
    before, after = steps[:-1], steps[1:]
    slowing = (before["velocity"] - after["velocity"]) / (after["time"] - before["time"])
    is_skid = np.abs(after["velocity"] * after["yaw_rate"]) > SKID_CORNERING * car.front_grip
    is_skid |= slowing > SKID_BRAKING * (car.front_traction + car.rear_traction) / 2
    is_skid &= before["resets"] == after["resets"]
    edges = np.array([[WHEEL_TRACK], [-WHEEL_TRACK]]) / 2 + [TYRE_WIDTH / 2, -TYRE_WIDTH / 2]
    start, end = (_placed(ends[is_skid], 1j * edges - WHEELBASE / 2) for ends in (before, after))
    quads = np.concatenate([start, end[..., ::-1]], axis=-1).reshape(-1, 4)
    return Layer(_corners(quads), [palette.SKID] * len(quads))


def guide_arrows(line: RacingLine, station: float, velocity: float) -> Layer:
    """Those that call for the brakes are larger too, for a terminal without colour."""
    stations = (station // GUIDE_SPACING + 1 + np.arange(GUIDE_ARROWS)) * GUIDE_SPACING
    stations = stations[line.track.closed | (stations < line.track.length - 0.1)]
    here, ahead = (line.abreast(line.points, stations + metres) for metres in (0, 0.05))
    needed = (velocity**2 - line.abreast(line.speeds, stations) ** 2) / (2 * (stations - station))
    urgency = np.digitize(np.maximum.accumulate(needed[::-1])[::-1], [0.3, GUIDE_BRAKING])
    turns = np.exp(1j * np.angle(ahead - here)) * np.array([1, 1.25, 1.6])[urgency]
    colours = palette.GUIDE_GO, palette.GUIDE_LIFT, palette.GUIDE_BRAKE
    return Layer(_corners(here[:, None] + turns[:, None] * ARROW), [colours[u] for u in urgency])


def _placed(moments: Moments, offsets: Points) -> Points:
    centres = moments["centre_x"] + 1j * moments["centre_y"]
    return np.asarray(centres[:, None, None] + np.exp(1j * moments["yaw"])[:, None, None] * offsets)


def _corners(quads: Points) -> np.ndarray:
    return as_rows(quads.ravel()).reshape(-1, 4, 2)
