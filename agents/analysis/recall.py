"""Put cars back where a log had them, so that its steps give `params` again."""

import numpy as np
import pandas as pd

from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.params import Params, ParamsBuilder
from sim.race.rules import STEP_SECONDS, Rules, Status
from tracks.track import Floats, Track

POSE = ("x", "y", "yaw", "station")
AS_LOGGED = {
    **{name: name for name in ("x", "y", "steps", "progress", "all_wheels_on_track")},
    **{"yaw": "heading", "steer": "steering_angle", "throttle": "speed"},
    **{"episode_status": "status", "sim_time": "sim_time", "is_reversed": "is_reversed"},
}
"""Each column's field in a car's report. The rest of the report is measured afresh."""
COLUMNS = list(dict.fromkeys([*POSE, *AS_LOGGED]))


def table_of(steps: pd.DataFrame) -> Floats:
    """A row of COLUMNS for each step."""
    seconds = np.diff(steps["clock"], prepend=0)
    clock = np.where(seconds > 0, seconds, STEP_SECONDS).cumsum()
    return np.asarray(steps.assign(sim_time=clock)[COLUMNS].to_numpy(float))


def fleet_for(track: Track, size: int) -> Fleet:
    return Fleet([track], CARS["v5"], Rules(), size)


def recall(fleet: Fleet, rows: Floats) -> None:
    """`rows` has one of a table's for each car."""
    fleet.cars["route"] = rows[:, COLUMNS.index("is_reversed")]
    fleet.place(np.ascontiguousarray(rows[:, : len(POSE)]))
    reports = fleet.reports
    for column, field in AS_LOGGED.items():
        reports[field] = rows[:, COLUMNS.index(column)]
    reports["is_crashed"] = reports["status"] == Status.CRASHED
    is_driving = reports["status"] == Status.IN_PROGRESS
    reports["is_offtrack"] &= ~is_driving
    reports["is_offtrack"] |= reports["status"] == Status.OFF_TRACK


def params_of(track: Track, steps: pd.DataFrame) -> list[Params | None]:
    """None for a step that did not call the reward."""
    fleet = fleet_for(track, 1)
    builder, found = ParamsBuilder(fleet), []
    for row in table_of(steps):
        recall(fleet, row[None])
        found.append(dict(builder()).get(0))
    return found
