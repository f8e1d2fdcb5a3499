"""What the benchmarks share. Each is a function that returns a Table; `run.py` lists them."""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HAIRPIN = [sys.executable, "-m", "hairpin"]


class MissingError(Exception):
    """A benchmark needs something that it was not given."""


@dataclass
class Setup:
    seeds: range
    data: Path | None = None
    peer_python: str | None = None

    def need(self, name):
        if not (given := getattr(self, name)):
            raise MissingError(f"it needs --{name.replace('_', '-')}")
        return given

    def track(self, name):
        """One of DeepRacer's: from the data, or else downloaded."""
        if self.data:
            return self.data / "tracks" / f"{name}.npy"
        return hairpin("tracks", "fetch", name)["name"]


class Table:
    def __init__(self, *columns, note=""):
        """`note` says how it was sampled, if not by the setup's seeds."""
        self.lines, self.note, self._width = [], note, len(columns)
        self.add(*columns)
        self.lines.append("|---" * len(columns) + "|")

    def add(self, *cells):
        cells += ("",) * (self._width - len(cells))
        self.lines.append(f"| {' | '.join(map(str, cells))} |")
        print(self.lines[-1], flush=True)


def home():
    return Path(os.environ["HAIRPIN_HOME"])


def hairpin(*words):
    """Run a command as a user would, and return its JSON."""
    command = [*HAIRPIN, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def printed_number(*command, **environment):
    """The last that another program prints."""
    words, variables = [*map(str, command)], os.environ | environment
    return float(
        subprocess.run(words, capture_output=True, check=True, env=variables).stdout.split()[-1]
    )


def seconds_of(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def model_with(*words, reward=None, **metadata):
    """The folder of a new model, with these keys in its model_metadata.json."""
    folder = Path(tempfile.mkdtemp(dir=home()))
    hairpin("new", folder, *words)
    file = folder / "model_metadata.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | metadata))
    if reward:
        (folder / "reward_function.py").write_text(reward)
    return folder


def first_lap(run):
    return run["first_lap_seconds"] or math.inf


def total(run):
    """Three laps by its best checkpoint: the median of five trials."""
    return hairpin("eval", run["run"])["median_total_s"] or math.inf


def median(values, unit=""):
    """To three figures."""
    value = float(f"{statistics.median(values):.3g}")
    text = f"{value:,.0f}" if value >= 100 else f"{value:g}" if value < 1 else f"{value:#.3g}"
    return "never" if value == math.inf else text + " " * (unit not in "%×") + unit


def ratio(more, less):
    return median([statistics.median(more) / statistics.median(less)], "×")
