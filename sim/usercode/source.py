"""Read a reward's source without running it."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from importlib.util import decode_source
from pathlib import Path

from sim.usercode.faults import Fault, RewardError
from tracks.errors import InputError

Sources = Mapping[str, str]
"""The text of reward_function.py, and of any files beside it that it imports, by file name."""


def decode(path: Path, content: bytes) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None


def parse(file: str, text: str) -> ast.Module:
    """Raises RewardError for any error that compiling would find."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, file, "exec", dont_inherit=True)
            return ast.parse(text, file)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", None)
        cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise RewardError(Fault(cause, file, line, line_of(text, line))) from None


def line_of(text: str, line: int | None) -> str:
    lines = text.split("\n")
    return lines[line - 1].strip()[:200] if line and line <= len(lines) else ""


def imports(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Each top-level package imported, with its line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name.partition(".")[0], node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0], node.lineno
