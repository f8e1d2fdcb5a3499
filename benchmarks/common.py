"""What the benchmarks share."""

import json
import statistics
import subprocess
import sys

HAIRPIN = [sys.executable, "-m", "hairpin"]
SEEDS = (1, 2, 3)


def hairpin(*words):
    """Run a command as a user would, and return its JSON."""
    command = [*HAIRPIN, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def show(name, values, form=",.0f", unit=""):
    median = statistics.median(values)
    spread = f"{min(values):{form}} to {max(values):{form}}"
    print(f"{name:<58}{median:>10{form}} {unit:<8}({spread})", flush=True)
    return median
