"""What three laps by the scripted newcomer save a car that starts by copying them."""

import math

from common import (
    Table,
    hairpin,
    median,
)
from newcomer import first_clean_lap

from agents.runs.run import open_run

STEPS = 600_000


def steps_until(rows, lap_seconds):
    """Until 90% of an evaluation's laps are clean, and at least this quick."""
    good = (r for r in rows if r.eval_clean_share >= 0.9 and r.eval_lap_s <= lap_seconds)
    return next((row.steps for row in good), math.inf)


def teaching(setup):
    _, teachers = first_clean_lap("Lakeside", repeat_delay=None, seed=0, laps=3)
    columns = [
        [
            hairpin("train", "--sensor", sensor, "--steps", STEPS, "--seed", seed, *start)
            for seed in setup.seeds
        ]
        for sensor in ("rays", "camera")
        for start in ((), ("--from-laps",))
    ]
    table = Table(
        "Steps until 90% of laps are clean", "Rays", "From the laps", "Camera", "From the laps"
    )
    for name, seconds in {
        "At any pace": math.inf,
        f"As quick as the teacher's {teachers:.1f} s": teachers,
        "In 25% less time": 0.75 * teachers,
    }.items():
        rows = ([open_run(run["run"]).metrics() for run in runs] for runs in columns)
        table.add(name, *(median(steps_until(each, seconds) for each in some) for some in rows))
    bests = ([run["best_lap_s"] or math.inf for run in runs] for runs in columns)
    table.add(f"Best lap after {STEPS:,} steps", *(median(laps, "s") for laps in bests))
    return table
