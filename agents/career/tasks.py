"""The three kinds of challenge: what the player may change, and how an attempt is scored.

A player's `work` is plain data: a reward's text, a list of actions, or a form's values.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from pydantic import BaseModel

from agents.garage.actions import Action
from agents.garage.model import Model, new_model
from agents.racing.checkpoints import load_learner
from agents.racing.messages import Finished
from agents.racing.plan import Bot, Entrant, Player, RacePlan
from agents.runs.new_run import create_run
from agents.runs.run import Run
from sim.race.cars import CARS
from tracks.errors import InputError
from tracks.library import load_track
from tracks.track import Track
from tracks.validation import validated

CAR = "v5"
STEADY_LR = 0.0008
"""At the usual rate, a short run's last weights owe too much to luck."""
Scorer = Callable[[Finished], float | None]
"""Of the last car on the grid. None earns nothing."""


class Medal(IntEnum):
    NONE = 0
    BRONZE = 1
    SILVER = 2
    GOLD = 3


@dataclass(frozen=True)
class Driving:
    track: Track
    laps: int
    score: Scorer
    rivals: Sequence[Bot] = ()

    def plan(self, name: str) -> RacePlan:
        entrants: list[Entrant] = [*self.rivals, Player(name)]
        return RacePlan(
            self.track,
            CAR,
            CARS[CAR],
            entrants,
            self.laps,
            collisions=bool(self.rivals),
        )


@dataclass(frozen=True)
class GridWorld:
    """The work is a reward's text, or the values of `form`."""

    world: str
    steps: int
    start: str | Mapping[str, Any]
    measure: str
    """One of `grid_attempts.MEASURES`."""
    form: type[BaseModel] | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Training:
    """The work is a reward's text, a list of actions, or the values of `form`."""

    track: Track
    steps: int
    start: str | list[dict[str, float]] | Mapping[str, Any]
    score: Scorer
    form: type[BaseModel] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    most_actions: int = 5
    laps: int = 3
    rivals: Sequence[Bot] = ()

    def model(self, work: Any) -> Model:
        model = new_model().with_settings({"lr": STEADY_LR, **self.settings})
        if isinstance(self.start, str):
            return model.with_reward(work)
        if isinstance(self.start, list):
            if not isinstance(work, list) or len(work) > self.most_actions:
                raise InputError(f"This challenge allows a list of {self.most_actions} actions.")
            return model.with_metadata(action_space=[validated(Action, action) for action in work])
        assert self.form
        both_ways = validated(self.form, work).model_dump()["both_directions"]
        return model.with_settings({"alternate_driving_direction": both_ways})

    def start_run(self, name: str, work: Any, seed: int = 0) -> Run:
        tracks = [self.track]
        if self.form:
            chosen = validated(self.form, work).model_dump(exclude={"both_directions"})
            tracks = [*map(load_track, dict.fromkeys(chosen.values()))]
        model = replace(self.model(work), name=name)
        return create_run(model, tracks, seed=seed)

    def exam(self, run: Run) -> RacePlan:
        """For its last weights. The best are chosen by lap time, which would hide a bad reward."""
        entrants: list[Entrant] = [
            *self.rivals,
            replace(load_learner(run, "last"), name="Your car"),
        ]
        traffic = run.record.settings.traffic()
        return RacePlan(self.track, CAR, CARS[CAR], entrants, self.laps, traffic=traffic)


@dataclass(frozen=True)
class Challenge:
    key: str
    title: str
    brief: str
    hint: str
    moral: str
    """Shown once it is won."""
    task: Driving | GridWorld | Training
    unit: str
    """A format for its score."""
    targets: tuple[float, float, float]
    """For bronze, silver and gold."""

    @property
    def sign(self) -> int:
        """1 if a higher score is better."""
        return 1 if self.targets[-1] > self.targets[0] else -1

    def medal(self, score: float | None) -> Medal:
        """As the score is shown, so that one which reads the same as a target has met it."""
        if score is None:
            return Medal.NONE
        return Medal(sum(self.sign * (round(score, 1) - target) >= 0 for target in self.targets))

    def shown(self, score: float | None) -> str:
        return (
            "it did not finish in time"
            if score is None
            else self.unit.format(f"{round(score, 1):g}")
        )
