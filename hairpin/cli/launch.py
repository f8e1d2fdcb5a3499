"""Open the app from a command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tracks.errors import InputError

if TYPE_CHECKING:
    from agents.analysis.study import Study
    from agents.racing.plan import RacePlan
    from agents.tabular.lab import Lab


def launch(
    model: Path | None = None,
    track: str | None = None,
    place: str | None = None,
    race: "RacePlan | None" = None,
    notice: str = "",
    lab: "Lab | None" = None,
    study: "Study | None" = None,
) -> None:
    from tui.app import HairpinApp
    from tui.caretaker import taken_care_of
    from tui.workbench import Workbench

    bench = Workbench(model, track)
    bench.race, bench.lab, bench.notice = race, lab, notice or bench.notice
    bench.track = race.track if race else bench.track
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The app needs a terminal. For scripts, see `hairpin --help`.")
    bench.study = study
    app = HairpinApp(bench, "lab" if lab else "study" if study else "planned" if race else place)
    with taken_care_of():
        app.run()
    raise typer.Exit(app.return_code or 0)
