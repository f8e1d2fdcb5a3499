"""`hairpin calibrate` and `hairpin export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.options import CarOption, JsonOption
from hairpin.cli.output import follow, progress_bar, report, table, warn
from tracks.errors import InputError

MAX_DRAWN_TRACES = 6


def calibrate(
    traces: Annotated[
        list[Path],
        typer.Argument(
            metavar="TRACE...", help="Simtrace CSVs, raw logs, or folders or archives of them."
        ),
    ],
    car: CarOption = None,
    fit: Annotated[bool, typer.Option("--fit", help="Fit a car to them, and save it.")] = False,
    name: Annotated[str | None, typer.Option(help="The fitted car's name.")] = None,
    png: Annotated[Path | None, typer.Option(help="Draw the paths in this new file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a car against DeepRacer's logs. With no --car, the one of ours that suits them best."""
    from rich.console import Console
    from rich.text import Text

    from agents.garage.cars import load_car, new_car_file, save_car
    from agents.logs import calibration, paths
    from sim.race.cars import CARS
    from tracks.storage import require_new, write_new

    if name and not fit:
        raise InputError("--name is for the car that --fit saves. Add --fit, or choose with --car.")
    cars = dict([load_car(car)]) if car else CARS
    file = new_car_file(name) if fit else None
    if png:
        require_new(png)
    with progress_bar() as show:
        show("Reading the logs", 0)
        windows = {str(path): calibration.read_windows(path) for path in traces}
        every = calibration.joined(list(windows.values()))
        label = calibration.best_suited(cars, every)
        handling, scored, before = cars[label], windows, None
        if file:
            scored = {title: own.where(own.held_out) for title, own in windows.items()}
            every = every.where(every.held_out)
            before = label, calibration.score(handling, every).median_error_m
            handling = calibration.fit(
                handling, list(windows.values()), lambda share: show("Fitting", share)
            )
            label = file.stem
            save_car(file, handling)

    total = calibration.score(handling, every)
    scores = {title: calibration.score(handling, own) for title, own in scored.items()}
    drawn = dict(list(scored.items())[:MAX_DRAWN_TRACES])
    if png:
        write_new(png, paths.png(label, handling, {Path(t).name: w for t, w in drawn.items()}))
    if not as_json:
        console = Console()
        first = next(iter(drawn.values()))
        rows = paths.braille(
            paths.longest_episode(handling, first), console.width, max(console.height - 10, 8)
        )
        legend = (
            ("⣿ recorded  ", paths.RECORDED),
            ("⣿ predicted, a second at a time", paths.PREDICTED),
        )
        for row in (*rows, legend):
            console.print(Text.assemble(*row), no_wrap=True)

    header = "Trace", "Windows", "Error m", "Cornering m/s²", "Replayed"
    lines = [
        table(
            header,
            [
                (
                    Path(title).name or title,
                    f"{count:,}",
                    f"{error:.3f}",
                    f"{real:.2f}",
                    f"{ours:.2f}",
                )
                for title, (count, error, real, ours) in scores.items()
            ],
        ),
        f"Car {label} misses by a median of {total.median_error_m:.3f} m after a second.",
    ]
    if before:
        lines.append(f"That is on episodes left out of the fit; {before[0]} has {before[1]:.3f} m.")
        lines.append(f"Saved in {file}. Use it with: --car {shlex.quote(label)}")
    facts = {
        "car": label,
        **total._asdict(),
        "traces": [{"trace": title, **score._asdict()} for title, score in scores.items()],
        "saved": str(file) if file else None,
    }
    report(as_json, facts, "\n".join(lines))


def export(
    run: Annotated[str, typer.Argument(help="A run's folder or name.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    as_json: JsonOption = False,
) -> None:
    """Write a run's files and logs as a DeepRacer-for-Cloud model folder."""
    from agents.evaluation.tour import plan_tour
    from agents.garage.check import inspect_model
    from agents.garage.loading import load_model
    from agents.logs.export import export_run
    from agents.runs.run import open_run
    from tracks.storage import require_empty

    opened = open_run(run)
    require_empty(folder)
    races = follow(plan_tour(opened, trials=1).start(), list)
    files, notes = export_run(opened, races[0].steps, folder)
    verdict = inspect_model(load_model(folder))
    warnings = [str(fault) for fault in verdict.errors + verdict.warnings]
    for line in [f"Note: {note}" for note in notes] + [f"Warning: {w}" for w in warnings]:
        warn(line)
    text = (
        f"Wrote {len(files):,} files in {folder}.\nTo train it in DeepRacer-for-Cloud, copy "
        "the three files into its custom_files and merge in run.env.\n"
        "The weights do not travel."
    )
    facts = {"folder": str(folder.absolute()), "files": files, "notes": notes, "warnings": warnings}
    report(as_json, facts, text)
