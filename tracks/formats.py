"""Track files: DeepRacer's .npy, and the centre-line CSV of TUM and F1TENTH."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracks.errors import InputError
from tracks.storage import read_file
from tracks.track import Floats, Track, cross, from_centre_line, leftward

SUFFIXES = (".npy", ".csv")
MIN_WAYPOINTS, MAX_WAYPOINTS = 4, 50_000
MIN_LENGTH, MAX_LENGTH = 2.0, 5000.0
MIN_WIDTH, MAX_WIDTH = 0.2, 5.0
FULL_SIZE_SCALE = 10
"""A road wider than MAX_WIDTH is a full-size one, and shrinks by this factor."""

NEEDED = "A track needs the columns x_m, y_m, w_tr_right_m, w_tr_left_m."


def read_track(path: Path) -> Track:
    content = read_file(path)
    try:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError("a track is a DeepRacer .npy file or a TUM or F1TENTH .csv file.")
        parse = parse_npy if path.suffix.lower() == ".npy" else parse_csv
        return parse(path.stem, content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def npy_bytes(track: Track) -> bytes:
    """DeepRacer's layout: centre, inner border, outer border."""
    clockwise = track.direction == "clockwise"
    borders = (track.right, track.left) if clockwise else (track.left, track.right)
    file = io.BytesIO()
    np.save(file, np.hstack([track.centre, *borders]))
    return file.getvalue()


def parse_npy(name: str, content: bytes) -> Track:
    try:
        table = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except Exception:  # a damaged header raises anything from TokenError to MemoryError
        raise InputError(
            "not a whole .npy file of plain numbers (pickled objects are never loaded). "
            "Download it again, or save it with numpy.save from a float array."
        ) from None
    if table.ndim != 2 or table.shape[1] != 6 or table.dtype.kind not in "fiu":
        racing_line = " That looks like a racing line." if table.shape[1:] == (2,) else ""
        raise InputError(
            f"holds {table.dtype} in the shape {table.shape}.{racing_line} A track has six numbers "
            "in each row: x and y of the centre, the inner border and the outer border."
        )
    centre, inner, outer = np.hsplit(_joined_up(table.astype(np.float64)), 3)
    inner_is_left = ((inner - outer) * leftward(centre)).sum() > 0
    return _drivable(Track(name, centre, *((inner, outer) if inner_is_left else (outer, inner))))


def parse_csv(name: str, content: bytes) -> Track:
    table = _csv_table(content.decode("utf-8-sig", errors="replace"))
    moved = np.diff(table[:, :2], axis=0, prepend=np.inf).any(axis=1)
    table = _joined_up(table[moved])
    return _drivable(from_centre_line(name, table[:, :2], table[:, 3], table[:, 2]))


def _csv_table(text: str) -> Floats:
    """Rows of x, y, right and left. Text above the numbers is a title, a comment or the header."""
    if "\0" in text:
        raise InputError("not UTF-8 text. Save it as CSV UTF-8.")
    rows: list[list[float]] = []
    header: list[set[str]] = []
    for number, line in enumerate(text.splitlines(), start=1):
        is_comment = re.match(r" *#(?![A-Z/0]+[!?]|N/A)", line)  # not a spreadsheet's #DIV/0!
        cells = _cells(line.lstrip("# ") if is_comment else line)
        if not rows and (is_comment or _is_title(cells)):
            words = [set(re.findall("[a-z]+", cell.lower())) for cell in cells]
            header = words if {"x", "y"} <= set().union(*words) else header
        elif cells and not is_comment:
            if not rows:
                columns, most = _columns(header, len(cells))
            if not max(columns) < len(cells) <= most:
                raise InputError(f"line {number} has {len(cells)} values, not {most}. {NEEDED}")
            rows.append([_number(cells[column], number) for column in columns])
            if min(rows[-1][2:]) < 0:
                raise InputError(f"line {number} has a negative width. Make it positive.")
    return np.array(rows).reshape(-1, 4)


def _cells(line: str) -> list[str]:
    line = line.strip(" ")[:10_000]
    separator = next((mark for mark in ";\t|," if mark in line), " ")
    cells = [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    ]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _columns(header: list[set[str]], count: int) -> tuple[list[int], int]:
    """Where x, y, right and left are in a row of `count` cells, and the most cells allowed."""
    names = ({"x"}, {"y"}, {"right", "r", "wr"}, {"left", "l", "wl"})
    found = [next((i for i, words in enumerate(header) if name & words), -1) for name in names]
    if len(set(found) - {-1}) == 4 and max(found) < count:
        return found, len(header)
    if len(header) == count:
        raise InputError(
            f"its header names no right and left widths. Is it a racing line? {NEEDED}"
        )
    return [0, 1, 2, 3], 4


def _is_title(cells: list[str]) -> bool:
    numbers = sum(bool(re.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?", cell)) for cell in cells)
    return numbers <= max(len(cells) / 2, 1)


def _number(cell: str, line: int) -> float:
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"line {line}: {cell[:40]!r} is not a number. Mend or delete that line.")
    return value


def _joined_up(table: Floats) -> Floats:
    """Check the rows and, if the road comes back to its start, end it exactly there."""
    if not MIN_WAYPOINTS <= len(table) <= MAX_WAYPOINTS:
        raise InputError(
            f"has {len(table):,} waypoints. A track needs {MIN_WAYPOINTS} to {MAX_WAYPOINTS:,}."
        )
    usable = (np.abs(table) < 1e8).all(axis=1)
    if not usable.all():
        raise InputError(
            f"waypoint {usable.argmin()} holds NaN or a huge number. Mend or delete that row."
        )
    steps = np.diff(table[:, :2], axis=0)
    spacing = np.linalg.norm(steps, axis=1)
    if np.count_nonzero(spacing > 1e-6) < MIN_WAYPOINTS - 1:
        raise InputError(f"has fewer than {MIN_WAYPOINTS} different waypoints. Add some.")
    gap = np.linalg.norm(table[-1, :2] - table[0, :2])
    if gap < 1e-4:
        return np.vstack([table[:-1], table[0]])
    is_loop = gap <= min(2.5 * spacing.max(), spacing.sum() / 2)
    return np.vstack([table, table[0]]) if is_loop else table


def _drivable(track: Track) -> Track:
    import shapely  # slow to import, and our own circuits do without it

    notes = []
    if track.width > MAX_WIDTH:
        notes.append(
            f"A full-size circuit of {track.length:,.0f} m, scaled 1:{FULL_SIZE_SCALE} to the car."
        )
        lines = (line / FULL_SIZE_SCALE for line in (track.centre, track.left, track.right))
        track = Track(track.name, next(lines), next(lines), next(lines))
    if not (MIN_WIDTH <= track.width <= MAX_WIDTH and MIN_LENGTH <= track.length <= MAX_LENGTH):
        raise InputError(
            f"the road is {track.length:,.1f} m long and {track.width:,.2f} m wide. It must be "
            f"{MIN_LENGTH:g} to {MAX_LENGTH:,g} m long and {MIN_WIDTH:g} to {MAX_WIDTH:g} m wide "
            "(or full size). Check that its units are metres."
        )
    backwards = cross(np.diff(track.centre, axis=0), (track.left - track.right)[:-1]) < 0
    if backwards.mean() > 0.2:
        raise InputError("its borders keep changing sides. Put the rows in driving order.")
    if not shapely.LineString(track.centre).is_simple:
        notes.append("The road crosses itself; cars pass there as if over a bridge.")
    return replace(track, note=" ".join(notes))
