"""A sweep's whole time with one worker and with two: in the local pool, and on Ray."""

import time

from common import (
    Table,
    hairpin,
    home,
    median,
    ratio,
)


def sweeps(setup):
    (spec := home() / "sweep.toml").write_text("seeds = 8\nsteps = 1_000_000\n")
    table, totals = Table("", "One worker", "Two", "Gain", note="Timed once."), set()
    for name, words in (("The local pool", ()), ("`--ray local`", ("--ray", "local"))):
        seconds = []
        for workers in (1, 2):
            started, out = time.perf_counter(), home() / f"{len(words)}-{workers}"
            found = hairpin("sweep", spec, "--workers", workers, "--out", out, *words)
            seconds.append([time.perf_counter() - started])
            totals.add(tuple(trial["total_s"] for trial in found["trials"]))
        table.add(name, *(median(each, "s") for each in seconds), ratio(*seconds))
    assert len(totals) == 1, "The four sweeps should have the same results."
    return table
