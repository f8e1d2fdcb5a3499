"""Endless generated circuits: those that a fleet trains on, and those kept back to judge it."""

from typing import TYPE_CHECKING

import numpy as np

from tracks.generator import endless, generate
from tracks.track import Track

if TYPE_CHECKING:
    from sim.race.fleet import Fleet  # numba is slow to import

AT_ONCE, HELD_OUT = 32, 64
STEPS_FOR_EACH = 100_000
"""A new circuit takes the oldest one's place this often."""
CAUTION = 5.0
"""In choosing the best checkpoint, a failure costs this many times its penalty."""
_FIRST_HELD_OUT, _FIRST_IN_TRAINING = 10**6, 10**9


def endless_settings(has_camera: bool) -> dict[str, object]:
    """Where our values for such a run differ. A camera has many minutes of learning ahead."""
    usual: dict[str, object] = {"alternate_driving_direction": True}
    return usual | ({"schedule_stretch": 4.0} if has_camera else {})


def held_out_tracks() -> list[Track]:
    """The first is the one on show, so that its lap can be drawn. No run trains on the others."""
    return [endless(), *(generate(_FIRST_HELD_OUT + index) for index in range(1, HELD_OUT))]


class Supply:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._renewed, self._due = 0, 0

    def next_track(self) -> Track:
        return generate(int(self._rng.integers(_FIRST_IN_TRAINING, 10**17)))

    def first_tracks(self, on_show: Track, cars: int) -> list[Track]:
        """The one on show stays for good."""
        return [on_show, *(self.next_track() for _ in range(min(max(cars, 2), AT_ONCE) - 1))]

    def renew(self, fleet: "Fleet", steps: int) -> list[int]:
        """If one is due after these steps in all, replace a track. Returns its index."""
        self._due = self._due or steps + STEPS_FOR_EACH
        if steps < self._due:
            return []
        self._due, self._renewed = self._due + STEPS_FOR_EACH, self._renewed + 1
        index = 1 + self._renewed % (len(fleet.routes) // 2 - 1)
        fleet.replace_track(index, self.next_track())
        return [index]
