"""The grid lab's speed: beside its peers, against the table's size, and on large worlds."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app import SYNCHRONISED_OUTPUT_WORKS, Terminal
from common import SEEDS, hairpin, show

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
    path = Path(os.environ["HAIRPIN_HOME"]) / f"{name}.txt"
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
    command = [python, Path(__file__).with_name("grid_peers.py"), name, str(steps), str(seed)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout.split()[-1])


def whole_command(world, algorithm):
    started = time.perf_counter()
    assert hairpin("grid", world, "--algo", algorithm)["error"] < 1e-6
    return time.perf_counter() - started


def frames(world, algorithm):
    terminal = Terminal((160, 48), ["grid", world, "--algo", algorithm, "--watch"])
    terminal.seconds_until(b"paused")
    os.write(terminal.master, SYNCHRONISED_OUTPUT_WORKS + b"+" * 7 + b" ")
    terminal.read(0.5)
    found = terminal.frames_per_second(2, drawn=lambda update: "▀".encode() in update)
    terminal.close()
    return found


def main(mushroom_python):
    peers = {"A NumPy loop over Gymnasium": (sys.executable, "numpy", 500_000)}
    if mushroom_python:
        peers["MushroomRL"] = (mushroom_python, "mushroom", 100_000)
    ours, theirs = [], {name: [] for name in peers}
    for seed in SEEDS:
        ours.append(rate("cliff_walking", "q-learning", 100_000_000, seed))
        for name, arguments in peers.items():
            theirs[name].append(peer(*arguments, seed))
    median = show("Q-learning on the cliff", ours, unit="steps/s")
    for name, rates in theirs.items():
        print(f"    Hairpin is {median / show(name, rates, unit='steps/s'):,.0f} times as fast")

    for side in (20, SIDE):
        world = saved(f"field{side}", field(side), "step_limit: 1000\ngoal_reward: 0")
        rates = [rate(world, "sarsa-lambda", TRACE_STEPS, seed) for seed in SEEDS]
        show(f"SARSA(λ) on an open {side}x{side} field", rates, unit="steps/s")
        show("    Traces alive", [live_traces(world, seed) for seed in SEEDS], ".0f", "on average")

    mazes = [saved(f"maze{seed}", maze(seed)) for seed in SEEDS]
    slippery = [saved(f"wet{seed}", maze(seed), "slip: 0.2") for seed in SEEDS]
    for name, worlds in (("maze", mazes), ("slippery maze", slippery)):
        for algorithm in ("policy-iteration", "q-iteration"):
            whole_command("cleaning_robot", algorithm)  # compiles it
            seconds = [whole_command(world, algorithm) for world in worlds]
            show(f"{SIDE}x{SIDE} {name}, {algorithm}, whole command", seconds, ".2f", "s")
    for algorithm in ("q-iteration", "q-learning"):
        found = [frames(world, algorithm) for world in mazes]
        show(f"That maze on screen, {algorithm} flat out", found, ".1f", "frames/s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mushroom-python", help="A Python with mushroom-rl and gymnasium.")
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(parser.parse_args().mushroom_python)
