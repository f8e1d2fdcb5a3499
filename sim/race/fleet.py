"""Many cars, each on its own track, stepped together."""

from collections.abc import Sequence

import numpy as np

from sim.race.cars import Car
from sim.race.referee import start_episodes, step_cars
from sim.race.routes import lay_out, pack
from sim.race.rules import Rules
from sim.race.sensors import RAYS_SIZE
from sim.race.state import CAR_STATE
from tracks.track import Floats, Track


class Fleet:
    """Car i drives track i, counting round. A finished car stays parked until `restart`.

    Attributes:
        cars: Each car as it is now.
        observations: What each car's sensor reads now. Overwritten by every step.
        reports: Each car as the last step judged it: where it stood when it was given its
            command, which is what DeepRacer hands to a reward and writes to its logs.
        routes: The track, as driven, for each value of a car's `route`.
    """

    def __init__(
        self, tracks: Sequence[Track], model: Car, rules: Rules, size: int, seed: int = 0
    ) -> None:
        self.model, self.rules = model, rules
        self.routes = [route for track in tracks for route in (track, track.reversed())]
        self._layouts = [lay_out(route) for route in self.routes]
        self.roads = pack(self._layouts)
        self.cars = np.zeros(size, CAR_STATE)
        self.reports = np.zeros(size, CAR_STATE)
        self.observations = np.zeros((size, RAYS_SIZE), np.float32)
        self.cars["track"] = np.arange(size) % len(tracks)
        self.reset(seed)

    def __len__(self) -> int:
        return len(self.cars)

    def reset(self, seed: int) -> None:
        """Begin again from episode 0."""
        self.episodes_started = 0
        self.cars["random_state"] = np.random.SeedSequence(seed).generate_state(
            len(self), np.uint64
        )
        self.cars["done"] = True
        self.restart()

    def restart(self) -> None:
        """Start the next episode for every car that has finished."""
        self.episodes_started = start_episodes(
            self.cars,
            self.observations,
            self.episodes_started,
            self.model,
            self.rules,
            *self.roads,
        )

    def step(self, commands: Floats) -> None:
        """`commands` holds a row of (steering in degrees, speed in m/s) for each car."""
        if commands.shape != (len(self), 2):
            raise ValueError(f"Expected commands of shape {(len(self), 2)}, not {commands.shape}.")
        step_cars(
            self.cars,
            self.reports,
            self.observations,
            commands,
            self.model,
            self.rules,
            *self.roads,
        )

    def replace_track(self, index: int, track: Track) -> None:
        """The cars on that track start afresh on the new one; the others drive on."""
        both_ways = slice(2 * index, 2 * index + 2)
        self.routes[both_ways] = track, track.reversed()
        self._layouts[both_ways] = map(lay_out, self.routes[both_ways])
        self.roads = pack(self._layouts)
        self.cars["done"] |= self.cars["track"] == index
        self.restart()
