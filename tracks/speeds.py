"""How fast a line can be driven."""

from typing import NamedTuple

import numpy as np

from tracks.band import SPACING, Shape
from tracks.track import Floats

PLAYBOOK_C = 1.5
LOOK_AHEAD = 5 * SPACING


class Limits(NamedTuple):
    """A car, in metres and seconds."""

    acceleration: float
    braking: float
    curvatures: Floats
    """Rising from 0."""
    speeds: Floats
    """The fastest that it can hold each of them."""

    @classmethod
    def flat_out(cls, speed: float) -> "Limits":
        """For K1999 at the playbook's speeds, which ask nothing else of a car."""
        return cls(1.0, 1.0, np.zeros(1), np.array([speed]))

    @property
    def top_speed(self) -> float:
        return float(self.speeds[0])

    def cornering(self, curvature: Floats) -> Floats:
        return np.asarray(np.interp(np.abs(curvature), self.curvatures, self.speeds))


def playbook_speeds(shape: Shape, closed: bool, top_speed: float) -> Floats:
    """C·√radius, and no more than that anywhere within LOOK_AHEAD."""
    speeds = np.minimum(PLAYBOOK_C / np.sqrt(np.abs(shape.curvature) + 1e-9), top_speed)
    along = np.cumsum(shape.lengths) - shape.lengths
    if closed:
        along, speeds = np.r_[along, along + shape.lengths.sum()], np.tile(speeds, 2)
    firsts = np.arange(len(shape.pieces))
    ends = np.searchsorted(along, along[firsts] + LOOK_AHEAD - SPACING / 2)
    return np.minimum.reduceat(np.r_[speeds, 0], np.column_stack([firsts, ends]).ravel())[::2]


def grip_speeds(shape: Shape, closed: bool, limits: Limits) -> Floats:
    """The fastest that grip, power and brakes allow, on a flying lap or from rest on an open road.

    The car's tyres grip along and across themselves separately, so it can brake while it turns.
    """
    count, laps = len(shape.pieces), 3 if closed else 1
    squares = np.tile(limits.cornering(shape.curvature) ** 2, laps)
    squares[0] *= closed
    along = np.r_[0, np.cumsum(np.tile(shape.lengths, laps))[:-1]]
    # At a steady acceleration, the square of the speed is a straight line against distance.
    gained, shed = 2 * limits.acceleration * along, 2 * limits.braking * along
    squares = np.minimum.accumulate(squares - gained) + gained
    squares = np.minimum.accumulate((squares + shed)[::-1])[::-1] - shed
    return np.asarray(np.sqrt(squares[count * closed :][:count].clip(0)))


def piece_seconds(shape: Shape, speeds: Floats) -> Floats:
    return np.asarray(2 * shape.lengths / (speeds + np.roll(speeds, -1)))
