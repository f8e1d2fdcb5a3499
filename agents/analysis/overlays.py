"""A log's maps and charts, for the app and for PNG files alike."""

from typing import NamedTuple

import numpy as np

from agents.analysis.log import Log
from agents.analysis.tables import by_iteration, by_waypoint
from sim.render.wash import Wash
from tracks.track import Floats

OVERLAYS = ("visits", "speed", "steering", "reward", "future reward", "exits")


class Plot(NamedTuple):
    title: str
    x_name: str
    lines: list[tuple[str, Floats, Floats]]
    """A name, x and y for each."""


def overlay(log: Log, name: str, against: Log | None = None) -> Wash:
    """With `against`, how much more `log` has."""
    steps = log.steps
    shown = steps["is_exit" if name == "exits" else "is_paid"].to_numpy()
    shown = shown & log.is_under_way if name == "speed" else shown
    points = np.column_stack([steps[axis].to_numpy()[shown] for axis in "xy"])

    def column(name: str) -> Floats:
        return np.asarray(steps[name].to_numpy()[shown])

    match name:
        case "visits":
            wash = Wash("Visits", points)
        case "exits":
            wash = Wash("Exits", points, ramp="exits")
        case "speed":
            wash = Wash("Speed, m/s", points, column("speed"), "speed")
        case "steering":
            wash = Wash("Steering, ° left", points, column("steer"), "sides")
        case "reward":
            wash = Wash("Reward", points, column("reward"))
        case _:
            wash = Wash(f"Future reward, γ {log.gamma:g}", points, column("future_reward"))
    if against:
        title = f"{wash.title}{', %' if wash.values is None else ''}: the difference"
        return wash._replace(title=title, ramp="sides", less=overlay(against, name))
    return wash


def plots(*logs: Log) -> list[Plot]:
    """Each has a line for each log."""
    iterations, waypoints = ([table(log) for log in logs] for table in (by_iteration, by_waypoint))
    found = [
        Plot(
            title,
            tables[0].index.name,
            [
                (log.name, table.index.to_numpy(float), table[column].to_numpy(float))
                for log, table in zip(logs, tables, strict=True)
            ],
        )
        for title, tables, column in (
            ("Progress %", iterations, "progress"),
            ("Episode reward", iterations, "reward"),
            ("Lap s", iterations, "lap_s"),
            ("Step reward", waypoints, "reward"),
            ("Speed m/s", waypoints, "speed"),
        )
    ]
    if ideal := logs[0].ideal:
        stations = logs[0].track.stations
        stations = stations[-1] - stations if logs[0].is_reversed else stations
        speeds = ideal.abreast(ideal.speeds, stations)
        found[-1].lines.append(("ideal line", np.arange(len(stations), dtype=float), speeds))
    for log, table in zip(logs, waypoints, strict=True):
        if log.components:
            x = table.index.to_numpy(float)
            lines = [(name, x, table[f"component {name}"].to_numpy()) for name in log.components]
            found.append(Plot("Components", "waypoint", lines))
    return found


def report_png(log: Log, against: Log | None = None) -> bytes:
    """Every map and every chart."""
    from agents.pictures import png_of  # matplotlib is slow to import

    title = f"{log.name} on {log.track.name}: {log.summary}"
    title += f"\nThe maps show how much more it has than {against.name}" if against else ""
    washes = [overlay(log, name, against) for name in OVERLAYS]
    return png_of(title, log.track, washes, plots(*filter(None, (log, against))))
