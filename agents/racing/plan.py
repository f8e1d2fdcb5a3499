"""Who races, where, and by which rules."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from typing import ClassVar, NamedTuple

from agents.deep.architecture import Architecture, Weights
from agents.garage.actions import ActionSpace
from agents.racing.rules import RECORD_LAPS
from sim.race.cars import Car
from sim.race.rules import Traffic
from tracks.errors import InputError
from tracks.track import Track

MAX_CARS = 8


class Assist(IntFlag):
    STEERING = 1
    BRAKING = 2
    SLOW_TIME = 4

    @property
    def words(self) -> list[str]:
        return [str(assist.name).lower().replace("_", " ") for assist in self]


@dataclass(frozen=True)
class Player:
    KIND: ClassVar = "human"
    name: str


@dataclass(frozen=True)
class Ghost:
    """The player's best opening lap, and then their best flying lap again and again."""

    KIND: ClassVar = "ghost"
    name: str = "Your ghost"


@dataclass(frozen=True)
class Bot:
    """It follows the racing line, at a share of the line's speeds."""

    KIND: ClassVar = "bot"
    name: str
    pace: float


@dataclass(frozen=True, eq=False)
class Learner:
    """One checkpoint of a run."""

    KIND: ClassVar = "model"
    name: str
    run_name: str
    identity: str
    """Of its run, whose checkpoints share a line in the records."""
    weights: Weights
    architecture: Architecture
    space: ActionSpace


@dataclass(frozen=True)
class Generalist:
    """One of our own models, which has never seen the track. Each of our cars has its own."""

    KIND: ClassVar = "generalist"
    name: str
    top_speed: float
    """It is never told to go faster."""


Entrant = Player | Ghost | Bot | Learner | Generalist
GENERALISTS = {
    "rookie": Generalist("Rookie", 1.8),
    "pro": Generalist("Pro", 2.4),
    "ace": Generalist("Ace", 4.0),
}
BOTS = {
    "easy": Bot("Easy bot", 0.55),
    "medium": Bot("Medium bot", 0.72),
    "hard": Bot("Hard bot", 0.9),
}


class Board(NamedTuple):
    """The times that compare with one another."""

    key: str
    track: str
    length: float
    car: str
    is_reversed: bool

    def is_of(self, track: Track) -> bool:
        return self.key.startswith(track.digest)

    def __str__(self) -> str:
        return f"{self.track}{', reversed' * self.is_reversed} · {self.car}"


def board_of(track: Track, car_name: str, car: Car, is_reversed: bool) -> Board:
    """By the road and the handling themselves, since a name can pass to another."""
    handling = hashlib.sha256(repr([*map(float, car)]).encode()).hexdigest()[:8]
    key = f"{track.digest}-{handling}-{is_reversed:d}"
    return Board(key, track.name, track.length, car_name, is_reversed)


@dataclass(frozen=True, eq=False)
class RacePlan:
    track: Track
    car_name: str
    car: Car
    entrants: Sequence[Entrant]
    """From pole position back."""
    laps: int = RECORD_LAPS
    is_reversed: bool = False
    collisions: bool = False
    traffic: Traffic = Traffic()  # noqa: RUF009 - it is immutable
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= len(self.entrants) <= MAX_CARS:
            raise InputError(f"A race takes 1 to {MAX_CARS} cars, not {len(self.entrants)}.")
        if self.player is None and any(isinstance(who, Ghost) for who in self.entrants):
            raise InputError("Your ghost races only beside you. Add yourself, or take it off.")
        if not self.track.closed:
            vars(self)["laps"] = 1

    @cached_property
    def route(self) -> Track:
        return self.track.driven(self.is_reversed)

    @cached_property
    def board(self) -> Board:
        return board_of(self.track, self.car_name, self.car, self.is_reversed)

    @property
    def player(self) -> int | None:
        return next((i for i, who in enumerate(self.entrants) if isinstance(who, Player)), None)

    @property
    def sets_records(self) -> bool:
        """Only on a clear road, where every car starts from the line."""
        return not (self.collisions or self.traffic.objects)
