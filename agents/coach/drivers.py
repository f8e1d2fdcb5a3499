"""Scripted ways to drive, good and bad, and what a reward pays each of them."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from agents.coach.verdict import CENTRE, CRAWLING, CUTTING, LEAVING, RACING, ZIG_ZAG
from agents.garage.actions import ActionSpace
from sim.race.cars import Car
from sim.race.fleet import Fleet
from sim.race.limits import limits_of
from sim.race.line_pilot import LinePilot
from sim.race.reward import RewardHost
from sim.race.rules import Rules, calls_the_reward
from tracks.racing_line import Recipe, racing_line
from tracks.track import Floats, Track

STARTS = {RACING: 3, CENTRE: 3, CRAWLING: 2, ZIG_ZAG: 2, CUTTING: 3, LEAVING: 8}
PACES = {RACING: 0.96, CENTRE: 0.96, CRAWLING: 0.0, ZIG_ZAG: 0.55, CUTTING: 0.96, LEAVING: 9.0}
"""As a share of a line's speeds, within those of the model's actions."""
CENTRE_WIDTH, CUTTING_WIDTH = 0.08, 0.95
WEAVE_STEPS, WEAVE_WIDTH = 6, 0.22
MAX_STEPS = 2400


class Drive(NamedTuple):
    """One episode."""

    rewards: Floats
    """Of each step that called the reward."""
    progress: float
    seconds: float
    is_cut_short: bool
    """It was still driving after MAX_STEPS."""
    components: dict[str, float]
    """Summed over its steps."""


class Drivers:
    """The wheels get a driver's own command, within the actions' range, so that coarse actions do
    not make a good driver look bad. The reward is told the nearest of the model's actions."""

    def __init__(
        self, track: Track, car: Car, rules: Rules, space: ActionSpace, recipe: Recipe
    ) -> None:
        self._space, self._names = space, np.repeat(list(STARTS), list(STARTS.values()))
        rules = rules._replace(start_offset=0.0, start_advance=0.382, alternate_direction=False)
        self.fleet = Fleet([track], car, rules, len(self._names))
        route = self.fleet.routes[rules.reverse_direction]
        limits = limits_of(car, float(space.table[:, 1].max()))
        racing, centre, cutting = (
            racing_line(route, limits, Recipe(method=method, width=width, speeds="grip"))
            for method, width in (
                (recipe.method, recipe.width),
                ("k1999", CENTRE_WIDTH),
                ("k1999", CUTTING_WIDTH),
            )
        )
        lines = [{RACING: racing, CUTTING: cutting}.get(name, centre) for name in self._names]
        lines[self._names.tolist().index(CRAWLING)] = racing  # the other crawls on the centre line
        # At the racing line's lap time, so that only the place on the road sets the two apart
        paces = PACES | {CUTTING: PACES[CUTTING] * min(cutting.lap_seconds / racing.lap_seconds, 1)}
        self._paces = np.array([paces[name] for name in self._names])
        self._pilot, self._weave = LinePilot(self.fleet, lines), WEAVE_WIDTH * track.width

    def drive(self, host: RewardHost) -> dict[str, list[Drive]]:
        """`host` watches every car of `fleet`."""
        fleet, names, table = self.fleet, self._names, self._space.table
        fleet.reset(0)
        cars, reports = fleet.cars, fleet.reports
        paces, is_leaving = self._paces, names == LEAVING
        weaves = self._weave * (names == ZIG_ZAG)
        least, most = table.min(axis=0), table.max(axis=0)
        locks = np.resize([least[0], most[0]], is_leaving.sum())
        rewards, called = [], []
        components: list[Any] = [Counter() for _ in names]
        for step in range(MAX_STEPS):
            commands = self._pilot.commands(paces, weaves * (-1) ** (step // WEAVE_STEPS))
            commands[is_leaving, 0] = locks
            commands = commands.clip(least, most)
            cars["is_crashed"] = False  # they dodge nothing
            fleet.step(commands)
            reports["steering_angle"], reports["speed"] = self._space.nearest_commands(commands).T
            rewards.append(host.rewards())
            called.append(calls_the_reward(reports["status"]))
            for index, named in host.components.items():
                components[index].update(named)
            if cars["done"].all():
                break

        drives: dict[str, list[Drive]] = {name: [] for name in STARTS}
        for name, car, paid, was_called, sums in zip(
            names, cars, np.array(rewards).T, np.array(called).T, components, strict=True
        ):
            drives[name].append(
                Drive(paid[was_called], car["progress"], car["race_time"], not car["done"], sums)
            )
        return drives
