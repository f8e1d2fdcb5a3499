"""Remake the generalists that come with Hairpin: all of them, or those that are named."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from agents.runs.run import SHIPPED

COMMANDS = {
    "generalist": "--car v5 --seconds 120",
    "generalist-v4": "--car v4 --seconds 120",
    "generalist-v6": "--car v6 --seconds 120",
    "generalist-camera": "--car v5 --sensor camera --seconds 1200",
}
KEPT = ("run.json", "model/*", "tracks/*", "checkpoints/best.safetensors")


def remake(name: str, folder: Path) -> None:
    if not (run := folder / name).exists():
        words = ["train", "--track", "generated", *COMMANDS[name].split(), "--out", run]
        subprocess.run([sys.executable, "-m", "hairpin", *words], check=True)
    shutil.rmtree(SHIPPED / name, ignore_errors=True)
    for file in (file for pattern in KEPT for file in run.glob(pattern)):
        (copy := SHIPPED / name / file.relative_to(run)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(COMMANDS))
    parser.add_argument("--runs", type=Path, help="Keep the whole runs here, and use any there.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.names or COMMANDS:
            remake(name, args.runs or Path(scratch))
