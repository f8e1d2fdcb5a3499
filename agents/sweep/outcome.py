"""What a trial comes back with, and where a sweep keeps it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from tracks.errors import InputError
from tracks.storage import read_versioned, write_atomically
from tracks.validation import validated

FORMAT = 1


class Outcome(BaseModel):
    format: int = FORMAT
    error: str | None = None
    attempts: int = 1
    total_s: float | None = None
    """The median of five races, and the geometric mean of that over the tracks it is judged on."""
    clean_share: float = 0.0
    steps: int = 0
    seconds: float = 0.0


class Returned(NamedTuple):
    outcome: Outcome
    files: dict[str, bytes]
    """Of its run."""


def keep(folder: Path, key: str, returned: Returned) -> None:
    """The outcome last, since that is what marks the trial as done."""
    run = (folder / key).resolve()
    for name, content in returned.files.items():
        if run in (path := (run / name).resolve()).parents:
            write_atomically(path, content)
    write_atomically(folder / f"{key}.json", returned.outcome.model_dump_json(indent=2).encode())


def kept(folder: Path, key: str) -> Outcome | None:
    """None if it has yet to succeed."""
    if (file := folder / f"{key}.json").exists():
        with suppress(InputError):
            outcome = validated(Outcome, read_versioned(file, FORMAT, "is damaged."))
            return None if outcome.error else outcome
    return None
