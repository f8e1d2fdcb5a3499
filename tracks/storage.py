"""Where users' data lives, and how a file is read and written safely."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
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


def json_object(path: Path, content: bytes, make_object: Any = dict) -> dict[str, Any]:
    try:
        values = json.loads(content, object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, {_json_problem(error)}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: not JSON in UTF-8. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise InputError(f'{path}: must hold one object, as {{"key": value}}.')
    return values


def read_versioned(path: Path, newest: int, if_damaged: str) -> dict[str, Any]:
    """One of our own JSON files, whose "format" may not be above `newest`."""
    content = read_file(path)
    try:
        values = json_object(path, content)
    except InputError as error:
        raise InputError(f"{path} {if_damaged}\n{error}") from None
    if not (version := str(values.get("format"))).isdecimal():
        raise InputError(f'{path} {if_damaged} It has no "format" number.')
    if float(version) > newest:
        raise InputError(f"{path} was written by a newer Hairpin. Upgrade to open it.")
    return values


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """An error in writing names no file, or a temporary one. Make it name this."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever interrupts this, `path` holds either its old content or all of the new."""
    path = path.resolve()  # write through a link, not over it
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_new(path: Path, content: bytes) -> None:
    """Long work asks `require_new` first. This asks again, since a file may have come meanwhile."""
    require_new(path)
    write_atomically(path, content)


def write_edited(path: Path, content: bytes, opened: bytes | None) -> list[Path]:
    """If the file is no longer what was `opened`, a copy of it is kept first. Returns any copy."""
    copies = []
    if path.exists() and (theirs := read_file(path)) not in (opened, content):
        names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copies.append(next(copy for copy in names if not copy.exists()))
        write_atomically(copies[0], theirs)
    write_atomically(path, content)
    return copies


def remove_leftovers(folder: Path) -> None:
    """Of writes that were killed. Nothing else may be writing there."""
    for draft in folder.rglob(f".{'[0-9a-f]' * 32}.tmp"):
        draft.unlink()


def fill_folder(folder: Path, files: Mapping[str, bytes], is_ours: bool = False) -> None:
    """A new or empty one, in order. If that fails it is left as it was, or removed if `is_ours`."""
    require_empty(folder)
    is_ours = is_ours or not folder.exists()
    try:
        for name, content in files.items():
            write_atomically(folder / name, content)
    except BaseException:
        for entry in {folder / Path(name).parts[0] for name in files}:
            with suppress(OSError):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        with suppress(OSError):
            if is_ours:
                folder.rmdir()
        raise


def require_file_name(name: str) -> None:
    if re.search(r'[<>:"/\\|?*\x00-\x1f]', name) or not name.strip(" .") or len(name) > 100:
        raise InputError(f"{name!r} cannot be a file's name. Choose another.")


def require_new(file: Path) -> None:
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} already exists. Name a new file.")


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Name a new or empty folder.")


def _json_problem(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    remedy = "Mend the JSON there."
    if not error.doc.strip():
        remedy = "The file is empty: it needs at least {}."
    elif after.startswith(("//", "/*", "#")):
        remedy = "JSON allows no comments: delete this one."
    elif after.startswith(",") or (before.endswith(",") and after.startswith(("}", "]"))):
        remedy = "Delete the comma after the last item."
    elif "delimiter" in error.msg and "','" in error.msg:
        remedy = "Add a comma after the item before."
    return f"line {error.lineno}, column {error.colno}: {error.msg}. {remedy}"
