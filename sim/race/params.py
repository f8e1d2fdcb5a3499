"""The `params` that DeepRacer hands to a reward function."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from sim.race.fleet import Fleet
from sim.race.reference import REFERENCE
from sim.race.rules import calls_the_reward

Params = dict[str, Any]
ALL = slice(None)

_REPORTED = (
    *("x", "y", "heading", "speed", "steering_angle", "steps", "progress", "projection_distance"),
    *("distance_from_center", "is_left_of_center", "track_width", "all_wheels_on_track"),
    *("is_offtrack", "is_reversed", "sim_time"),
)
_OF_OBJECTS: dict[str, Callable[[Fleet], Any]] = {
    "is_crashed": lambda f: f.reports["is_crashed"],
    "object_in_camera": lambda f: f.reports["object_in_camera"],
    "closest_objects": lambda f: np.column_stack(
        [f.reports["object_behind"], f.reports["object_ahead"]]
    ),
    "objects_location": lambda f: np.dstack([f.reported_objects["x"], f.reported_objects["y"]]),
    "objects_distance": lambda f: (
        f.reported_objects["station"] % f.roads.routes["length"][f.reports["route"], None]
    ),
    "objects_distance_from_center": lambda f: f.reported_objects["distance_from_center"],
    "objects_left_of_center": lambda f: f.reported_objects["is_left_of_center"],
    "objects_speed": lambda f: np.full(f.objects.shape, f.rules.traffic.speed),
    "objects_heading": lambda f: (
        f.reported_objects["yaw"] if f.rules.traffic.are_bots else np.zeros(f.objects.shape)
    ),
}
_EXPRESSIONS = {
    "waypoints": "lend(car, route) if (it := lent[car].get(route)) is None or it.changed else it",
    "closest_waypoints": "[waypoint_behind, waypoint_ahead]",
    "closest_objects": "[0, 0]",
    **{key: "[]" for key in _OF_OBJECTS if key.startswith("objects_")},
}
"""For the keys that are neither columns nor the same all along a route."""
_LOOP = """
def each(blanks, lent, lend, columns):
    for car, is_called, route, {names} in zip(*columns):
        if is_called:
            params = blanks[route].copy()  # far quicker than building a large dict
            {assignments}
            yield car, params
"""


class Waypoints(list[tuple[float, float]]):
    """A list that notes when it is changed.

    DeepRacer copies the waypoints for every call, which would cost more than the rest of a step.
    Here a car keeps its list for as long as its reward leaves it alone.
    """

    changed = False


def _noting_change(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: Waypoints, *args: Any, **kwargs: Any) -> Any:
        self.changed = True
        return method(self, *args, **kwargs)

    return change


for _name in (
    *("append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"),
    *("__setitem__", "__delitem__", "__iadd__", "__imul__"),
):
    setattr(Waypoints, _name, _noting_change(getattr(list, _name)))


class ParamsBuilder:
    """It is most of a step's cost, so its loop is written out for just the `keys` that are read."""

    def __init__(self, fleet: Fleet, keys: Collection[str] = REFERENCE, cars: slice = ALL) -> None:
        self._cars = cars
        self._fleet, self._keys = fleet, [key for key in REFERENCE if key in keys]
        self._routes: list[object] = []
        self._blanks: dict[int, Params] = {}
        self._lent: list[dict[int, Waypoints]] = [{} for _ in range(len(fleet))]
        self._of_objects = [key for key in _OF_OBJECTS if key in keys and fleet.objects.size]
        fields = [key for key in _REPORTED if key in keys]
        values = {key: text for key, text in _EXPRESSIONS.items() if key in keys}
        values |= {key: key for key in (*fields, *self._of_objects)}
        fields += ["waypoint_behind", "waypoint_ahead"] * ("closest_waypoints" in keys)
        self._fields = [fleet.reports[field] for field in ("route", *fields)]
        source = _LOOP.format(
            names=", ".join([*fields, *self._of_objects]),
            assignments="; ".join(f"params[{key!r}] = {text}" for key, text in values.items()),
        )
        exec(source, namespace := dict[str, Any]())
        self._each: Callable[..., Iterator[tuple[int, Params]]] = namespace["each"]

    def __call__(self) -> Iterator[tuple[int, Params]]:
        """Each car whose last step calls the reward, with a fresh dict of plain Python values."""
        fleet = self._fleet
        if self._routes != fleet.routes:
            self._read_routes()
        of_objects = (_OF_OBJECTS[key](fleet) for key in self._of_objects)
        columns = calls_the_reward(fleet.reports["status"]), *self._fields, *of_objects
        lists = [range(len(fleet))[self._cars], *(c[self._cars].tolist() for c in columns)]
        return self._each(self._blanks, self._lent, self._lend, lists)

    def _lend(self, car: int, route: int) -> Waypoints:
        self._lent[car][route] = waypoints = Waypoints(self._blanks[route]["waypoints"])
        return waypoints

    def _read_routes(self) -> None:
        """Only those that are new."""
        for index, route in enumerate(self._fleet.routes):
            if index < len(self._routes) and self._routes[index] is route:
                continue
            constants = {
                "track_length": route.length,
                "waypoints": [(x, y) for x, y in route.centre.tolist()],
                "is_crashed": False,
                "object_in_camera": False,
            }
            self._blanks[index] = {key: constants.get(key) for key in self._keys}
            for lent in self._lent:
                lent.pop(index, None)
        self._routes = list(self._fleet.routes)
