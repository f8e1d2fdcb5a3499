"""A log summed up by iteration, waypoint, action and sector."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from agents.analysis.log import Log

SECTOR_METRES, FEWEST_SECTORS, MOST_SECTORS = 4.0, 3, 12
FLYING_METRES = 2.0
"""A car that began nearer than this to a sector is still getting up to speed in it."""
START_METRES = 0.3
"""One that began this far inside a sector began at its start: its nose was over the line."""
STEP_COLUMNS = (
    *("phase", "worker", "iteration", "episode", "steps", "clock", "x", "y", "yaw", "steer"),
    *("throttle", "speed", "action", "reward", "future_reward", "progress", "waypoint"),
    *("all_wheels_on_track", "is_exit"),
)


def by_step(log: Log) -> pd.DataFrame:
    return log.steps[[*STEP_COLUMNS, *_component_columns(log)]].set_index("phase")


def by_episode(log: Log) -> pd.DataFrame:
    return log.episodes.set_index("phase")


def by_iteration(log: Log) -> pd.DataFrame:
    episodes = log.episodes
    laps = episodes["seconds"].where(episodes["outcome"] == "lap complete")
    return (
        episodes.assign(lap_s=laps)
        .groupby("iteration")
        .agg(
            episodes=("steps", "size"),
            progress=("progress", "mean"),
            best_progress=("progress", "max"),
            reward=("reward", "mean"),
            laps=("lap_s", "count"),
            lap_s=("lap_s", "mean"),
            best_lap_s=("lap_s", "min"),
        )
    )


def by_waypoint(log: Log) -> pd.DataFrame:
    means = ["reward", "future_reward", "speed", "throttle", "steer", *_component_columns(log)]
    steps = log.steps[["waypoint", "is_exit", *means]]
    steps = steps.assign(speed=steps["speed"].where(log.is_under_way))[log.steps["is_paid"]]
    groups = steps.groupby("waypoint")
    return groups[means].mean().assign(visits=groups.size(), exits=groups["is_exit"].sum())


def by_action(log: Log) -> pd.DataFrame:
    paid = log.steps.loc[log.steps["is_paid"], ["action", "reward", "future_reward"]]
    groups = paid.groupby("action")
    table = pd.DataFrame(log.space.table, columns=["steer", "throttle"]).rename_axis("action")
    shares = groups.size().reindex(table.index, fill_value=0) / max(len(paid), 1)
    return table.assign(share=shares).join(groups.mean())


def by_sector(log: Log) -> pd.DataFrame:
    """In driving order, for the way round that most of the log goes. Empty on a guessed track."""
    names = ["from_waypoint", "to_waypoint", "place", "ideal_s", "best_s", "median_s", "lost_s"]
    if not (ideal := log.ideal):
        return pd.DataFrame(columns=[*names, "passes", "is_flying"]).rename_axis("sector")
    track = log.track
    count = int(np.clip(round(track.length / SECTOR_METRES), FEWEST_SECTORS, MOST_SECTORS))
    gates = np.linspace(0, track.length, count + 1)
    passes = _passes(log, count)
    flying = passes.groupby("sector")["is_flying"]
    timed = passes[passes["is_flying"] == flying.transform("max")].groupby("sector")["seconds"]
    waypoints = [track.waypoint_at(gate, log.is_reversed) for gate in gates]
    middles = (gates[1:] + gates[:-1]) / 2
    table = pd.DataFrame(
        {
            "from_waypoint": waypoints[:-1],
            "to_waypoint": waypoints[1:],
            "place": track.length - middles if log.is_reversed else middles,
            "ideal_s": np.diff(ideal.clock(gates)),
        }
    ).assign(best_s=timed.min(), median_s=timed.median())
    table = table.assign(
        lost_s=table["median_s"] - table["ideal_s"],
        passes=timed.size().reindex(table.index, fill_value=0),
        is_flying=flying.max().reindex(table.index, fill_value=False),
    )
    return table.set_axis(table.index + 1).rename_axis("sector")


def sector_sheet(sectors: pd.DataFrame, log: Log, against: Log | None = None) -> list[list[str]]:
    """A header, then a row of text for each of the log's sectors and one for the lap."""
    times = sectors[["ideal_s", "best_s", "median_s", "lost_s"]]
    header = ["Sector", "Waypoints", "Ideal s", "Best s", "Median s", "Lost s", "Passes"]
    if against and against.is_reversed == log.is_reversed:
        times = times.assign(other=by_sector(against)["median_s"])
        header.insert(-1, "Other's s")

    def cells(seconds: pd.Series) -> list[str]:
        return ["–" if np.isnan(value) else f"{value:.2f}" for value in seconds]

    rows = [
        [
            str(s.Index),
            f"{s.from_waypoint}–{s.to_waypoint}",
            *cells(times.loc[s.Index]),
            f"{s.passes:,}",
        ]
        for s in sectors.itertuples()
    ]
    return [header, *rows, *([["Lap", "", *cells(times.sum(skipna=False)), ""]] if rows else [])]


def action_sheet(actions: pd.DataFrame) -> list[list[str]]:
    rows = [
        [str(index), f"{steer:.3g}", f"{speed:.3g}", f"{share:.1%}"]
        + ["–" if np.isnan(mean) else f"{mean:.3g}" for mean in rewards]
        for index, steer, speed, share, *rewards in actions.itertuples()
    ]
    return [["#", "Steer °", "m/s", "Use", "Reward", "Future"], *rows]


def _passes(log: Log, count: int) -> pd.DataFrame:
    """Each time that a car went from one gate to the next: the sector, and the seconds."""
    steps = log.steps.loc[
        log.steps["is_reversed"] == log.is_reversed, ["serial", "station", "clock", "progress"]
    ]
    serial, clock = steps["serial"].to_numpy(), steps["clock"].to_numpy()
    length = log.track.length / count
    # Progress stops at 100, which may be a hair short of the last gate.
    along = (steps["station"].to_numpy() + 0.02 * (steps["progress"].to_numpy() >= 100)) / length
    gate, is_first = np.floor(along).astype(int), np.diff(serial, prepend=-1) != 0
    starts_there = is_first & ((along - gate) * length < START_METRES)
    rows = np.flatnonzero(starts_there | (~is_first & (np.diff(gate, prepend=0) == 1)))
    overshoot = (along - gate)[rows] / np.where(
        is_first[rows], np.inf, along[rows] - along[rows - 1]
    )
    crossed = clock[rows] - overshoot * (clock[rows] - clock[rows - 1])
    is_pass = (np.diff(serial[rows]) == 0) & (np.diff(gate[rows]) == 1)
    entries = rows[:-1][is_pass]
    driven = steps["progress"].to_numpy()[entries] / 100 * log.track.length
    return pd.DataFrame(
        {
            "sector": gate[entries] % count,
            "seconds": np.diff(crossed)[is_pass],
            "is_flying": (driven > FLYING_METRES) | (not log.track.closed),
        }
    )


def _component_columns(log: Log) -> list[str]:
    return [f"component {name}" for name in log.components]


TABLES: dict[str, Callable[[Log], pd.DataFrame]] = {
    "episodes": by_episode,
    "steps": by_step,
    "iterations": by_iteration,
    "waypoints": by_waypoint,
    "actions": by_action,
    "sectors": by_sector,
}


def csv_of(log: Log, table: str) -> bytes:
    return str(TABLES[table](log).to_csv(float_format="%.6g", lineterminator="\n")).encode()
