"""The generalists on real tracks that they have never seen, and what a specialist costs."""

import math
import resource
from itertools import pairwise

from common import (
    Table,
    hairpin,
)
from league import LATEST

from tracks.formats import read_track

RUNS = "generalist", "generalist-v4", "generalist-v6", "generalist-camera"
STAGES = 1_000_000, 4_000_000, 12_000_000


def generalists(setup):
    files = sorted((setup.need("data") / "tracks").glob("*.npy"))
    closed = [word for file in files if read_track(file).closed for word in ("--track", file)]
    found = {
        run: hairpin("eval", run, *closed, "--both-directions", "--trials", 10) for run in RUNS
    }
    shares = ", ".join(f"`{run}` {each['clean_share']:.1%}" for run, each in found.items())
    note = f"Clean laps on {len(closed) // 2} tracks, both ways round: {shares}."
    table = Table("Track", "Car", "Winner", "Top 1%", "Rays", "Camera, always in v5", note=note)
    for name, race in LATEST.items():
        cells = []
        for run in ("generalist-v4" if race.car == "v4" else "generalist", "generalist-camera"):
            row = next(r for r in found[run]["tracks"] if r["track"] == name and not r["reverse"])
            seconds = row["median_total_s"] or math.inf
            cells.append(f"{(bold := '**' * (seconds <= race.top_1_percent_s))}{seconds:.2f}{bold}")
        table.add(name, race.car, f"{race.winner_s:.2f}", f"{race.top_1_percent_s:.2f}", *cells)
    return table


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def costs(setup):
    """Each is trained on from one stage to the next."""
    track = setup.track("FS_June2020")
    table = Table("Trained", *(f"{steps / 1e6:g}M steps" for steps in STAGES), note="One seed.")
    for name, words in {
        "On the track, with progress alone": ("--track", track),
        "On the track, with the playbook reward": ("--track", track, "--template", "playbook"),
        "The generalist, never on it": ("--track", "generated"),
    }.items():
        spent, cells = 0.0, []
        for before, steps in pairwise([0, *STAGES]):
            started = processor_seconds()
            run = hairpin("train", *words, "--steps", steps - before)
            spent, words = spent + processor_seconds() - started, ("--resume", run["run"])
            seconds = hairpin("eval", run["run"], "--track", track)["median_total_s"] or math.inf
            cells.append(f"{seconds:.1f} s; {spent:.0f}")
        table.add(name, *cells)
    return table
