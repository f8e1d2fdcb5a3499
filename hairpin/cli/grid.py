"""`hairpin grid`."""

import math
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.tabular.settings import ALGORITHMS, DEFAULT_EPISODES, DEFAULT_SEEDS, PLANNERS, Tuning
from hairpin.cli.launch import launch
from hairpin.cli.options import JsonOption, given, with_setting_flags
from hairpin.cli.output import progress_bar, report, table, warn
from tracks.errors import InputError
from tracks.validation import validated

if TYPE_CHECKING:
    from agents.tabular.curves import Contender
    from agents.tabular.method import Method
    from sim.grid.world import World

MAX_BACKUPS = 5 * 10**9
MAX_PRINTED_CELLS = 1200


@with_setting_flags(Tuning)
def grid(
    world: Annotated[
        str | None, typer.Argument(help="A name, a map's file or a toy-text id.")
    ] = None,
    algo: Annotated[
        list[str] | None, typer.Option(help=f"{', '.join(ALGORITHMS)}. Repeat it to compare.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(min=1, max=10**15, help="Or sweeps.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, max=10**15, help="Or backups.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    reward: Annotated[
        Path | None, typer.Option(help="A .py file with reward(state, action, next_state).")
    ] = None,
    actions: Annotated[
        str | None, typer.Option(help="For a map: four, eight, four+stay...")
    ] = None,
    slip: Annotated[
        str | None, typer.Option(help="For a map: the chance of going sideways.")
    ] = None,
    seeds: Annotated[
        int | None, typer.Option(min=2, max=10_000, help="Compare over this many.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(help="Save the comparison in this new file.")] = None,
    png: Annotated[Path | None, typer.Option(help="Draw the comparison in this new file.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Open it in the grid lab.")] = False,
    list_worlds: Annotated[bool, typer.Option("--list", help="List the worlds.")] = False,
    as_json: JsonOption = False,
    **settings: object,
) -> None:
    """Run tabular methods on a grid world. With no WORLD, opens the lab."""
    from agents.tabular.curves import MAX_CONTENDERS, Contender
    from agents.tabular.lab import Lab
    from sim.grid.library import DEFAULT_WORLD, load_world, world_names

    if list_worlds:
        names = world_names()
        report(as_json, {"worlds": names}, table(("World", ""), list(names.items())))
        return
    tuning = validated(Tuning, given(settings))
    contenders = [
        Contender(name.lower().replace("_", "-"), tuning) for name in algo or ["q-learning"]
    ]
    if len(contenders) > MAX_CONTENDERS:
        raise InputError(f"Compare {MAX_CONTENDERS} algorithms at most.")
    loaded = load_world(world or DEFAULT_WORLD, given({"actions": actions, "slip": slip}))
    loaded = _with_reward_file(loaded, reward) if reward else loaded

    if watch or not world:
        launch(lab=Lab(loaded, contenders, seed))
    elif len(contenders) > 1 or seeds or csv or png:
        if steps:
            raise InputError("A comparison counts episodes. Use --episodes in place of --steps.")
        budget = episodes or DEFAULT_EPISODES, seeds or DEFAULT_SEEDS, seed
        _compare(loaded, contenders, budget, {"csv": csv, "png": png}, as_json)
    else:
        [method] = Lab(loaded, contenders, seed).methods
        if not (episodes or steps):
            is_planner = method.algorithm in PLANNERS
            steps, episodes = (MAX_BACKUPS, None) if is_planner else (None, DEFAULT_EPISODES)
        _report(method, _run(method, steps, episodes), as_json)


def _with_reward_file(world: "World", path: Path) -> "World":
    from agents.tabular.snippet import with_snippet
    from sim.usercode.faults import RewardError
    from sim.usercode.source import decode
    from tracks.storage import read_file

    try:
        world, printed = with_snippet(world, decode(path, read_file(path)))
    except RewardError as error:
        raise InputError(replace(error.fault, file=str(path))) from None
    for line in printed[-10:]:
        warn(line)
    return world


def _run(method: "Method", steps: int | None, rounds: int | None) -> float:
    """Returns the seconds taken. It runs in short pieces, to show progress and to heed Ctrl-C."""
    from agents.tabular.method import ENDLESS

    steps, rounds, piece, seconds = steps or ENDLESS, rounds or ENDLESS, 1, 0.0
    with progress_bar() as show:
        while method.steps < steps and method.rounds < rounds and not method.finished:
            started = time.perf_counter()
            method.advance(min(piece, steps - method.steps), rounds - method.rounds)
            taken = time.perf_counter() - started
            seconds, piece = seconds + taken, piece * (4 if taken < 0.02 else 1)
            show(f"{method.steps:,} steps", max(method.steps / steps, method.rounds / rounds))
    return seconds


def _report(method: "Method", seconds: float, as_json: bool) -> None:
    from agents.tabular.learner import Learner
    from tui.lab.words import arrows

    problem, world, accuracy = method.problem, method.problem.world, method.accuracy()
    capped = int(method.now["capped"]) if isinstance(method, Learner) else 0
    best = problem.best_start_value
    facts = {
        "q": method.q.tolist(),
        "v_start": method.start_value(),
        "steps": method.steps,
        "steps_per_second": method.steps / seconds,
        "episodes": method.rounds,
        "converged": method.finished,
        "capped_episodes": capped,
        "optimal_v_start": best,
        **accuracy._asdict(),
        "states": list(world.states),
        "actions": list(world.actions),
    }
    rounds = "sweeps" if method.algorithm in PLANNERS else "episodes"
    lines = [
        f"{method.algorithm} on {world.name}: {method.rounds:,} {rounds}, {method.steps:,} steps "
        f"({method.steps / seconds:,.0f} a second)",
        f"Value of the start {method.start_value():.6g}; the best possible is {best:.6g}",
        f"Error against the exact Q {accuracy.error:.3g}; "
        f"optimal actions in {accuracy.optimal_share:.0%} of states",
    ]
    if method.algorithm in PLANNERS and not method.finished:
        lines.append("It has not converged yet. Allow more with --steps or --episodes")
    if capped and method.algorithm.startswith("mc"):
        lines.append(f"{capped:,} episodes were cut at the step limit, which biases their returns")
    if world.layers is None and len(world.states) <= MAX_PRINTED_CELLS:
        cells = [
            [
                tile if world.mdp.terminal[s] else arrows(world, method.q, [s])[0]
                for s, tile in zip(*row, strict=True)
            ]
            for row in zip(world.board[0], world.tiles, strict=True)
        ]
        width = max(len(cell) for row in cells for cell in row) + 1
        lines += ["".join(cell.center(width) for cell in row).rstrip() for row in cells]
    report(as_json, facts, "\n".join(lines))


def _compare(
    world: "World",
    contenders: list["Contender"],
    budget: tuple[int, int, int],
    files: dict[str, Path | None],
    as_json: bool,
) -> None:
    from agents.tabular.curves import MEASURES, compare
    from tracks.storage import require_new, write_new

    for file in filter(None, files.values()):
        require_new(file)
    with progress_bar() as show:
        result = compare(world, contenders, *budget, lambda share: show("Comparing", share))
    for kind, path in files.items():
        if path:
            write_new(path, result.csv() if kind == "csv" else result.png())
    rows, results = [], []
    for label, means, margins in zip(
        result.labels, result.means[:, -1], result.margins[:, -1], strict=True
    ):
        known = {
            m: pair
            for m, *pair in zip(MEASURES, means, margins, strict=True)
            if not math.isnan(pair[0])
        }
        results.append(
            {"learner": label} | {m: {"mean": v, "margin": e} for m, (v, e) in known.items()}
        )
        rows.append(
            [label, *("{:.4g} ± {:.2g}".format(*known[m]) if m in known else "" for m in MEASURES)]
        )
    text = f"At the end, as means of {budget[1]} seeds with 95% confidence:\n"
    report(as_json, {"results": results}, text + table(("", *MEASURES.values()), rows))
