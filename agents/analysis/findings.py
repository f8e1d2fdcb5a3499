"""What a log shows, in words. Each finding names its place on the track."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.analysis.log import Log
from agents.analysis.tables import by_action, by_iteration, by_sector
from agents.garage.actions import Discrete
from sim.race.rules import Status
from tracks.track import Floats, Track, cross

SPOT_METRES = 1.0
"""Events within this distance of a place, either way, belong to it."""
NOTABLE_SHARE, FEWEST_EVENTS = 0.15, 2
APPROACH_STEPS = 4
NOTABLE_LOSS = 0.05
"""Of a sector's ideal time."""
UNUSED = 0.1
"""Of the share that chance would give an action."""


class Finding(NamedTuple):
    kind: str
    text: str
    overlay: str
    """The map that shows it best."""
    waypoint: int | None = None
    x: float | None = None
    y: float | None = None


def findings_in(log: Log) -> list[Finding]:
    """Where the car goes wrong is judged from the last third of the episodes."""
    lately = log.lately
    return [
        *_reward_rises_as_progress_falls(log),
        *_exits(lately),
        *_harm_paid_well(lately),
        *_lost_time(lately),
        *_unused_actions(lately),
        *_standing(log),
    ]


def _at(track: Track, place: float, kind: str, text: str, overlay: str) -> Finding:
    waypoint = track.waypoint_at(place)
    x, y = track.sample(track.centre, np.array(place)).round(3).tolist()
    return Finding(kind, text.replace("@", f"waypoint {waypoint}"), overlay, waypoint, x, y)


def _busiest(track: Track, places: Floats) -> tuple[float, NDArray[np.bool_]]:
    """The place with the most of these near it, and which those are."""
    some = places[:: len(places) // 300 + 1]
    near = np.abs(track.metres_between(some[:, None], some)) <= SPOT_METRES
    spot = some[near.sum(axis=1).argmax()]
    gaps = track.metres_between(spot, places)
    is_near = np.abs(gaps) <= SPOT_METRES
    return float((spot + np.median(gaps[is_near])) % track.length), is_near


def _exits(log: Log) -> Iterator[Finding]:
    track, exits = log.track, log.steps[log.steps["is_exit"]]
    total = len(exits)
    for rank in range(3):
        if exits.empty:
            return
        place, is_near = _busiest(track, exits["place"].to_numpy())
        here, exits = exits[is_near], exits[~is_near]
        if rank and len(here) < max(NOTABLE_SHARE * total, FEWEST_EVENTS):
            return
        if (here["episode_status"] == Status.CRASHED).mean() > 0.5:
            text = "It crashes near @"
        else:
            text = "It leaves the road near @" + ("" if log.is_guess else _manner(log, here, place))
        text += f" ({len(here):,} of the latest {total:,} failures)."
        yield _at(track, place, "exits", text, "exits")


def _manner(log: Log, exits: pd.DataFrame, place: float) -> str:
    """Which side of the road they left by, and how fast beside the ideal line."""
    track, places = log.track, exits["place"].to_numpy()
    centre, ahead = (track.sample(track.centre, places + metres) for metres in (0, 0.1))
    side = np.sign(cross(ahead - centre, exits[["x", "y"]].to_numpy() - centre)).mean()
    before = place + np.linspace(0, 1.5, 7) * (1 if log.is_reversed else -1)
    bend = track.curvature(before).mean()
    text = ""
    if abs(side) > 0.4 and abs(bend) > 0.15:
        text = ", cutting the corner" if side * bend > 0 else ", running wide"
    assert log.ideal
    stations = track.length - before if log.is_reversed else before
    allowed, speed = log.ideal.abreast(log.ideal.speeds, stations).min(), exits["speed"].median()
    if speed > allowed:
        text += f" at {speed:.1f} m/s, where the car can hold {allowed:.1f}"
    return text


def _harm_paid_well(log: Log) -> Iterator[Finding]:
    steps = log.steps
    rewards, serial = steps["reward"].to_numpy(), steps["serial"].to_numpy()
    is_paid, exits = steps["is_paid"].to_numpy(), np.flatnonzero(steps["is_exit"])
    approaches = (exits[:, None] - np.arange(APPROACH_STEPS)).clip(0)
    is_own = (serial[approaches] == serial[exits, None]) & is_paid[approaches]
    is_safe = is_paid & steps["all_wheels_on_track"].to_numpy()
    is_safe[approaches[is_own]] = False
    if not is_safe.any():
        return
    # The median may be no more than the reward's floor, and the mean is dragged down by fines.
    usual = max(np.median(rewards[is_safe]), rewards[is_safe].mean())
    leaving = (rewards[approaches] * is_own).sum(axis=1) / is_own.sum(axis=1).clip(1)
    gained = np.diff(steps["progress"], prepend=0) / 100 * log.track.length
    backing = np.flatnonzero((gained < -0.02) & (gained > -0.5) & is_paid & np.roll(is_paid, 1))
    for rows, paid, what in (
        (exits, leaving, f"exits, whose last {APPROACH_STEPS} steps earned"),
        (backing, rewards[backing], "steps backwards, which earned"),
    ):
        is_well = paid >= usual - 1e-6 * abs(usual)
        if is_well.sum() >= max(NOTABLE_SHARE * len(rows), 2 * FEWEST_EVENTS):
            text = (
                f"Harm is paid well: {is_well.sum():,} of {len(rows):,} {what} "
                f"{paid[is_well].mean():.3g} each against {usual:.3g} for a safe step. "
                "Most are near @."
            )
            place = _busiest(log.track, steps["place"].to_numpy()[rows[is_well]])[0]
            yield _at(log.track, place, "harm paid well", text, "reward")


def _lost_time(log: Log) -> Iterator[Finding]:
    sectors = by_sector(log)
    losing = sectors[sectors["is_flying"] & (sectors["lost_s"] > NOTABLE_LOSS * sectors["ideal_s"])]
    for sector in losing.sort_values("lost_s", ascending=False).head(2).itertuples():
        text = (
            f"Lately it loses {sector.lost_s:.2f} s in sector {sector.Index}, from waypoint "
            f"{sector.from_waypoint} to {sector.to_waypoint}: {sector.median_s:.2f} s against the "
            f"ideal line's {sector.ideal_s:.2f}."
        )
        yield _at(log.track, sector.place, "time lost", text, "speed")


def _unused_actions(log: Log) -> Iterator[Finding]:
    actions = by_action(log)
    unused = actions.index[actions["share"] < UNUSED / len(actions)]
    is_enough = len(log.steps) * UNUSED / len(actions) >= 2
    if not (isinstance(log.space, Discrete) and len(unused) and is_enough):
        return
    named = ", ".join(str(log.space.landmarks[index]) for index in unused[:5])
    more = f" and {len(unused) - 5} more" * (len(unused) > 5)
    text = f"It hardly uses {len(unused)} of its {len(actions)} actions: {named}{more}."
    places = log.steps["place"][log.steps["action"].isin(unused) & log.steps["is_paid"]].to_numpy()
    if len(places):
        text += " The few times are mostly near @."
        yield _at(log.track, _busiest(log.track, places)[0], "unused actions", text, "steering")
    else:
        yield Finding("unused actions", text, "steering")


def _reward_rises_as_progress_falls(log: Log) -> Iterator[Finding]:
    iterations = by_iteration(log)[["progress", "reward"]]
    if len(iterations) < 3:
        return
    span = len(iterations) // 4 or 1
    means = iterations.rolling(span).mean().dropna()
    last, earlier = means.iloc[-1], means.iloc[:-span]
    rose = earlier[last["reward"] - earlier["reward"] > 0.05 * earlier["reward"].abs()]
    # Few episodes differ this much by chance.
    sampled = len(log.episodes) * span / len(iterations)
    noise = 3 * log.lately.episodes["progress"].std() * (2 / sampled) ** 0.5
    peak = rose["progress"].max()
    if not peak - last["progress"] > max(noise, 0.1 * peak, 5):
        return
    then = rose["progress"].idxmax()
    text = (
        f"Reward rose while progress fell: since iteration {then}, from "
        f"{rose['reward'][then]:.3g} to {last['reward']:.3g} an episode, but from {peak:.0f}% of a "
        f"lap to {last['progress']:.0f}%. The reward pays for something harmful. Most is now "
        "earned near @."
    )
    earned = log.lately.steps.groupby("waypoint")["reward"].sum()
    place = float(log.track.stations[earned.idxmax()])
    yield _at(log.track, place, "reward against progress", text, "reward")


def _standing(log: Log) -> Iterator[Finding]:
    if log.standing and log.standing.steps:
        yield Finding("standing", str(log.standing), "visits")
