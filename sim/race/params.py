"""The `params` that DeepRacer hands to a reward function."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sim.race.fleet import Fleet
from sim.race.reference import REFERENCE
from sim.race.rules import calls_the_reward

Params = dict[str, Any]

_REPORTED = (
    *("x", "y", "heading", "speed", "steering_angle", "steps", "progress", "projection_distance"),
    *("distance_from_center", "is_left_of_center", "track_width", "all_wheels_on_track"),
    *("is_offtrack", "is_reversed", "sim_time", "waypoint_behind", "waypoint_ahead", "route"),
)
_OF_OBJECTS = (
    *("is_crashed", "object_in_camera", "closest_objects", "objects_location", "objects_distance"),
    *("objects_distance_from_center", "objects_left_of_center", "objects_speed", "objects_heading"),
)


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
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._routes: list[object] = []
        self._blanks: dict[int, Params] = {}
        self._lent: list[dict[int, Waypoints]] = [{} for _ in range(len(fleet))]

    def __call__(self) -> Iterator[tuple[int, Params]]:
        """Each car whose last step calls the reward, with a fresh dict of plain Python values."""
        if self._routes != self._fleet.routes:
            self._read_routes()
        called = calls_the_reward(self._fleet.reports["status"])
        columns = [self._fleet.reports[field].tolist() for field in _REPORTED]
        blanks, lent = self._blanks, self._lent
        of_objects = self._of_objects()
        for (
            car, is_called, x, y, heading, speed, steering_angle, steps, progress, projection,
            offset, is_left, width, all_wheels, is_offtrack, is_reversed, sim_time, behind, ahead,
            route,
        ) in zip(range(len(called)), called.tolist(), *columns, strict=True):  # fmt: skip
            if not is_called:
                continue
            waypoints = lent[car].get(route)
            if waypoints is None or waypoints.changed:
                waypoints = lent[car][route] = Waypoints(blanks[route]["waypoints"])
            params = blanks[route].copy()  # far quicker than building a dict of this size
            params["x"] = x
            params["y"] = y
            params["heading"] = heading
            params["speed"] = speed
            params["steering_angle"] = steering_angle
            params["steps"] = steps
            params["progress"] = progress
            params["projection_distance"] = projection
            params["distance_from_center"] = offset
            params["is_left_of_center"] = is_left
            params["track_width"] = width
            params["all_wheels_on_track"] = all_wheels
            params["is_offtrack"] = is_offtrack
            params["is_reversed"] = is_reversed
            params["sim_time"] = sim_time
            params["waypoints"] = waypoints
            params["closest_waypoints"] = [behind, ahead]
            if of_objects:
                params.update(zip(_OF_OBJECTS, of_objects[car], strict=True))
                yield car, params
                continue
            params["closest_objects"] = [0, 0]
            params["objects_location"] = []
            params["objects_distance"] = []
            params["objects_distance_from_center"] = []
            params["objects_left_of_center"] = []
            params["objects_speed"] = []
            params["objects_heading"] = []
            yield car, params

    def _of_objects(self) -> list[tuple[Any, ...]]:
        """For each car, the values of _OF_OBJECTS. Empty in a time trial."""
        fleet, traffic = self._fleet, self._fleet.rules.traffic
        if not traffic.objects:
            return []
        reports, objects = fleet.reports, fleet.reported_objects
        columns = (
            reports["is_crashed"],
            reports["object_in_camera"],
            np.column_stack([reports["object_behind"], reports["object_ahead"]]),
            np.dstack([objects["x"], objects["y"]]),
            objects["station"] % fleet.roads.routes["length"][reports["route"], None],
            objects["distance_from_center"],
            objects["is_left_of_center"],
            np.full(objects.shape, traffic.speed),
            objects["yaw"] if traffic.are_bots else np.zeros(objects.shape),
        )
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _read_routes(self) -> None:
        """Only those that are new."""
        for index, route in enumerate(self._fleet.routes):
            if index < len(self._routes) and self._routes[index] is route:
                continue
            self._blanks[index] = dict.fromkeys(REFERENCE) | {
                "track_length": route.length,
                "waypoints": [(x, y) for x, y in route.centre.tolist()],
                "is_crashed": False,
                "object_in_camera": False,
            }
            for lent in self._lent:
                lent.pop(index, None)
        self._routes = list(self._fleet.routes)
