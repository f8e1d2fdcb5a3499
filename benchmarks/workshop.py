"""The speed of racing lines, the action designer and analysis, the last beside deepracer-utils."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import SEEDS, hairpin, show

from sim.race.cars import CARS
from sim.race.limits import limits_of
from tracks.library import load_track
from tracks.racing_line import Recipe, racing_line

MILLION = 1_000_000
LOADERS = {
    "Hairpin": "from agents.analysis.sources import open_log; open_log(FOLDER).episodes",
    "deepracer-utils": "from deepracer.logs import AnalysisUtils, DeepRacerLog; "
    "log = DeepRacerLog(FOLDER); log.load_training_trace(); "
    "AnalysisUtils.simulation_agg(log.dataframe())",
}


def seconds_of(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def lines(files):
    limits, tracks = limits_of(CARS["v5"]), list(map(load_track, files))
    for method in ("k1999", "min-time"):
        recipe = Recipe(method=method)
        racing_line(tracks[0], limits, recipe)
        show(method, [seconds_of(racing_line, t, limits, recipe) for t in tracks], ".3f", "s")
    for command in ("line", "actions"):
        show(f"hairpin {command}", [seconds_of(hairpin, command, f) for f in files], ".2f", "s")


def million_steps(trace, folder):
    """A DRFC folder whose every iteration is a copy of `trace`, with its episodes renumbered."""
    header, *rows = trace.read_text().splitlines()
    rows = [row.split(",", 1) for row in rows]
    first, last = int(rows[0][0]), int(rows[-1][0])
    (folder / "training-simtrace").mkdir(parents=True)
    for iteration in range(-(-MILLION // len(rows))):
        shift = iteration * (last - first + 1) - first
        text = "".join(f"{int(episode) + shift},{rest}\n" for episode, rest in rows)
        (folder / "training-simtrace" / f"{iteration}-iteration.csv").write_text(
            f"{header}\n{text}"
        )


def analysis(trace, track):
    hairpin("tracks", "import", track)
    million_steps(trace, folder := Path(os.environ["HAIRPIN_HOME"]) / "logs")
    times = {name: [] for name in LOADERS}
    for _ in SEEDS:
        for name, code in LOADERS.items():
            command = [sys.executable, "-W", "ignore", "-c", f"FOLDER = {str(folder)!r}; {code}"]
            times[name].append(seconds_of(subprocess.check_output, command))
    ours, theirs = (
        show(f"{name} loads a million steps", times[name], ".2f", "s") for name in times
    )
    print(f"    Hairpin is {theirs / ours:.1f} times as fast")
    show("hairpin analyze", [seconds_of(hairpin, "analyze", folder) for _ in SEEDS], ".2f", "s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*")
    parser.add_argument("--trace", nargs=2, type=Path, metavar=("SIMTRACE", "ITS_TRACK"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        if args.tracks:
            lines(args.tracks)
        if args.trace:
            analysis(*args.trace)
