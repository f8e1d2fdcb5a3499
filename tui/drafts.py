"""Unsaved edits, kept on disk until they are saved or discarded, so that they outlive a crash."""

import json
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from tracks.errors import InputError
from tracks.storage import data_home, read_versioned, write_atomically

FORMAT = 1
_open_here: set[Path] = set()


class Orphan(NamedTuple):
    """A draft whose editor is gone."""

    written: datetime
    file: Path
    subject: str
    edits: Any


class Draft:
    """Each open editor has a file of its own, so that two apps never share one."""

    def __init__(self, subject: str) -> None:
        self._subject, self._edits = subject, None
        self._file = data_home() / "drafts" / f"{uuid.uuid4().hex}.json"
        _open_here.add(self._file)

    def keep(self, edits: Any) -> None:
        """None means that there are none."""
        if edits == self._edits:
            return
        if edits is None:
            self._file.unlink(missing_ok=True)
        else:
            facts = {"format": FORMAT, "subject": self._subject, "app": _app(None), "edits": edits}
            write_atomically(self._file, json.dumps(facts).encode())
        self._edits = edits

    def close(self) -> None:
        _open_here.discard(self._file)


def orphans() -> list[Orphan]:
    """The newest first."""
    found = []
    for file in set((data_home() / "drafts").glob("*.json")) - _open_here:
        with suppress(InputError, OSError, KeyError):
            facts = read_versioned(file, FORMAT, "is damaged.")
            if facts["app"] == _app(None) or facts["app"] != _app(facts["app"][0]):
                written = datetime.fromtimestamp(file.stat().st_mtime)
                found.append(Orphan(written, file, facts["subject"], facts["edits"]))
    return sorted(found, reverse=True)


def _app(pid: int | None) -> list[Any]:
    """This process, or another if it is running. Its start tells it from a later one of its id."""
    import psutil

    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return [process.pid, process.create_time()]
    return []
