"""Evaluate a run on one track or many, and sum the results up."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agents.evaluation.trials import Raced
from agents.garage.cars import load_car
from agents.garage.conditions import Conditions
from agents.garage.settings import Settings
from agents.processes.job import Job
from agents.racing.league import league_race
from agents.racing.plan import board_of
from agents.racing.rules import RECORD_LAPS
from agents.runs.run import Run
from sim.race.cars import Car
from sim.race.rules import Rules
from tracks.errors import InputError
from tracks.formats import SUFFIXES, read_track
from tracks.library import load_track
from tracks.track import Track
from tracks.validation import validated


class Stage(NamedTuple):
    track: Track
    conditions: Conditions


@dataclass(frozen=True)
class Tour:
    run: Run
    stages: list[Stage]
    car_name: str
    car: Car
    trials: int
    seed: int
    notes: list[str]

    def start(self) -> Job:
        """The job sends Preparing, then a list of Raced or an InputError. No user's code runs."""
        return Job({}, "agents.evaluation.tour_process:serve", self)

    def summary(self, races: Sequence[Raced]) -> dict[str, Any]:
        """With one stage, its own keys stand at the top too."""
        rows = [self._row(stage, raced) for stage, raced in zip(self.stages, races, strict=True)]
        whole = {
            "track": rows[0]["track"] if len({row["track"] for row in rows}) == 1 else None,
            "car": self.car_name,
            "median_total_s": rows[0]["median_total_s"] if len(rows) == 1 else None,
            "clean_share": statistics.mean(row["clean_share"] for row in rows),
            "trials": [trial for row in rows for trial in row["trials"]],
        }
        return whole | {"tracks": rows}

    def _row(self, stage: Stage, raced: Raced) -> dict[str, Any]:
        track, conditions = stage
        rules = conditions.race_rules(self.trials)
        median = statistics.median(t.total_s if t.finished else float("inf") for t in raced.trials)
        league = league_race(board_of(track, self.car_name, self.car, rules.reverse_direction))
        is_alike = (
            rules.laps == RECORD_LAPS
            and not rules.traffic.objects
            and rules.off_track_penalty == Rules().off_track_penalty
        )
        return {
            "track": track.name,
            "reverse": rules.reverse_direction,
            "median_total_s": median if median < float("inf") else None,
            "clean_share": sum(t.clean_laps for t in raced.trials) / (self.trials * rules.laps),
            "league": league._asdict() | {"standing": league.standing(median)}
            if league and is_alike
            else None,
            "trials": [asdict(trial) for trial in raced.trials],
        }


def plan_tour(
    run: Run,
    places: Sequence[str | Path] = (),
    both_directions: bool = False,
    car: str | None = None,
    trials: int = 5,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
) -> Tour:
    """`places` are tracks, and folders of tracks. With none, it is the run's own."""
    notes: list[str] = []
    tracks = [track for place in places for track in _tracks_at(place, notes)] or run.tracks
    notes += [f"{track.name}: {track.note}" for track in tracks if track.note]
    given = dict(settings or {})
    if "reverse_direction" in given:
        given["eval_reverse_direction"] = given.pop("reverse_direction")
    conditions = validated(Settings, run.record.settings.model_dump() | given)
    turned = [
        conditions.model_copy(update={"eval_reverse_direction": way}) for way in (False, True)
    ]
    stages = [
        Stage(track, each)
        for track in tracks
        for each in (turned if both_directions else [conditions])
    ]
    handling = load_car(car) if car else (run.record.car, run.record.handling)
    return Tour(run, stages, *handling, trials, seed, notes)


def _tracks_at(place: str | Path, notes: list[str]) -> list[Track]:
    folder = Path(place).expanduser()
    files = sorted(
        f for f in folder.glob("*") if f.suffix.lower() in SUFFIXES and not f.name.startswith(".")
    )
    if not files:
        try:
            return [load_track(place)]  # a folder may share a track's name
        except InputError:
            if folder.is_dir():
                raise InputError(f"{folder} holds no .npy or .csv track.") from None
            raise
    tracks = []
    for file in files:
        try:
            tracks.append(read_track(file))
        except InputError as error:
            notes.append(f"Skipped {error}")
    if not tracks:
        raise InputError(f"{folder} holds no track that can be read. {notes[-1]}")
    return tracks
