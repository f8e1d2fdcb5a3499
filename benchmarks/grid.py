"""The grid lab's speed: beside its peers, against the table's size, and on large worlds."""

import random
import statistics
import sys
import time
from pathlib import Path

from common import (
    Table,
    hairpin,
    home,
    median,
    printed_number,
    ratio,
)
from terminal import SYNCHRONISED_OUTPUT_WORKS, Terminal

from agents.tabular.curves import Contender
from agents.tabular.lab import Lab
from agents.tabular.settings import Tuning
from sim.grid.library import load_world

SIDE = 200
TRACE_STEPS = 2_000_000


def maze(seed):
    """One long winding way, the worst case for sweeps."""
    rng, cells, path = random.Random(seed), [["#"] * SIDE for _ in range(SIDE)], [(0, 0)]
    cells[0][0] = "S"
    while path:
        row, column = path[-1]
        near = [(row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2)]
        if new := [
            (r, c) for r, c in near if 0 <= min(r, c) <= max(r, c) < SIDE and cells[r][c] == "#"
        ]:
            r, c = rng.choice(new)
            cells[r][c] = cells[(r + row) // 2][(c + column) // 2] = "."
            path.append((r, c))
        else:
            path.pop()
    cells[-2][-2] = "G"
    return "\n".join(map("".join, cells))


def field(side):
    return "\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])


def saved(name, rows, rules=""):
    path = home() / f"{name}.txt"
    path.write_text(f"gamma: 1\nstep_reward: -1\n{rules}\n{rows}")
    return path


def rate(world, algorithm, steps, seed):
    return hairpin("grid", world, "--algo", algorithm, "--steps", steps, "--seed", seed)[
        "steps_per_second"
    ]


def live_traces(world, seed):
    """The mean over a run of SARSA(λ) as long as the timed one."""
    [method] = Lab(load_world(str(world)), [Contender("sarsa-lambda", Tuning())], seed).methods
    counts = []
    while method.steps < TRACE_STEPS:
        method.advance(steps=997)  # a prime, so as not to keep time with the episodes
        counts.append(int(method.now["traces"]))
    return statistics.mean(counts)


def peer(python, name, steps, seed):
    return printed_number(python, Path(__file__).with_name("grid_peers.py"), name, steps, seed)


def whole_command(world, algorithm):
    started = time.perf_counter()
    assert hairpin("grid", world, "--algo", algorithm)["error"] < 1e-6
    return time.perf_counter() - started


def frames(world, algorithm):
    terminal = Terminal((160, 48), ["grid", world, "--algo", algorithm, "--watch"])
    terminal.seconds_until(b"paused")
    terminal.type(SYNCHRONISED_OUTPUT_WORKS + b"+" * 7 + b" ")
    terminal.read(0.5)
    found = terminal.frames_per_second(2, drawn=lambda update: "▀".encode() in update)
    terminal.close()
    return found


def tabular(setup):
    peers = {
        "The same by a NumPy loop over Gymnasium": (sys.executable, "numpy", 500_000),
        "The same by MushroomRL": (setup.need("peer_python"), "mushroom", 100_000),
    }
    seeds, ours, theirs = setup.seeds, [], {name: [] for name in peers}
    for seed in seeds:
        ours.append(rate("cliff_walking", "q-learning", 100_000_000, seed))
        for name, arguments in peers.items():
            theirs[name].append(peer(*arguments, seed))
    table = Table("", "", "Hairpin's lead")
    table.add("Q-learning on the cliff, α = 0.2, ε = 0.1", median(ours, "steps/s"))
    for name, rates in theirs.items():
        table.add(name, median(rates, "steps/s"), ratio(ours, rates))

    for side in (20, SIDE):
        world = saved(f"field{side}", field(side), "step_limit: 1000\ngoal_reward: 0")
        rates = [rate(world, "sarsa-lambda", TRACE_STEPS, seed) for seed in seeds]
        alive = statistics.median(live_traces(world, seed) for seed in seeds)
        name = f"SARSA(λ) on an open {side}x{side} field, with {alive:.0f} traces alive"
        table.add(name, median(rates, "steps/s"))

    mazes = [saved(f"maze{seed}", maze(seed)) for seed in seeds]
    slippery = [saved(f"wet{seed}", maze(seed), "slip: 0.2") for seed in seeds]
    for algorithm in ("policy-iteration", "q-iteration"):
        whole_command("cleaning_robot", algorithm)  # compiles it
        times = (median(whole_command(w, algorithm) for w in kind) for kind in (mazes, slippery))
        name = f"`{algorithm}` on a {SIDE}x{SIDE} maze at γ = 1, with start-up; with slip 0.2"
        table.add(name, "; ".join(times) + " s")
    shown = (median(frames(world, a) for world in mazes) for a in ("q-iteration", "q-learning"))
    name = "That maze at 160x48, with `q-iteration` flat out; `q-learning`"
    table.add(name, "; ".join(shown) + " frames/s")
    return table
