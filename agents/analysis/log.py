"""A log: episodes on one track, as a table of steps and a table of episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.analysis.selection import Selection
from agents.deep.architecture import action_gaps
from agents.garage.actions import Action, ActionSpace, Continuous, Discrete, Ranges
from agents.returns import returns_of
from agents.runs.convergence import Standing
from sim.race.cars import Car
from sim.race.rules import STEPS_PER_SECOND, Status, calls_the_reward
from tracks.errors import InputError
from tracks.racing_line import RacingLine, Recipe, racing_line
from tracks.track import Floats, Track

MOST_LISTED_ACTIONS = 100
"""A log with more different commands, and no model_metadata.json, has continuous actions."""
FEWEST_LATELY = 20
_IDEAL = Recipe(method="k1999", width=1, speeds="grip")


@dataclass(frozen=True)
class Log:
    """Both tables are in the order of driving.

    Attributes:
        steps: `serial` numbers the episodes, and is the index of `episodes`. `station` is along
            the route as driven, and runs on through the start line; `place` is the same spot as a
            station of the track's file. `steer` and `throttle` are commands, and `speed` is what
            the car did. `clock` counts the episode's seconds.
        is_guess: The track was not at hand, and is drawn from where the car drove.
    """

    name: str
    track: Track
    steps: pd.DataFrame
    episodes: pd.DataFrame
    space: ActionSpace
    gamma: float
    car: tuple[str, Car]
    is_guess: bool = False
    has_objects: bool = False
    standing: Standing | None = None
    notes: Sequence[str] = ()
    components: Sequence[str] = ()
    """Those of a re-scoring. Each is a column of `steps`, after the word "component"."""
    _ideals: dict[bool, RacingLine] = field(default_factory=dict)

    def select(self, selection: Selection) -> "Log":
        """Raises InputError if nothing is left."""
        kept = selection.keeps(self.episodes)
        if not kept.any():
            raise InputError(
                f"None of the {len(kept):,} episodes of {self.name} passes the filter."
            )
        return self._only(kept)

    @cached_property
    def lately(self) -> "Log":
        """The iterations that hold the last third of its episodes."""
        iterations = self.episodes["iteration"].to_numpy()
        count = min(max(len(iterations) // 3, FEWEST_LATELY), len(iterations))
        return self._only(iterations >= np.sort(iterations)[-count])

    @cached_property
    def is_reversed(self) -> bool:
        """Whether most of it is driven against the track's file."""
        return bool(self.steps["is_reversed"].mean() > 0.5)

    @property
    def ideal(self) -> RacingLine | None:
        """The full-width line that way round, at the car's grip and the model's top speed."""
        from sim.race.limits import limits_of  # numba is slow to import

        if not (self.is_guess or self.is_reversed in self._ideals):
            limits = limits_of(self.car[1], float(self.space.table[:, 1].max()))
            route = self.track.driven(self.is_reversed)
            self._ideals[self.is_reversed] = racing_line(route, limits, _IDEAL)
        return self._ideals.get(self.is_reversed)

    @cached_property
    def is_under_way(self) -> NDArray[np.bool_]:
        """The steps whose speed is not just that of a start from rest, if there are any."""
        is_later = np.asarray(self.steps["steps"] > STEPS_PER_SECOND)
        return is_later if is_later.any() else ~is_later

    @property
    def lap_times(self) -> Floats:
        return np.asarray(self.episodes["seconds"][self.episodes["outcome"] == "lap complete"])

    @property
    def summary(self) -> str:
        episodes, laps = self.episodes, self.lap_times
        best = f", best {laps.min():.2f} s" if len(laps) else ""
        return (
            f"{len(episodes):,} episodes · {len(laps):,} lap{'s' * (len(laps) != 1)}{best} · "
            f"progress {episodes['progress'].mean():.0f}% · "
            f"reward {episodes['reward'].mean():.4g} · {len(self.steps):,} steps"
        )

    def rescored(self, rewards: Floats, components: Mapping[str, Floats]) -> "Log":
        named = {f"component {name}": values for name, values in components.items()}
        steps = self.steps.assign(reward=rewards, **named)
        return replace(
            self,
            name=f"{self.name}, re-scored",
            steps=steps.assign(future_reward=_future_rewards(steps, self.gamma)),
            episodes=self.episodes.assign(reward=steps.groupby("serial")["reward"].sum()),
            components=list(components),
        )

    def _only(self, kept: NDArray[np.bool_]) -> "Log":
        if kept.all():
            return self
        steps = self.steps[kept.repeat(self.episodes["steps"])]
        return replace(self, steps=steps, episodes=self.episodes[kept])


def tabulate(
    steps: pd.DataFrame, track: Track, space: ActionSpace, gamma: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Add what follows from the steps as they were logged, and sum up their episodes."""
    serial, status = steps["serial"].to_numpy(), steps["episode_status"].to_numpy()
    firsts = np.flatnonzero(np.diff(serial, prepend=-1))
    counts = np.diff(firsts, append=len(steps))
    # A rolling lap begins where the last ended, so its first step counts too.
    follows = np.diff(steps["steps"], prepend=np.inf) == 1
    seconds = np.where(follows, np.diff(steps["tstamp"], prepend=0), 0).clip(0)
    elapsed = seconds.cumsum()
    moved = np.where(follows, np.hypot(*(np.diff(steps[axis], prepend=0) for axis in "xy")), 0)
    is_exit = (status == Status.OFF_TRACK) | (status == Status.CRASHED)
    moved[1:][is_exit[:-1]] = 0  # it was carried back

    def with_neighbours(values: Floats) -> Floats:
        """One stamp is too jittery to divide by."""
        return np.asarray(values + (np.roll(values, 1) + np.roll(values, -1)) * follows)

    station = steps["station"].to_numpy()
    within = station % track.length if track.closed else station.clip(0, track.length)
    place = np.where(steps["is_reversed"], track.length - within, within)
    steps = steps.assign(
        clock=elapsed - (elapsed - seconds)[firsts].repeat(counts),
        speed=with_neighbours(moved) / with_neighbours(seconds).clip(0.02),
        place=place,
        waypoint=np.searchsorted((track.stations[1:] + track.stations[:-1]) / 2, place),
        is_exit=is_exit & ~(np.roll(is_exit, 1) & follows),
        is_paid=calls_the_reward(status),
        action=_nearest_actions(steps, space),
        future_reward=_future_rewards(steps, gamma),
    )
    first, last = steps.iloc[firsts], steps.iloc[firsts + counts - 1]
    outcomes = np.array([status.name.lower().replace("_", " ") for status in Status])
    episodes = first.set_index("serial")[["phase", "worker", "iteration", "episode", "is_reversed"]]
    return steps, episodes.assign(
        start_waypoint=first["waypoint"].to_numpy(),
        end_waypoint=last["waypoint"].to_numpy(),
        steps=counts,
        seconds=last["clock"].to_numpy(),
        progress=last["progress"].to_numpy(),
        reward=np.add.reduceat(steps["reward"].to_numpy(), firsts),
        outcome=outcomes[last["episode_status"].to_numpy(int)],
    )


def space_seen_in(steps: pd.DataFrame) -> ActionSpace:
    """For a log that came without its model_metadata.json."""
    is_driven = steps["episode_status"] != Status.PREPARE
    commands = _distinct_commands(steps[["steer", "throttle"]][is_driven], 2)[1]
    commands = commands if len(commands) else np.zeros((1, 2))
    few = len(commands) <= MOST_LISTED_ACTIONS
    rows = sorted(commands.tolist()) if few else [commands.min(axis=0), commands.max(axis=0)]
    actions = [Action.model_construct(steering_angle=angle, speed=speed) for angle, speed in rows]
    return Discrete(actions) if few else Continuous(Ranges.spanning(actions))


def _distinct_commands(steps: pd.DataFrame, decimals: int) -> tuple[NDArray[np.intp], Floats]:
    steering, speed = steps["steer"].to_numpy(), steps["throttle"].to_numpy()
    codes, distinct = pd.factorize(steering.round(decimals) + 1j * speed.round(decimals + 1))
    return codes, np.column_stack([distinct.real, distinct.imag])


def _nearest_actions(steps: pd.DataFrame, space: ActionSpace) -> NDArray[np.intp]:
    codes, distinct = _distinct_commands(steps, 2 if isinstance(space, Discrete) else 0)
    return np.asarray(action_gaps(distinct, space.table).argmin(axis=1)[codes])


def _future_rewards(steps: pd.DataFrame, gamma: float) -> Floats:
    ends = np.diff(steps["serial"], append=-1) != 0
    return returns_of(steps["reward"].to_numpy(), gamma, ends)
