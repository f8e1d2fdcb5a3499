"""`hairpin eval`."""

from typing import Annotated, Any

import typer

from agents.garage.conditions import EVALUATION_SETTINGS
from agents.garage.settings import Settings
from hairpin.cli.options import CarOption, JsonOption, given, with_setting_flags
from hairpin.cli.output import follow, report, table, warn


@with_setting_flags(Settings, *EVALUATION_SETTINGS)
def evaluate(
    run: Annotated[str, typer.Argument(help="A run's folder or name.")],
    track: Annotated[
        list[str] | None, typer.Option(help="A name, a file or a folder of files. Repeat it.")
    ] = None,
    both_directions: Annotated[
        bool, typer.Option("--both-directions", help="Race each track both ways.")
    ] = False,
    trials: Annotated[int, typer.Option(min=1, max=1000, help="Each starts elsewhere.")] = 5,
    car: CarOption = None,
    seed: Annotated[int, typer.Option(min=0, help="For the steps' jitter, and objects.")] = 0,
    as_json: JsonOption = False,
    **settings: object,
) -> None:
    """Race a run's policy against the clock, with resets and penalties."""
    from agents.evaluation.tour import plan_tour
    from agents.runs.run import open_run

    tour = plan_tour(
        open_run(run), track or (), both_directions, car, trials, seed, given(settings)
    )
    for note in tour.notes:
        warn(f"Note: {note}")
    summary = tour.summary(follow(tour.start(), list))
    rows, checkpoint = summary["tracks"], tour.stages[0].conditions.checkpoint
    lines = [
        f"{summary['track'] or f'{len(rows)} races'}, car {tour.car_name}, {checkpoint} checkpoint",
        _by_trial(rows[0]) if len(rows) == 1 else _by_track(rows),
        f"{summary['clean_share']:.1%} of laps were clean.",
    ]
    report(as_json, summary, "\n".join(lines))


def _by_trial(row: dict[str, Any]) -> str:
    cells = [
        (
            f"{trial['start']:.0%}",
            f"{trial['total_s']:.2f}" if trial["finished"] else "did not finish",
            str(trial["off_track"]),
            str(trial["crashes"]),
            "  ".join(f"{lap:.2f}" for lap in trial["lap_s"]),
        )
        for trial in row["trials"]
    ]
    median = row["median_total_s"]
    verdict = f"Median total: {median:.2f} s." if median else "Too few finished for a median."
    return f"{table(('Start', 'Total s', 'Off track', 'Crashes', 'Laps s'), cells)}\n{verdict}"


def _by_track(rows: list[dict[str, Any]]) -> str:
    from agents.racing.league import CAVEAT

    cells = [
        (
            row["track"] + ", reversed" * row["reverse"],
            f"{row['median_total_s']:.2f}" if row["median_total_s"] else "did not finish",
            f"{row['clean_share']:.0%}",
            f"{league['standing']} ({league['car']})" if (league := row["league"]) else "",
        )
        for row in rows
    ]
    has_league = any(row["league"] for row in rows)
    text = table(("Track", "Median total s", "Clean", "League" * has_league), cells)
    return text + f"\n{CAVEAT}" * has_league
