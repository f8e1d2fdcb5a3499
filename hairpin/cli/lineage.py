"""`hairpin runs`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from hairpin.cli.options import JsonOption
from hairpin.cli.output import report, table, warn
from tracks.errors import InputError

if TYPE_CHECKING:
    from agents.runs.run import Run

app = typer.Typer(help="List, compare, rename, clone and delete runs.")
RunArgument = Annotated[str, typer.Argument(help="A run's folder or name.")]


@app.callback(invoke_without_command=True)
def runs(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_runs(as_json)


@app.command("list")
def list_runs(as_json: JsonOption = False) -> None:
    """Your runs, each below the one that it came from."""
    from agents.runs.lineage import RESULT_NAMES, family_tree, results_of

    branches, problems = family_tree()
    for problem in problems:
        warn(f"Skipped: {problem}")
    rows = [(twigs + run.name, *results_of(run)) for run, _, twigs in branches]
    text = table(("Run", *RESULT_NAMES), rows) if rows else "There are no runs yet."
    report(as_json, {"runs": [_facts(branch.run) for branch in branches]}, text)


@app.command()
def diff(
    run: RunArgument,
    other: Annotated[str | None, typer.Argument(help="Default: the run it came from.")] = None,
    as_json: JsonOption = False,
) -> None:
    """What a run changed from another, and how the two did."""
    from agents.runs.lineage import RESULT_NAMES, differences, results_of
    from agents.runs.run import open_run

    new = open_run(run)
    if not (source := other or new.parent_folder):
        raise InputError(f"{new.name} came from no other run. Name one to compare it with.")
    old = open_run(source)
    lines = list(differences(old, new))
    results = table(("Run", *RESULT_NAMES), [(r.name, *results_of(r)) for r in (old, new)])
    text = "\n".join([results, "", *(lines or ["Their files and settings are the same."])])
    report(as_json, {"old": _facts(old), "new": _facts(new), "diff": lines}, text)


@app.command()
def rename(run: RunArgument, name: str, as_json: JsonOption = False) -> None:
    """Give a run a name. Its folder stays where it is."""
    from agents.runs import lineage
    from agents.runs.run import open_run

    lineage.rename(opened := open_run(run), name)
    report(as_json, _facts(opened), f"{opened.folder} is now called {name}.")


@app.command()
def clone(
    run: RunArgument,
    name: Annotated[str | None, typer.Argument()] = None,
    as_json: JsonOption = False,
) -> None:
    """Copy a run, to carry it on another way."""
    from agents.runs import lineage
    from agents.runs.run import open_run

    copy = lineage.clone(open_run(run), name)
    report(as_json, _facts(copy), f"Copied it to {copy.folder}.")


@app.command()
def delete(
    run: RunArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Delete a run for good."""
    from agents.runs import lineage
    from agents.runs.run import open_run

    opened = open_run(run)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError(f"That would delete {opened.folder} for good. Add --yes to do it.")
        typer.confirm(f"Delete {opened.folder} for good?", abort=True, err=True)
    lineage.delete(opened)
    report(as_json, _facts(opened), f"Deleted {opened.name}.")


def _facts(run: "Run") -> dict[str, object]:
    parent, record = run.parent_folder, run.record
    return {
        "name": run.name,
        "run": str(run.folder),
        "started_from": str(parent) if parent else None,
        **record.model_dump(include={"model", "tracks", "car", "stopped_because"}),
        **record.standing.model_dump(),
    }
