"""The speed of racing lines, the action designer and analysis, the last beside deepracer-utils."""

import subprocess
import sys

from common import (
    Table,
    hairpin,
    home,
    median,
    ratio,
    seconds_of,
)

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


def lines(setup):
    files = sorted((setup.need("data") / "tracks").iterdir())
    limits, tracks = limits_of(CARS["v5"]), list(map(load_track, files))
    times = {}
    for method in ("k1999", "min-time"):
        recipe = Recipe(method=method)
        racing_line(tracks[0], limits, recipe)
        times[method.capitalize()] = [seconds_of(racing_line, t, limits, recipe) for t in tracks]
    for command in ("line", "actions"):
        times[f"`hairpin {command}`, with start-up"] = [
            seconds_of(hairpin, command, f) for f in files
        ]
    table = Table("", "Median", "Slowest", note=f"Once on each of {len(files)} tracks.")
    for name, seconds in times.items():
        table.add(name, median(seconds, "s"), median([max(seconds)], "s"))
    return table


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


def logs(setup):
    trace = setup.need("data") / "traces" / "v4-reinvent_base.csv"
    hairpin("tracks", "import", setup.track("reinvent_base"))
    million_steps(trace, folder := home() / "logs")
    times = {name: [] for name in LOADERS}
    for _ in setup.seeds:
        for name, code in LOADERS.items():
            command = [sys.executable, "-W", "ignore", "-c", f"FOLDER = {str(folder)!r}; {code}"]
            times[name].append(seconds_of(subprocess.check_output, command))
    ours, theirs = times.values()
    table = Table("A million logged steps in DRFC's layout, with start-up", "", "Hairpin's lead")
    table.add("Loading them, and summing up their episodes", median(ours, "s"))
    table.add("The same in deepracer-utils", median(theirs, "s"), ratio(theirs, ours))
    whole = (seconds_of(hairpin, "analyze", folder) for _ in setup.seeds)
    table.add("`hairpin analyze`, with sectors and findings", median(whole, "s"))
    return table
