"""The table at the end of a race."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agents.racing.league import league_race
from agents.racing.plan import Assist, RacePlan
from agents.racing.rules import RECORD_LAPS
from sim.race.recording import Recording
from sim.race.rules import Status

RESULT_COLUMNS = ("", "Driver", "Total", "Gap", "Lap", "Resets", "Assists")


@dataclass(frozen=True)
class Result:
    place: int
    name: str
    kind: str
    grid: int
    """Its index among the entrants."""
    finished: bool
    total_s: float | None
    lap_s: list[float]
    progress: float
    """In percent of the whole race."""
    off_track: int
    crashes: int
    resets: int
    assists: list[str]


def results_of(plan: RacePlan, recording: Recording) -> list[Result]:
    results = []
    for place, (car, _) in enumerate(recording.standings(recording.end), start=1):
        moments, total, entrant = recording.raced(car), recording.total(car), plan.entrants[car]
        progress = 100 * moments["reached"][-1] / (plan.laps * plan.track.length)
        results.append(
            Result(
                place=place,
                name=entrant.name,
                kind=entrant.KIND,
                grid=car,
                finished=total is not None,
                total_s=total and round(total, 3),
                lap_s=[round(seconds, 3) for seconds in recording.lap_seconds[car]],
                progress=round(float(progress.clip(0, 100)), 1),
                off_track=recording.mishaps(car, Status.OFF_TRACK),
                crashes=recording.mishaps(car, Status.CRASHED),
                resets=int(moments["resets"][-1]),
                assists=Assist(int(np.bitwise_or.reduce(moments["assists"]))).words,
            )
        )
    return results


def own_result(plan: RacePlan, results: Sequence[Result]) -> Result:
    """The player's, or else the winner's."""
    return next((result for result in results if result.grid == plan.player), results[0])


def league_lines(plan: RacePlan, results: Sequence[Result]) -> list[str]:
    """If the league has raced there, and this race was by its rules."""
    race, own = league_race(plan.board), own_result(plan, results)
    is_alike = plan.sets_records and plan.laps == RECORD_LAPS
    return race.lines(plan.board, (own.name, own.total_s)) if race and is_alike else []


def result_rows(results: Sequence[Result]) -> list[tuple[str, ...]]:
    """As RESULT_COLUMNS."""
    winner = results[0].total_s or 0.0
    return [
        (
            str(result.place),
            result.name,
            f"{result.total_s:.2f}"
            if result.total_s
            else f"out at {min(result.progress, 99):.0f}%",
            f"+{result.total_s - winner:.2f}" if result.total_s and result.place > 1 else "",
            f"{min(result.lap_s):.2f}" if result.lap_s else "–",
            str(result.resets),
            ", ".join(result.assists),
        )
        for result in results
    ]
