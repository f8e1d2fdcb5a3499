"""A race from the names of its entrants, as the command line has them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from agents.garage.cars import load_car
from agents.racing import checkpoints
from agents.racing.plan import BOTS, GENERALISTS, Entrant, RacePlan
from agents.racing.rules import RaceRules
from agents.runs.run import Run
from tracks.errors import InputError
from tracks.library import DEFAULT_TRACK, load_track
from tracks.validation import validated

DEFAULT_CAR = "v5"


def plan_race(
    rivals: Sequence[str],
    own: Sequence[Entrant],
    track: str | None,
    car: str | None,
    given: Mapping[str, object],
    generations: bool = False,
) -> RacePlan:
    """The track, car, direction and objects are by default those of the first run in `rivals`."""
    entrants: list[Entrant] = []
    runs: list[Run] = []
    for text in rivals:
        if ours := BOTS.get(key := text.strip().lower()) or GENERALISTS.get(key):
            entrants.append(ours)
        else:
            run, learner = checkpoints.named_learner(text)
            runs.append(run)
            entrants.append(learner)
    if generations:
        if len(runs) != 1 or len(rivals) != 1:
            raise InputError("--generations takes one run, and no other rival.")
        entrants = [*checkpoints.generations(runs[0])]
    entrants = checkpoints.told_apart([*entrants, *own])

    road = load_track(track) if track else runs[0].tracks[0] if runs else load_track(DEFAULT_TRACK)
    usual = (
        checkpoints.home_race(runs[0], entrants)
        if runs
        else RacePlan(road, *load_car(DEFAULT_CAR), entrants)
    )
    car_name, handling = load_car(car) if car else (usual.car_name, usual.car)
    rules = validated(RaceRules, {"reverse": usual.is_reversed, **given})
    return replace(
        usual, track=road, car_name=car_name, car=handling, laps=rules.laps,
        is_reversed=rules.reverse, collisions=rules.collisions,
    )  # fmt: skip
