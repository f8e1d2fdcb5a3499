"""Read DeepRacer's steps from simtrace CSV files, or from the SIM_TRACE_LOG lines of a raw log."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sim.jit import Records
from tracks.errors import InputError
from tracks.storage import read_file

COLUMNS = (
    *("episode", "steps", "X", "Y", "yaw", "steer", "throttle", "action", "reward", "done"),
    *("all_wheels_on_track", "progress", "closest_waypoint", "track_len", "tstamp"),
    *("episode_status", "pause_duration", "obstacle_crash_counter"),
)
NUMBERS = ("episode", "steps", "x", "y", "yaw", "steer", "throttle", "tstamp")
STEP = np.dtype([*((name, "f8") for name in NUMBERS), ("episode_status", "U16")])
MARK = "SIM_TRACE_LOG:"
MAX_LOG_BYTES = 500_000_000


def trace_files(path: Path) -> list[Path]:
    """A file as it is; in a folder, every simtrace below it, or else every raw log."""
    path = path.expanduser()
    if not path.is_dir():
        return [path]
    if files := sorted(path.rglob("*-iteration.csv")) or sorted(
        [*path.glob("*.csv"), *path.rglob("*-robomaker.log"), *path.rglob("*-simulation.log")]
    ):
        return files
    raise InputError(f"{path} holds no simtrace (N-iteration.csv) or simulator log. Name a file.")


def read_trace(path: Path) -> Records:
    text = read_file(path, MAX_LOG_BYTES).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text. Unpack it, or save it as CSV UTF-8.")
    # A continuous action is logged as [steer speed], and by some versions as [steer, speed].
    lines = re.sub(r"\[[^][\n]*\]", "-1", text).lower().splitlines()
    header, first = [name.lower() for name in COLUMNS], 0
    separator = ","
    if MARK in text:
        lines = [line.partition(MARK.lower())[2] for line in lines]
    else:
        for number, line in enumerate(lines[:50], start=1):
            if found := re.search(r'\bsteps"? *([,;\t|])|([,;\t|]) *"?steps\b', line):
                separator, first = found[1] or found[2], number
                header = [name.strip('" ').replace(" ", "_") for name in line.split(separator)]
                break
    if missing := [name for name in STEP.names or () if name not in header]:
        raise InputError(f"{path}: has no column {', '.join(missing)}. Give a whole simtrace.")
    columns = [header.index(name) for name in STEP.names or ()]
    kept: list[int] = []

    def rows() -> Iterator[str]:
        for number in range(first, len(lines)):
            line = lines[number]
            was_cut_off = number == len(lines) - 1 and line.count(separator) < max(columns)
            is_header = first and line == lines[first - 1]
            if line.strip(f'{separator} \t"') and line[0] != "#" and not (was_cut_off or is_header):
                kept.append(number)
                yield line if separator == "," else line.replace(",", ".")

    def bad_line(number: int) -> InputError:
        return InputError(
            f"{path}, line {number + 1}: not a step of a simtrace, with a number for each of "
            f"{', '.join(NUMBERS)}, and an episode_status. Mend or delete that line."
        )

    if next(rows(), None) is None:
        raise InputError(f"{path}: holds no steps. Give a simtrace, or a log with {MARK} lines.")
    kept.clear()
    try:
        steps = np.loadtxt(
            rows(), STEP, delimiter=separator, usecols=columns, quotechar='"', ndmin=1
        )
    except ValueError:
        raise bad_line(kept[-1]) from None
    usable = np.all([np.abs(steps[name]) < 1e12 for name in NUMBERS], axis=0)
    if not usable.all():
        raise bad_line(kept[usable.argmin()])
    steps["episode_status"] = np.char.strip(steps["episode_status"])
    return steps
