"""What the benchmarks share."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HAIRPIN = [sys.executable, "-m", "hairpin"]
SEEDS = (1, 2, 3)


def hairpin(*words):
    """Run a command as a user would, and return its JSON."""
    command = [*HAIRPIN, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def model_with(*words, **metadata):
    """The folder of a new model, with these keys in its model_metadata.json."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["HAIRPIN_HOME"]))
    hairpin("new", folder, *words)
    file = folder / "model_metadata.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | metadata))
    return folder


def first_lap(run):
    return run["first_lap_seconds"] or float("inf")


def total(run):
    """Three laps by its best checkpoint: the median of five trials."""
    return hairpin("eval", run["run"])["median_total_s"] or float("inf")


def show(name, values, form=",.0f", unit=""):
    median = statistics.median(values)
    spread = f"{min(values):{form}} to {max(values):{form}}"
    print(f"{name:<58}{median:>10{form}} {unit:<8}({spread})", flush=True)
    return median
