"""Propose actions for a track, and find the corners that an action space cannot take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.deep.architecture import action_gaps
from agents.garage.actions import MAX_PROPOSED, MIN_ACTIONS, Action
from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.limits import SLOWEST_COMMAND, TOP_COMMAND, circles, limits_of
from sim.race.line_pilot import LinePilot
from sim.race.rules import STEPS_PER_SECOND, Rules
from tracks.corners import Corner, corners_of
from tracks.errors import InputError
from tracks.racing_line import RacingLine, Recipe, racing_line
from tracks.track import Floats, Track

AWS_MAX_STEERING = 30
RUN_UP, RUN_OUT = 5.0, 3.0
"""Metres before and after a corner's tightest point."""
TRIED_CORNERS, TRIES = 4, 6
SEARCHED_CORNERS, SEARCH_CARS = 10, 1000


class Design(NamedTuple):
    actions: list[Action]
    """The most needed first."""
    corner_speed: float
    """The fastest command that takes the hardest corner every time."""
    corner_waypoint: int | None

    def first(self, count: int) -> list[Action]:
        """In order of steering and speed."""
        return sorted(
            self.actions[:count], key=lambda action: (action.steering_angle, action.speed)
        )

    def __str__(self) -> str:
        if self.corner_waypoint is None:
            return "The line has no corner."
        return (
            f"The hardest corner, at waypoint {self.corner_waypoint}, can be taken reliably at "
            f"{self.corner_speed:g} m/s."
        )


def design_actions(
    track: Track,
    car: Car,
    count: int,
    recipe: Recipe | None = None,
    directions: Sequence[bool] = (False,),
) -> Design:
    if not MIN_ACTIONS <= count <= MAX_PROPOSED:
        raise InputError(f"Ask for {MIN_ACTIONS} to {MAX_PROPOSED} actions, not {count}.")
    top = min(TOP_COMMAND, car.max_speed)
    lines = {way: racing_line(track.driven(way), limits_of(car), recipe) for way in directions}
    tried = [
        (reliable_speed(line, car, corner, top), track.waypoint_at(corner.station, way))
        for way, line in lines.items()
        for corner in corners_of(line)[:TRIED_CORNERS]
    ]
    corner_speed, waypoint = min(tried, default=(top, None))
    needed = np.vstack([_commands_along(line, car) for line in lines.values()])
    slowest = round(float(min(corner_speed, np.quantile(needed[:, 1], 0.02), top / 2)), 1)
    chosen = _choose(needed, count, min(AWS_MAX_STEERING, car.max_steering), slowest, top)
    actions = [Action(steering_angle=angle, speed=speed) for angle, speed in chosen]
    return Design(actions, corner_speed, waypoint)


def reliable_speed(line: RacingLine, car: Car, corner: Corner, top: float) -> float:
    """The fastest steady command at which every try keeps all four wheels on the road."""
    speeds = np.arange(10 * SLOWEST_COMMAND, 10 * top + 0.5) / 10
    fleet, end = _before(corner, line.track, car, len(speeds) * TRIES)
    pilot, cars = LinePilot(fleet, [line] * len(fleet)), fleet.cars
    is_clean = np.ones(len(fleet), bool)
    while not cars["done"].all():
        commands = pilot.commands()
        commands[:, 1] = speeds.repeat(TRIES)
        fleet.step(commands)
        is_near = cars["station"] > end - RUN_OUT - RUN_UP / 2
        is_clean &= ~cars["is_offtrack"] & (cars["all_wheels_on_track"] | ~is_near)
        cars["done"] |= (cars["station"] > end) | ~is_clean
    is_reliable = is_clean.reshape(-1, TRIES).all(axis=1)
    return float(speeds[max(np.r_[is_reliable, False].argmin() - 1, 0)])


def impossible_corners(
    track: Track, car: Car, table: Floats, directions: Sequence[bool] = (False,)
) -> list[str]:
    """A sentence for each corner that these rows of steering and speed seem unable to take."""
    return [text for way in directions for text in _impossible(track, way, car, table)]


def _impossible(track: Track, is_reversed: bool, car: Car, table: Floats) -> list[str]:
    route = track.driven(is_reversed)
    held = circles(car, table).curvatures
    reach = {1: max(held.max(), 0), -1: max(-held.min(), 0)}
    widest = racing_line(route, limits_of(car), Recipe.model_validate({"width": 1}))
    doubtful = [c for c in corners_of(widest) if abs(c.curvature) > reach[np.sign(c.curvature)]]
    sentences: dict[int, str] = {}
    for corner in doubtful[:SEARCHED_CORNERS]:
        if (station := _search(route, car, table, held, corner, may_run_wide=False)) is None:
            continue
        is_tight = _search(route, car, table, held, corner, may_run_wide=True) is None
        blamed = min(doubtful, key=lambda c: abs(route.metres_between(c.station, station)))
        most, side = reach[np.sign(blamed.curvature)], "left" if blamed.curvature > 0 else "right"
        best = (
            f"their tightest turn's is {1 / most:.1f} m" if most > 0.05 else "none turns that way"
        )
        waypoint = track.waypoint_at(blamed.station, is_reversed)
        sentences[waypoint] = (
            f"These actions {'can barely' if is_tight else 'cannot'} take the {side} corner at "
            f"waypoint {waypoint}: its radius is {1 / abs(blamed.curvature):.1f} m, and {best}. "
            f"Add a slower or sharper {side} turn."
        )
    return list(sentences.values())


def _search(
    track: Track, car: Car, table: Floats, held: Floats, corner: Corner, may_run_wide: bool
) -> float | None:
    """Drive at random, replacing each car that leaves the road by a copy of one that has not.

    Returns the station at which the last were lost, or None if one got through.
    """
    fleet, end = _before(corner, track, car, SEARCH_CARS)
    cars, rng = fleet.cars, np.random.default_rng(0)
    odds = 1 / table[:, 1].clip(0.5) ** 2
    odds[[held.argmin(), held.argmax()]] += odds.sum() / 2
    odds /= odds.sum()
    choices = rng.choice(len(table), len(fleet), p=odds)
    for _ in range(int((RUN_UP + RUN_OUT) / car.min_speed * STEPS_PER_SECOND)):
        changing = rng.random(len(fleet)) < 0.25
        choices[changing] = rng.choice(len(table), changing.sum(), p=odds)
        fleet.step(table[choices])
        if ((cars["station"] > end) | (cars["laps"] > 0)).any():
            break
        is_lost = cars["is_offtrack"] | cars["done"]
        if not may_run_wide:
            is_lost |= cars["distance_from_center"] > cars["track_width"] / 2
        if is_lost.all():
            return float(np.median(cars["station"]))
        copied = rng.choice(np.flatnonzero(~is_lost), is_lost.sum())
        cars[is_lost], choices[is_lost] = cars[copied], choices[copied]
    return None


def _before(corner: Corner, track: Track, car: Car, size: int) -> tuple[Fleet, float]:
    """Cars on the way to a corner, and the station at which they are through it."""
    start = (corner.station - RUN_UP) % track.length if track.closed else 0.0
    rules = Rules(start_offset=start / track.length, start_advance=0.0)
    apex = start + RUN_UP if track.closed else corner.station
    return Fleet([track], car, rules, size), apex + RUN_OUT


def _commands_along(line: RacingLine, car: Car) -> Floats:
    """What a driver is seen to need, all round the lap."""
    size = max(8, int(line.length / 10))
    fleet = Fleet([line.track], car, Rules(start_advance=1 / size), size)
    pilot, given = LinePilot(fleet, [line] * size), []
    for _ in range(300 if line.track.closed else int(2 * line.lap_seconds * STEPS_PER_SECOND)):
        commands = pilot.commands()
        given.append(commands[~fleet.cars["done"]])
        fleet.step(commands)
    return np.vstack(given)


def _choose(
    needed: Floats, count: int, lock: float, slowest: float, top: float
) -> list[tuple[float, float]]:
    """The extremes, then one at a time whichever action brings the rest nearest to `needed`."""
    angles, tenths = np.arange(-int(lock), int(lock) + 1), np.arange(10 * slowest, 10 * top + 0.5)
    grid = np.stack(np.meshgrid(angles, tenths.round() / 10), axis=-1).reshape(-1, 2)
    gaps = action_gaps(grid, grid).astype(np.float32) ** 2

    def nearest(commands: Floats) -> list[int]:
        columns = (commands[:, 0] - angles[0]).round().clip(0, len(angles) - 1)
        rows = (10 * commands[:, 1] - tenths[0]).round().clip(0, len(tenths) - 1)
        return list((rows * len(angles) + columns).astype(int))

    weights = np.bincount(nearest(needed), minlength=len(grid)) / len(needed)
    weights += 0.2 / len(grid)  # a car that is off its line needs the rest too
    chosen = nearest(np.array([[-lock, slowest], [lock, slowest], [0, top]]))[:count]
    while len(chosen) < count:
        chosen.append(int((np.minimum(gaps, gaps[chosen].min(axis=0)) @ weights).argmin()))
    return [(angle, speed) for angle, speed in grid[chosen].tolist()]
