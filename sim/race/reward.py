"""Run a user's reward for a fleet, with one copy of its module for each car."""

import logging
import math
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from sim.race.fleet import Fleet
from sim.race.params import ALL, Params, ParamsBuilder
from sim.race.reference import ARGUMENTS_OF_2018, REFERENCE
from sim.usercode.host import Host, takes
from sim.usercode.source import Sources, keys_read, parse
from tracks.track import Floats

COMPONENTS_KEY = "components"
MAX_COMPONENTS, MAX_NAME_LENGTH = 12, 24


class RewardHost(Host):
    """Call `load` once, then `rewards` after each step.

    Attributes:
        components: For each of the first `watched` cars whose reward was called in the last step,
            the named numbers that it left in `params`.
    """

    FUNCTION, ARGUMENTS = "reward_function", ("params",)

    def __init__(
        self, sources: Sources, fleet: Fleet, seed: int, watched: int = 0, owns_process: bool = True
    ) -> None:
        super().__init__(sources, seed, owns_process)
        self._watched = watched
        self.components: dict[int, dict[str, float]] = {}
        self._fleet = fleet

    def load(self, on_copy: Callable[[int], None] = lambda _: None, cars: slice = ALL) -> None:
        """Any other cars earn 0."""
        is_alone = len(self._sources) == 1  # another file could reach into this one
        tree = parse(self._file, self._sources[self._file])
        keys = keys_read(tree, self.FUNCTION) if is_alone else None
        self._params = ParamsBuilder(self._fleet, REFERENCE if keys is None else keys, cars)
        clocks = self._fleet.reports["sim_time"]
        handlers: dict[logging.Logger, list[logging.Handler]] = {}
        for car in range(len(self._fleet))[cars]:
            self._load_copy(car, partial(clocks.item, car))
            handlers = handlers or {logger: logger.handlers[:] for logger in _loggers()}
            on_copy(car + 1)
        for logger, first_copys in handlers.items():
            logger.handlers = first_copys  # or each record would be printed once for every car
        self.loaded = True

    def rewards(self) -> Floats:
        """For the fleet's last step. A step that makes no call earns 0."""
        rewards = [0.0] * len(self._fleet)
        functions, isfinite, watched = self._functions, math.isfinite, self._watched
        self.components = {}
        try:
            for call in self._params():
                car, params = self.busy_with = call
                try:
                    result = functions[car](params)
                except BaseException as error:
                    raise self._raised(error) from None
                rewards[car] = reward = result if type(result) is float else self._as_number(result)
                if not isfinite(reward):
                    raise self._returned(result, car)
                if car < watched and COMPONENTS_KEY in params:
                    self.components[car] = self._named_numbers(params[COMPONENTS_KEY])
        finally:
            self.busy_with = None
        return np.array(rewards)

    def _named_numbers(self, given: object) -> dict[str, float]:
        """Anything else is passed over, since DeepRacer would not mind it either."""
        pairs = islice(given.items(), MAX_COMPONENTS) if isinstance(given, dict) else ()
        return {
            name[:MAX_NAME_LENGTH]: number
            for name, value in pairs
            if type(name) is str and name.isprintable()
            if abs(number := self._as_number(value)) < 1e300
        }

    def given(self) -> Params:
        params = dict(ParamsBuilder(self._fleet)())[self.busy_with[0]]  # anew, and all of them
        return params | {"waypoints": list(params["waypoints"])}

    def _adapted(self, function: Callable[..., float]) -> Callable[..., float] | None:
        if takes(function, 1):
            return function
        for self_argument in ((), (None,)):  # it began as a method, and many keep their `self`
            if takes(function, len(self_argument) + len(ARGUMENTS_OF_2018)):
                return partial(_call_as_in_2018, partial(function, *self_argument))
        return None


def _call_as_in_2018(function: Callable[..., float], params: Params) -> float:
    nose, waypoints = (params["x"], params["y"]), params["waypoints"]
    return function(
        not params["is_offtrack"],
        *nose,
        params["distance_from_center"],
        math.radians(params["heading"]),
        params["progress"],
        int(params["steps"]),
        params["speed"],
        math.radians(params["steering_angle"]),
        params["track_width"],
        waypoints,
        min(params["closest_waypoints"], key=lambda index: math.dist(waypoints[index], nose)),
    )


def _loggers() -> list[logging.Logger]:
    named = logging.root.manager.loggerDict.values()
    return [logging.root, *(logger for logger in named if isinstance(logger, logging.Logger))]
