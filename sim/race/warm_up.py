"""Compile the kernels, or load them from the cache, with progress to show."""

from collections.abc import Callable

import numpy as np
from numba.core import event

from sim.race.cars import CARS
from sim.race.fleet import RAYS, Fleet
from sim.race.rules import Rules
from sim.race.sensors import Sensors
from tracks.library import load_track

STAGE = "Compiling the simulator (only the first time)"
COMPILATIONS = 50
"""Roughly, counting numba's own helpers. It only paces the progress bar."""


def warm_up(
    on_progress: Callable[[str, float], None], sensors: Sensors = RAYS, rules: Rules | None = None
) -> None:
    class Counter(event.Listener):  # type: ignore[misc]
        finished = 0

        def on_start(self, _: object) -> None:
            on_progress(STAGE, min(self.finished / COMPILATIONS, 1))

        def on_end(self, _: object) -> None:
            self.finished += 1

    with event.install_listener("numba:compile", Counter()):
        fleet = Fleet([load_track("Oval")], CARS["v5"], rules or Rules(), 1, sensors=sensors)
        fleet.step(np.zeros((1, 2)))
