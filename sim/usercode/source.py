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
_INTROSPECTION = {
    *("locals", "vars", "globals", "eval", "exec", "getattr", "setattr", "*"),
    *("inspect", "sys", "traceback", "gc", "pdb", "breakpoint", "f_locals"),
}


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


def keys_read(tree: ast.Module, function: str) -> set[str] | None:
    """Of the dict that a function is given, if it only ever looks up keys that it spells out.

    None wherever the dict could go unseen: to another function, a decorator, or `locals()`.
    """
    nodes = list(ast.walk(tree))
    words = [
        word
        for node in nodes
        for part in ("id", "attr", "name", "asname")
        if (word := getattr(node, part, None))
    ]
    found = [n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == function]
    if len(found) != 1 or words.count(function) != 1 or _INTROSPECTION.intersection(words):
        return None
    if (
        found[0].decorator_list
        or len(arguments := found[0].args.args) != 1
        or found[0].args.posonlyargs
    ):
        return None

    def is_the_dict(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == arguments[0].arg

    inside = list(ast.walk(found[0]))
    keys = []
    for node in inside:
        match node:
            case ast.Subscript(owner, ast.Constant(str(key))) | ast.Call(
                ast.Attribute(owner, "get"), [ast.Constant(str(key)), *_]
            ) if is_the_dict(owner):
                keys.append(key)
    return set(keys) if len(keys) == sum(map(is_the_dict, inside)) else None
