"""Find the logs in a file, a DRFC folder or a console archive. Nothing is unpacked to disk."""

import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from numpy.typing import NDArray

from agents.logs.simtrace import MARK, WHOLE, read_trace
from tracks.errors import InputError
from tracks.storage import read_file

MAX_LOG_BYTES = 2_000_000_000
"""Of all the logs that are read together, or all that an archive holds."""
SIDE_FILES = ("model_metadata.json", "hyperparameters.json", "run.env", "track.npy")
Readers = Mapping[PurePosixPath, Callable[[], bytes]]


class Trace(NamedTuple):
    path: PurePosixPath
    steps: NDArray[Any]
    world: str | None
    """The track that a raw log names."""

    @property
    def is_evaluation(self) -> bool:
        place = f"{self.path.parent.name}/{self.path.name}".lower()
        return bool(re.search(r"(^|/)(evaluation|leaderboard)", place))

    @property
    def iteration(self) -> int | None:
        named = re.match(r"(\d+)-iteration", self.path.name, re.IGNORECASE)
        return int(named[1]) if named else None


class Bundle(NamedTuple):
    traces: list[Trace]
    side_files: dict[str, bytes]
    """Whichever of SIDE_FILES came with them."""


def open_bundle(path: Path, columns: tuple[str, ...] = WHOLE) -> Bundle:
    path = path.expanduser()
    if path.is_dir():
        files = [file for file in path.rglob("*") if _is_wanted(file) and file.is_file()]
    elif path.name.lower().endswith((".tar.gz", ".tgz", ".tar", ".zip")):
        return _read(path, dict(_unpacked(path)), columns)
    else:
        return Bundle([_trace(PurePosixPath(path), _reader(path)(), columns)], {})
    readers = {PurePosixPath(file): _reader(file) for file in files}
    _require_fits(path, sum(Path(file).stat().st_size for file in _logs_among(readers)))
    return _read(path, readers, columns)


def _read(source: Path, readers: Readers, columns: tuple[str, ...]) -> Bundle:
    def trace(path: PurePosixPath) -> Trace | None:
        content = readers[path]()
        is_log = path.suffix.lower() == ".log"
        # A run that was stopped leaves a file with no steps, and a trainer's log has none.
        has_steps = MARK in content if is_log else len(content[:5000].strip().splitlines()) > 1
        return _trace(path, content, columns) if has_steps else None

    with ThreadPoolExecutor(2) as pool:  # pandas lets go of the interpreter while it parses
        traces = list(filter(None, pool.map(trace, _logs_among(readers))))
    if not traces:
        raise InputError(
            f"{source} holds no simtrace (N-iteration.csv) or simulator log with steps."
        )
    deepest_first = sorted(readers, key=lambda path: -len(path.parts))
    sides = {path.name.lower(): path for path in deepest_first if path.name.lower() in SIDE_FILES}
    return Bundle(traces, {name: readers[path]() for name, path in sides.items()})


def _logs_among(readers: Readers) -> list[PurePosixPath]:
    """Simtraces if there are any, since a raw log beside them holds the same steps."""
    for ending in ("-iteration.csv", ".log", ".csv"):
        if paths := [path for path in readers if path.name.lower().endswith(ending)]:
            return sorted(paths, key=lambda path: (path.parent, len(path.name), path.name))
    return []


def _trace(path: PurePosixPath, content: bytes, columns: tuple[str, ...]) -> Trace:
    world = re.search(rb" \* /WORLD_NAME: (\w+)", content[: content.find(MARK, 0, 10**6) + 1])
    return Trace(
        path, read_trace(str(path), content, columns), world[1].decode() if world else None
    )


def _is_wanted(path: Path | PurePosixPath) -> bool:
    name = path.name.lower()
    return name in SIDE_FILES or (name.endswith((".csv", ".log")) and not name.startswith("._"))


def _reader(file: Path) -> Callable[[], bytes]:
    return partial(read_file, file, MAX_LOG_BYTES)


def _unpacked(archive: Path) -> Iterator[tuple[PurePosixPath, Callable[[], bytes]]]:
    total = 0
    try:
        for name, size, read in _members(archive):
            _require_fits(archive, total := total + size)
            if _is_wanted(path := PurePosixPath(f"{archive}/{name}")):
                yield path, partial(bytes, read())
    except OSError as error:
        cause = error.strerror or "not a whole archive"
        raise InputError(f"{archive}: {cause}. Check the path, or download it again.") from None
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{archive}: not a whole, plain archive. Download it again.") from None


def _members(archive: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                yield entry.filename, entry.file_size, partial(zipped.read, entry)
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (file := tar.extractfile(member)):
                    yield member.name, member.size, file.read


def _require_fits(source: Path, size: int) -> None:
    if size > MAX_LOG_BYTES:
        raise InputError(
            f"{source} holds more than the limit of {MAX_LOG_BYTES // 10**9} GB. Give a part of it."
        )
