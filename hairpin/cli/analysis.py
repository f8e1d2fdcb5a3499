"""`hairpin analyze`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from agents.analysis.selection import Selection
from hairpin.cli.options import CarOption, JsonOption, PngOption, given, with_setting_flags
from hairpin.cli.output import follow, progress_bar, report, table, warn
from tracks.validation import validated

if TYPE_CHECKING:
    from agents.analysis.log import Log


@with_setting_flags(Selection)
def analyze(
    source: Annotated[
        str,
        typer.Argument(
            metavar="RUN_OR_LOGS", help="A run; or a DRFC folder, simtrace, raw log or archive."
        ),
    ],
    track: Annotated[str | None, typer.Option(help="Default: found among yours.")] = None,
    car: CarOption = None,
    against: Annotated[
        str | None, typer.Option(metavar="RUN_OR_LOGS", help="Compare it with another.")
    ] = None,
    rescore: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Pay its steps with this model's reward.")
    ] = None,
    png: PngOption = None,
    csv: Annotated[Path | None, typer.Option(help="Write a --table in this new file.")] = None,
    table_name: Annotated[
        Literal["episodes", "steps", "iterations", "waypoints", "actions", "sectors"],
        typer.Option("--table", case_sensitive=False),
    ] = "episodes",
    in_app: Annotated[bool, typer.Option("--app", help="Open it in the app.")] = False,
    as_json: JsonOption = False,
    **filters: object,
) -> None:
    """Say where a car leaves the road, loses time, or is paid for the wrong thing."""
    from agents.analysis.findings import findings_in
    from agents.analysis.sources import open_log, open_other
    from agents.analysis.study import Study
    from agents.analysis.tables import csv_of
    from tracks.library import load_track
    from tracks.storage import require_new, write_new

    selection = validated(Selection, given(filters))
    for file in filter(None, (png, csv)):
        require_new(file)
    with progress_bar() as show:
        show("Reading the steps", None)
        whole = open_log(source, load_track(track) if track else None, car)
        other = open_other(against, whole) if against else None
    logged_reward = float(whole.episodes["reward"][selection.keeps(whole.episodes)].mean())
    if rescore:
        whole = _rescored(whole, rescore)
    study = Study(whole, other, selection)
    logs = study.logs
    if in_app:
        from hairpin.cli.launch import launch

        launch(study=study)
    for note in whole.notes:
        warn(f"Note: {note}")
    if png:
        from agents.analysis.overlays import report_png

        write_new(png, report_png(*logs))
    if csv:
        write_new(csv, csv_of(logs[0], table_name))
    findings = findings_in(logs[0])
    facts = _facts(logs[0]) | {
        "findings": [finding._asdict() for finding in findings],
        "notes": list(whole.notes),
        "logged_mean_reward": logged_reward,
        "against": _facts(logs[1]) if other else None,
    }
    parts = [
        "\n".join(f"{log.name}: {log.summary}" for log in logs),
        f"As logged, an episode earned {logged_reward:.4g}." if rescore else "",
        _sectors(*logs),
        "\n".join(f"- {finding.text}" for finding in findings),
    ]
    report(as_json, facts, "\n\n".join(filter(None, parts)))


def _rescored(log: "Log", model: Path) -> "Log":
    from agents.analysis.rescore import Rescored, start_rescoring
    from agents.garage.loading import load_model

    return log.rescored(*follow(start_rescoring(log, load_model(model)), Rescored))


def _facts(log: "Log") -> dict[str, object]:
    laps = log.lap_times
    return {
        "name": log.name,
        "track": None if log.is_guess else log.track.name,
        "episodes": len(log.episodes),
        "steps": len(log.steps),
        "iterations": log.episodes["iteration"].nunique(),
        "laps": len(laps),
        "best_lap_s": round(float(laps.min()), 3) if len(laps) else None,
        "ideal_lap_s": round(log.ideal.lap_seconds, 3) if log.ideal else None,
        "mean_progress": float(log.episodes["progress"].mean()),
        "mean_reward": float(log.episodes["reward"].mean()),
    }


def _sectors(*logs: "Log") -> str:
    from agents.analysis.tables import by_sector, sector_sheet

    header, *rows = sector_sheet(by_sector(logs[0]), *logs)
    return table(header, rows) if rows else ""
