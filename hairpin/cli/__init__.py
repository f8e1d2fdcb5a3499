"""The command line. Each command imports what it needs as it runs, so that --help is quick."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli import (
    analysis,
    evaluation,
    grid,
    lineage,
    logs,
    models,
    racing,
    sweeps,
    tracks,
    training,
    workshop,
)
from hairpin.cli.launch import launch
from hairpin.cli.options import TrackOption
from hairpin.cli.output import fail
from tracks.errors import InputError, in_words

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    models.new,
    models.check,
    workshop.line,
    workshop.actions,
    workshop.probe,
    training.train,
):
    app.command()(command)
app.command("eval")(evaluation.evaluate)
app.command()(sweeps.sweep)
app.command()(racing.drive)
app.command()(racing.race)
app.command()(racing.records)
app.command()(racing.career)
app.command()(analysis.analyze)
app.command("analyse", hidden=True)(analysis.analyze)
app.command()(logs.export)
app.command()(logs.calibrate)
app.command()(grid.grid)
app.add_typer(lineage.app, name="runs")
app.add_typer(tracks.app, name="tracks")


@app.callback(invoke_without_command=True)
def open_app(
    context: typer.Context,
    model: Annotated[Path | None, typer.Option(help="Open the app with this model.")] = None,
    track: TrackOption = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A racing game and reinforcement-learning lab. With no command, opens the app."""
    if version:
        from importlib.metadata import version as version_of

        print(f"hairpin {version_of('hairpin')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        launch(model, track)
    elif model or track:
        raise InputError(
            f"Give options after the command: `hairpin {context.invoked_subcommand} ...`."
        )


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack γ, or a name's letters
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="hairpin")
    except (InputError, OSError) as error:
        fail(in_words(error))
