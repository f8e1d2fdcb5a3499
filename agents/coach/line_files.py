"""Export a racing line. The file's ending chooses the form."""

import io
from pathlib import Path

import numpy as np

from agents.coach.washes import line_wash
from tracks.errors import InputError
from tracks.racing_line import RacingLine
from tracks.storage import write_new


def write_line(line: RacingLine, file: Path) -> None:
    writers = {".npy": _npy, ".csv": _csv, ".py": _python, ".png": _png}
    if file.suffix.lower() not in writers:
        raise InputError(f"{file}: name a file that ends in one of {', '.join(writers)}.")
    write_new(file, writers[file.suffix.lower()](line))


def _npy(line: RacingLine) -> bytes:
    np.save(file := io.BytesIO(), line.rows)
    return file.getvalue()


def _csv(line: RacingLine) -> bytes:
    header = "x,y,speed,seconds"
    np.savetxt(file := io.BytesIO(), line.table, "%.5f", ",", header=header, comments="")
    return file.getvalue()


def _python(line: RacingLine) -> bytes:
    rows = "".join(f"    ({x:.5f}, {y:.5f}, {v:.3f}, {t:.5f}),\n" for x, y, v, t in line.table)
    return f"# x, y, speed, seconds from the point before\nRACING_LINE = (\n{rows})\n".encode()


def _png(line: RacingLine) -> bytes:
    from agents.pictures import png_of  # matplotlib is slow to import

    return png_of(f"{line.track.name}: {line.summary}", line.track, [line_wash(line)])
