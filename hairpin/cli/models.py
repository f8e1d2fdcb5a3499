"""`hairpin new` and `hairpin check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from hairpin.cli.options import JsonOption, SensorOption, TemplateOption, TrackOption
from hairpin.cli.output import progress_bar, report


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    template: TemplateOption = None,
    track: TrackOption = None,
    sensor: SensorOption = None,
    car: Annotated[
        Literal["v4", "v5", "v6"] | None,
        typer.Option(case_sensitive=False, help="That version of DeepRacer's simulator."),
    ] = None,
    source: Annotated[
        Path | None,
        typer.Option("--from", help="Copy a model, a DRFC folder or its custom_files."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write a model's three DeepRacer files."""
    import shlex

    from agents.garage.embedded_line import fitted
    from agents.garage.loading import load_model
    from agents.garage.metadata import SENSORS
    from agents.garage.model import new_model
    from agents.rewards.line_block import origin_of
    from sim.race.cars import CARS
    from sim.usercode.faults import REWARD_FILE
    from tracks.library import load_track
    from tracks.storage import fill_folder, require_empty

    model = load_model(source, template) if source else new_model(template or "starter")
    if sensor:
        model = model.with_metadata(sensor=[SENSORS[sensor]])
    require_empty(folder)
    if car:
        model = model.with_car(car)
    if track:
        model = model.made_for(track)
    if track or origin_of(model.sources[REWARD_FILE]):
        road = load_track(track) if track else model.home_track()
        model = fitted(model, [road], CARS[model.car], model.settings)
    fill_folder(folder, model.files)
    command = shlex.join(["hairpin", "train", str(folder), *(["--track", track] if track else [])])
    text = f"Wrote {', '.join(model.files)} in {folder}.\nTrain it with: {command}"
    report(as_json, {"model": str(folder.absolute()), "files": list(model.files)}, text)


def check(
    model: Annotated[Path, typer.Argument(help="A model's folder, or a reward's .py file.")],
    track: TrackOption = None,
    template: TemplateOption = None,
    as_json: JsonOption = False,
) -> None:
    """Try a model's reward, and say what would fail here or in DeepRacer."""
    from agents.garage.check import add_result, inspect_model, start_trial_drive
    from agents.garage.loading import load_model
    from agents.processes.news import Preparing
    from tracks.library import load_track

    loaded = load_model(model, template)
    road = load_track(track) if track else loaded.home_track()
    verdict = inspect_model(loaded)
    if not verdict.errors:
        with progress_bar() as show, start_trial_drive(loaded, road) as job:
            for message in job:
                show(*(message if isinstance(message, Preparing) else ("Trying the reward", 1)))
                add_result(verdict, message)
    errors, warnings = ([str(f) for f in faults] for faults in (verdict.errors, verdict.warnings))
    lines = [f"Error: {e}" for e in errors] + [f"Warning: {w}" for w in warnings]
    if not errors:
        lines.append(f"{loaded.name} can train: {loaded.space}, car {loaded.car}.")
    notes = ["DeepRacer has no RAYS. `hairpin export` names its camera instead."] * loaded.uses_rays
    facts = {"ok": not errors, "errors": errors, "warnings": warnings, "notes": notes}
    report(as_json, facts, "\n".join(lines + notes))
    raise typer.Exit(2 if errors else 0)
