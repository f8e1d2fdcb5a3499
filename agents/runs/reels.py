"""A bounded sample of a run's training episodes, each whole.

A reel is the next episode of each of the first few cars. While a run is short, every iteration of
counted episodes is a reel; as it grows, reels are thinned evenly.
"""

from __future__ import annotations

import io
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from agents.deep.architecture import Choices
from sim.race.rules import Status
from tracks.errors import InputError
from tracks.storage import write_atomically
from tracks.track import Floats

if TYPE_CHECKING:
    from sim.jit import Records  # which imports numba

RECORDED_CARS = 20
MAX_REEL_STEPS = 200_000
MAX_BYTES = 24_000_000
REPORTED = (
    *((name, "f4") for name in ("x", "y", "heading", "steering_angle", "speed", "progress")),
    *(("steps", "i4"), ("race_time", "f8"), ("penalty_left", "f4"), ("waypoint_behind", "i4")),
    *(("route", "i2"), ("status", "i1"), ("done", "?"), ("all_wheels_on_track", "?")),
)
STEP = np.dtype([*REPORTED, ("action", "i2"), ("reward", "f8")])
"""`action` is -1 if actions are continuous."""


def steps_of(reports: Records, choices: Choices, rewards: Floats | float) -> Records:
    steps = np.empty(reports.shape, STEP)
    for name, _ in REPORTED:
        steps[name] = reports[name]
    steps["action"], steps["reward"] = choices if choices.ndim == reports.ndim else -1, rewards
    return steps


def episodes_in(reel: Records) -> list[Records]:
    return np.split(reel, np.flatnonzero(reel["steps"] == 1)[1:])


def reel_files(folder: Path) -> list[Path]:
    """In order. Each is named after the run's steps when it ended."""
    files = (file for file in folder.glob("*.npy") if file.stem.isdigit())
    return sorted(files, key=lambda file: int(file.stem))


def read_reel(file: Path) -> Records:
    steps = read_steps(file, STEP, remedy := "Delete it: it holds only a sample of episodes.")
    are_sane = ((np.abs(steps[name]) < 1e9).all() for name, kind in REPORTED if kind[0] == "f")
    if not (np.isin(steps["status"], [*Status]).all() and all(are_sane)):
        raise InputError(f"{file} is damaged. {remedy}")
    return steps


def read_steps(file: Path, dtype: np.dtype[np.void], remedy: str) -> Records:
    with suppress(Exception):  # a damaged header raises anything from TokenError to MemoryError
        steps: Records = np.load(file, allow_pickle=False)
        if steps.dtype == dtype and steps.ndim == 1:
            return steps
    raise InputError(f"{file} is damaged. {remedy}")


class Recorder:
    def __init__(self, folder: Path, steps: int) -> None:
        """What was recorded after `steps` is dropped, since training resumes from there."""
        self._folder, self._sizes = folder, {}
        for file in reel_files(folder):
            if int(file.stem) > steps:
                file.unlink()
            else:
                self._sizes[file] = file.stat().st_size
        self._unsaved: dict[Path, Records] = {}
        self._pieces: list[Records] = []
        self._starts = self._ends = np.zeros(1, int)
        self._rest = self._resting = 0
        self._steps = steps

    def add(self, steps: Records, run_steps: int) -> None:
        """One iteration, indexed [time, car]."""
        if self._resting:
            self._resting -= 1
            return
        self._steps = run_steps
        starts = self._starts + (steps["status"] == Status.PREPARE.value).cumsum(axis=0)
        self._starts, self._ends = starts[-1], self._ends + (steps["done"] & (starts == 1)).any(0)
        steps["status"][starts != 1] = Status.PARK.value
        self._pieces.append(steps)
        if self._ends.all() or len(self._pieces) * steps.size > MAX_REEL_STEPS:
            self._cut()

    def interrupt(self) -> None:
        """Only the reel's short episodes have ended, so it is dropped if there is any other."""
        if self._sizes:
            self._ends[:] = 0
        self._cut()

    def _cut(self) -> None:
        """End the reel, with the episodes that are whole."""
        if self._ends.any():
            steps = np.concatenate(self._pieces).T[self._ends > 0]
            file = self._folder / f"{self._steps}.npy"
            self._unsaved[file] = reel = steps[steps["status"] != Status.PARK.value]
            self._sizes[file] = reel.nbytes
        self._resting = self._rest * len(self._pieces)
        self._pieces, self._starts, self._ends = [], np.zeros(1, int), np.zeros(1, int)

    def save(self) -> None:
        while sum(self._sizes.values()) > MAX_BYTES and len(self._sizes) > 2:
            self._rest = 2 * self._rest + 1
            for file in list(self._sizes)[1:-1:2]:
                del self._sizes[file]
                self._unsaved.pop(file, None)
                file.unlink(missing_ok=True)
        while self._unsaved:
            file, reel = self._unsaved.popitem()
            np.save(content := io.BytesIO(), reel)
            write_atomically(file, content.getvalue())
