"""A race as it happened: every car at every step, and what can be read from that."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.race.rules import Status
from tracks.track import Floats, Track

Moments: TypeAlias = NDArray[Any]

OF_THE_CAR = (
    *("centre_x", "centre_y", "yaw", "velocity", "slide", "yaw_rate", "steering_angle", "speed"),
    *("station", "penalty_left", "lap_time", "laps", "resets"),
)
MOMENT = np.dtype(
    [
        *((name, "<i4" if name in ("laps", "resets") else "<f8") for name in OF_THE_CAR),
        ("time", "<f8"),
        ("reached", "<f8"),  # the furthest station so far
        ("mishap", "i1"),  # the Status of the latest reset
        ("assists", "u1"),
        ("is_solid", "?"),
    ]
)
"""Users' laps are stored like this. The command is the one that brought the car here."""
SECTORS = 3


@dataclass(frozen=True, eq=False)
class Lap:
    seconds: float
    is_opening: bool
    """From a standing start."""
    moments: Moments
    """From just before the line to just after, with times and stations counted from it."""

    @property
    def is_clean(self) -> bool:
        return bool(self.moments["resets"][0] == self.moments["resets"][-1])

    @cached_property
    def assists(self) -> int:
        return int(np.bitwise_or.reduce(self.moments["assists"]))

    def time_at(self, station: float) -> float:
        return time_at(self.moments, station)


class Recording:
    """`route` is the track as it was driven. Boxes and bots are those of one car."""

    def __init__(self, route: Track, laps: int, moments: Moments, objects: Floats) -> None:
        self.route, self.laps = route, laps
        self.lap_seconds: list[list[float]] = [[] for _ in moments]
        self._table, self._objects = np.array([moments]), [objects]

    @property
    def table(self) -> Moments:
        """Indexed [step, car]."""
        return self._table[: len(self._objects)]

    @property
    def end(self) -> float:
        return float(self.table["time"][-1, 0])

    def add(self, moments: Moments, objects: Floats) -> list[int]:
        """Returns the cars that have just finished one of the race's laps."""
        count = len(self._objects)
        if count == len(self._table):
            self._table = np.concatenate([self._table, self._table])
        self._table[count] = moments
        self._objects.append(objects)
        done = [len(seconds) for seconds in self.lap_seconds]
        lapped: list[int] = np.flatnonzero(np.minimum(moments["laps"], self.laps) > done).tolist()
        for car in lapped:
            self.lap_seconds[car].append(float(moments["lap_time"][car]))
        return lapped

    def step_at(self, time: float) -> int:
        """The last at or before it."""
        return max(bisect_right(self.table["time"][:, 0], time) - 1, 0)

    def at(self, time: float) -> tuple[Moments, Floats]:
        """The cars and the objects, between two steps."""
        step = self.step_at(time)
        later = min(step + 1, len(self._objects) - 1)
        before, after = self.table[step], self.table[later]
        span = after["time"][0] - before["time"][0]
        share = max(time - before["time"][0], 0) / span if span else 0.0
        objects = self._objects[step].copy()
        objects[:, :2] += share * (self._objects[later] - objects)[:, :2]
        return blend(before, after, share), objects

    def lap_starts(self, car: int) -> list[float]:
        """And the finish, once the car has got there."""
        return [0.0, *accumulate(self.lap_seconds[car])]

    def total(self, car: int) -> float | None:
        return sum(self.lap_seconds[car]) if len(self.lap_seconds[car]) == self.laps else None

    def raced(self, car: int) -> Moments:
        """Its moments up to its finish."""
        return self.table[: self.step_at(self.total(car) or self.end) + 2, car]

    def mishaps(self, car: int, kind: Status) -> int:
        moments = self.raced(car)
        return int((moments["mishap"][1:][np.diff(moments["resets"]) > 0] == kind).sum())

    def lap(self, car: int, index: int) -> Lap:
        start, end = self.lap_starts(car)[index : index + 2]
        moments = self.table[self.step_at(start) : self.step_at(end) + 2, car].copy()
        moments["time"] -= start
        for field in ("station", "reached"):
            moments[field] -= index * self.route.length
        return Lap(self.lap_seconds[car][index], index == 0, moments)

    def standings(self, time: float) -> list[tuple[int, float]]:
        """Each car, from the leader down, with the seconds by which it trails."""
        reached = self.at(time)[0]["reached"].tolist()
        finishes = [
            total if (total := self.total(car)) and total <= time else np.inf
            for car in range(len(reached))
        ]
        order = sorted(range(len(reached)), key=lambda car: (finishes[car], -reached[car]))
        leader, line = self.table[:, order[0]], self.laps * self.route.length
        return [
            (car, max(min(finishes[car], time) - time_at(leader, min(reached[car], line)), 0.0))
            if place
            else (car, 0.0)
            for place, car in enumerate(order)
        ]


def time_at(moments: Moments, station: float) -> float:
    """When one car first reached this station, or its last time if it has not."""
    step = min(max(bisect_left(moments["reached"], station), 1), len(moments) - 1)
    pair = moments[max(step - 1, 0) : step + 1]
    return float(np.interp(station, pair["reached"], pair["time"]))


def blend(before: Moments, after: Moments, share: float) -> Moments:
    """A car that was put back on the road is not seen to slide there."""
    moments, shares = before.copy(), share * (before["resets"] == after["resets"])
    for field in ("centre_x", "centre_y", "velocity", "station", "reached"):
        moments[field] += shares * (after[field] - before[field])
    moments["yaw"] += shares * ((after["yaw"] - before["yaw"] + np.pi) % (2 * np.pi) - np.pi)
    return moments
