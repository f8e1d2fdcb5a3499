"""A long training in the app, flat out: its memory and its folder, and then the use of its run."""

import time
from contextlib import suppress

from common import Table, hairpin, home, median, seconds_of
from terminal import MOVING_CAR, Terminal

from agents.runs.run import latest_run

SECONDS, SAMPLES = 3600, 60


def train_in_the_app(seconds):
    """Returns the run, and evenly spaced samples of its processes' and its folder's megabytes."""
    terminal, memory, folder = Terminal((160, 48), []), [], []
    terminal.seconds_until("▀".encode())
    terminal.seconds_until(MOVING_CAR, b"t")
    terminal.type(b"f")
    terminal.read(1)
    run, started = latest_run(), time.monotonic()
    for sample in range(1, SAMPLES + 1):
        while time.monotonic() < started + seconds * sample / SAMPLES:
            terminal.read(0.1)
        memory.append(terminal.megabytes())
        folder.append(0)
        for file in run.folder.rglob("*"):
            with suppress(FileNotFoundError):
                folder[-1] += file.stat().st_size / 1e6
    terminal.close()
    return latest_run(), memory, folder


def hour(setup):
    run, memory, folder = train_in_the_app(SECONDS)
    table, standing = (
        Table("After an hour flat out in the app", "", note="One run."),
        run.record.standing,
    )
    table.add("Steps", median([standing.steps]))
    for name, samples in ("Memory of all its processes", memory), ("The run's folder", folder):
        marks = "; ".join(median([samples[minute - 1]]) for minute in (5, 15, 30, 45, 60))
        table.add(f"{name} at 5, 15, 30, 45 and 60 minutes", f"{marks} MB")
    for name, words in {
        "`eval`": lambda seed: ("eval", run.folder),
        "`analyze`": lambda seed: ("analyze", run.folder),
        "`export`": lambda seed: ("export", run.folder, home() / f"export-{seed}"),
        "`train --resume`, for one iteration": lambda seed: (
            "train",
            "--resume",
            run.folder,
            "--steps",
            1,
        ),
    }.items():
        table.add(name, median([seconds_of(hairpin, *words(seed)) for seed in setup.seeds], "s"))
    return table
