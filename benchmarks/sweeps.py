"""A sweep's whole time with one worker and with two: in the local pool, and on Ray."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from common import hairpin


def main(seeds, steps):
    home = Path(os.environ["HAIRPIN_HOME"])
    (spec := home / "sweep.toml").write_text(f"seeds = {seeds}\nsteps = {steps}\n")
    totals = set()
    for name, words in (("Pool", ()), ("Ray", ("--ray", "local"))):
        seconds = []
        for workers in (1, 2):
            started, out = time.perf_counter(), home / f"{name}-{workers}"
            found = hairpin("sweep", spec, "--workers", workers, "--out", out, *words)
            seconds.append(time.perf_counter() - started)
            totals.add(tuple(trial["total_s"] for trial in found["trials"]))
        print(
            f"{name}: {seconds[0]:.1f} s, then {seconds[1]:.1f} s: {seconds[0] / seconds[1]:.2f}x",
            flush=True,
        )
    print("The results are", "the same." if len(totals) == 1 else "not the same!")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--steps", type=int, default=1_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main(args.seeds, args.steps)
