"""Where users' data lives, and how a file is read and written safely."""

import json
import os
import re
import uuid
from pathlib import Path
from typing import Any

import platformdirs

from tracks.errors import InputError

MAX_FILE_BYTES = 20_000_000


def data_home() -> Path:
    chosen = os.environ.get("HAIRPIN_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("hairpin", appauthor=False)


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 10**6} MB.")
    return content


def read_versioned(path: Path, newest: int, if_damaged: str) -> dict[str, Any]:
    """One of our own JSON files, whose "format" may not be above `newest`."""
    try:
        values: dict[str, Any] = json.loads(read_file(path))
        is_newer = values["format"] > newest
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} {if_damaged}") from None
    if is_newer:
        raise InputError(f"{path} was written by a newer Hairpin. Upgrade to open it.")
    return values


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever interrupts this, `path` holds either its old content or all of the new."""
    path = path.resolve()  # write through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def require_file_name(name: str) -> None:
    if re.search(r'[<>:"/\\|?*\x00-\x1f]', name) or not name.strip(" .") or len(name) > 100:
        raise InputError(f"{name!r} cannot be a file's name. Choose another.")


def require_new(file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} already exists. Name a new file.")


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Name a new or empty folder.")
