"""`hairpin new` and `hairpin check`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from agents.rewards import TEMPLATES
from hairpin.cli.options import JsonOption, TrackOption
from hairpin.cli.output import progress_bar, report


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    template: Annotated[str, typer.Option(help=f"One of {', '.join(TEMPLATES)}.")] = "starter",
    track: TrackOption = None,
    sensor: Annotated[
        Literal["rays", "camera"],
        typer.Option(case_sensitive=False, help="What the files name. Training uses rays."),
    ] = "rays",
    as_json: JsonOption = False,
) -> None:
    """Write a model's three DeepRacer files."""
    import shlex

    from agents.garage.model import new_model
    from tracks.library import load_track
    from tracks.storage import require_empty

    model = new_model(template, sensor)
    if track:
        load_track(track)
    require_empty(folder)
    model.save(folder)
    command = shlex.join(["hairpin", "train", str(folder), *(["--track", track] if track else [])])
    text = f"Wrote {', '.join(model.files)} in {folder}.\nTrain it with: {command}"
    report(as_json, {"model": str(folder.absolute()), "files": list(model.files)}, text)


def check(
    model: Annotated[Path, typer.Argument(help="A model's folder, or a reward's .py file.")],
    track: TrackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Try a model's reward, and say what would fail here or in DeepRacer."""
    from agents.garage.check import add_result, inspect_model, start_trial_drive
    from agents.garage.messages import Preparing
    from agents.garage.model import load_model
    from tracks.library import DEFAULT_TRACK, load_track

    loaded, road = load_model(model), load_track(track or DEFAULT_TRACK)
    verdict = inspect_model(loaded)
    if not verdict.errors:
        with progress_bar() as show, start_trial_drive(loaded, road) as job:
            for message in job:
                show(*(message if isinstance(message, Preparing) else ("Trying the reward", 1)))
                add_result(verdict, message)
    errors, warnings = ([str(f) for f in faults] for faults in (verdict.errors, verdict.warnings))
    lines = [f"Error: {e}" for e in errors] + [f"Warning: {w}" for w in warnings]
    if not errors:
        lines.append(f"{loaded.name} can train: {len(loaded.actions)} actions, car {loaded.car}.")
    notes = ["For DeepRacer, change the sensor RAYS to FRONT_FACING_CAMERA."] * loaded.uses_rays
    facts = {"ok": not errors, "errors": errors, "warnings": warnings, "notes": notes}
    report(as_json, facts, "\n".join(lines + notes))
    raise typer.Exit(2 if errors else 0)
