"""Read DeepRacer's steps from a simtrace CSV file, or from the SIM_TRACE_LOG lines of a raw log."""

import io
import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sim.race.rules import Status
from tracks.errors import InputError
from tracks.track import Floats

COLUMNS = (
    *("episode", "steps", "X", "Y", "yaw", "steer", "throttle", "action", "reward", "done"),
    *("all_wheels_on_track", "progress", "closest_waypoint", "track_len", "tstamp"),
    *("episode_status", "pause_duration", "obstacle_crash_counter"),
)
MOTION = ("episode", "steps", "x", "y", "yaw", "steer", "throttle", "tstamp", "episode_status")
WHOLE = (*MOTION, "reward", "progress", "closest_waypoint", "track_len", "all_wheels_on_track")
WORDS: dict[str, dict[str, int]] = {
    "episode_status": {status.name.lower(): status.value for status in Status},
    "all_wheels_on_track": {"true": 1, "false": 0, "1": 1, "0": 0},
}
"""The columns that hold words, and the numbers that they are read as."""
MARK = b"SIM_TRACE_LOG:"
_HEADER = re.compile(rb'\bsteps"? *([,;\t|])|([,;\t|]) *"?steps\b', re.IGNORECASE)


class _Table(NamedTuple):
    header: list[str]
    separator: bytes
    body: bytes
    """Line for line as in the file, but with every line that is no step left empty."""


def read_trace(name: str, content: bytes, columns: tuple[str, ...] = WHOLE) -> NDArray[Any]:
    """A record of numbers for each step. `name` is for messages."""
    if b"\0" in content[:4096]:
        raise InputError(f"{name}: not UTF-8 text. Unpack it, or save it as CSV UTF-8.")
    table = _table_in(content.removeprefix(b"\xef\xbb\xbf"))
    if missing := [column for column in columns if column not in table.header]:
        raise InputError(f"{name}: has no column {', '.join(missing)}. Give a whole simtrace.")
    try:
        values = _parsed(table, columns)
    except ValueError:
        raise InputError(f'{name}: a " opens a cell that never ends. Delete it.') from None
    is_blank = np.asarray(np.isnan(values).all(axis=1))
    largest = np.array([1e290 if column == "reward" else 1e12 for column in columns])
    is_bad = ~((values > -largest) & (values < largest)) & ~is_blank[:, None]
    if len(values) > 1 and not content.endswith(b"\n"):  # the last line may be half written
        is_blank[-1] |= is_bad[-1].any()
        is_bad[-1] = False
    if is_blank.all():
        raise InputError(f"{name}: holds no steps. Give a simtrace, or a simulator's log.")
    if is_bad.any():
        row, column = np.argwhere(is_bad)[0]
        raise InputError(
            f"{name}, line {row + 1}: not a step of a simtrace, since its {columns[column]} "
            "cannot be read. Mend or delete that line."
        )
    return values[~is_blank].view([(column, float) for column in columns])[:, 0]


def _table_in(content: bytes) -> _Table:
    header, separator = [column.lower() for column in COLUMNS], b","
    if MARK in content:
        lines = (line.partition(MARK)[2].rstrip(b'"') for line in content.splitlines())
        content = b"\n".join(lines)
    elif found := _HEADER.search(content, 0, 10_000):
        start = max(content.rfind(end, 0, found.start()) for end in (b"\n", b"\r")) + 1
        line, separator = content[start : start + 10_000].splitlines()[0], found[1] or found[2]
        header = [_plain(cell.decode(errors="replace")) for cell in line.split(separator)]
        above = b"\n" * len(content[:start].splitlines())
        content = above + content[start:].replace(line, b"")  # joined files repeat their header
    if b"#" in content:
        content = re.sub(rb"(?m)^#[^\r\n]*", b"", content)
    # A continuous action is logged as [steer speed], and by some versions as [steer, speed].
    if (first := re.search(rb"\[[^][\n]*\]", content[:100_000])) and separator in first[0]:
        content = re.sub(rb"\[[^][\n]*\]", b"-1", content)
    return _Table(header, separator, content)


def _parsed(table: _Table, columns: tuple[str, ...]) -> Floats:
    """A row for each line. A cell that makes no sense reads as infinity, an empty one as NaN."""
    places = [table.header.index(column) for column in columns]

    def read(numbers: type) -> pd.DataFrame:
        # An empty first row sets the width, so that a short row cannot.
        return pd.read_csv(
            io.BytesIO(b"".join([table.separator * max(places), b"\n", table.body])),
            sep=table.separator.decode(),
            header=None,
            usecols=places,
            dtype={i: object if table.header[i] in WORDS else numbers for i in places},
            skipinitialspace=True,
            skip_blank_lines=False,
            encoding_errors="replace",
        )

    try:
        frame = read(float)
    except ValueError:
        frame = read(object)
    values = np.empty((len(frame), len(columns)))
    for index, (place, column) in enumerate(zip(places, columns, strict=True)):
        cells = frame[place].to_numpy()
        if cells.dtype == object:
            codes, texts = pd.factorize(cells)
            cells = np.array([*(_value(column, text) for text in texts), np.nan])[codes]
        values[:, index] = cells
    return values[1:]


def _value(column: str, text: str) -> float:
    if not text.strip():
        return np.nan
    if column in WORDS:
        return WORDS[column].get(_plain(text), np.inf)
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.inf


def _plain(word: object) -> str:
    return str(word).strip('" ').lower().replace(" ", "_")
