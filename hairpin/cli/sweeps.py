"""`hairpin sweep`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hairpin.cli.options import JsonOption
from hairpin.cli.output import progress_bar, report, table, warn
from tracks.errors import InputError


def sweep(
    spec: Annotated[Path, typer.Argument(help="A TOML file. See docs/sweeps.md.")],
    workers: Annotated[
        int | None, typer.Option(min=1, max=1024, help="Default: one for each core.")
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Ray head's HOST:PORT; or local, to start one."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Keep the trials in this folder.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Train every combination over several seeds, and rank them. Run it again to resume."""
    from agents.sweep.coordinator import Standings, start_sweep, sweeps_home
    from agents.sweep.ranking import RESULT_COLUMNS, result_rows, verdict
    from agents.sweep.spec import read_sweep

    planned, folder = read_sweep(spec.expanduser()), (out or sweeps_home()).expanduser().absolute()
    count, standings = len(planned.trials), None
    try:
        with start_sweep(planned, folder, workers, ray) as job, progress_bar() as show:
            for message in job:
                if isinstance(message, InputError):
                    raise message
                assert isinstance(message, Standings)
                standings = message
                show(f"{standings.done:,} of {count:,} trials", standings.done / count)
    except KeyboardInterrupt:
        warn("Stopped. The same command carries on from here.")
    if standings is None:
        raise typer.Exit(130)

    trials = [
        {"variant": t.variant.label, "track": t.track.name, "seed": t.seed}
        | outcome.model_dump(exclude={"format"})
        | {"run": None if outcome.error else str(folder / t.key)}
        for t in planned.trials
        if (outcome := standings.outcomes.get(t.key))
    ]
    for variant, error in {t["variant"]: t["error"] for t in trials if t["error"]}.items():
        warn(f"Failed: {variant}: {error}")
    results = standings.results
    facts: dict[str, object] = {
        "results": [*map(asdict, results)],
        "verdict": verdict(results),
        "trials": trials,
    }
    facts |= {"resumed": standings.resumed, "finished": standings.is_final}
    report(as_json, facts, f"{table(RESULT_COLUMNS, result_rows(results))}\n{verdict(results)}")
    if not standings.is_final:
        raise typer.Exit(130)
    if all(trial["error"] for trial in trials):
        raise typer.Exit(2)
