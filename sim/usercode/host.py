"""Load a user's function, and turn whatever goes wrong in it into a Fault."""

import ast
import inspect
import math
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable
from types import CodeType, FrameType, ModuleType
from typing import Any, ClassVar

import numpy as np

from sim.usercode.faults import Fault, RewardError
from sim.usercode.private_modules import PrivateModules
from sim.usercode.source import Sources, line_of, parse
from tracks.errors import did_you_mean

RETURN_LINE = "__return_line__"


class Host:
    """Runs the function FUNCTION of the file FUNCTION.py. Its methods raise RewardError.

    Attributes:
        busy_with: A new object for each call into the user's code, and None between calls, so
            that another thread can tell when one is stuck.
        loaded: False while the file's top level may still be running.
    """

    FUNCTION: ClassVar[str]
    ARGUMENTS: ClassVar[tuple[str, ...]]

    def __init__(self, sources: Sources, seed: int, owns_process: bool = True) -> None:
        """NumPy's global generator is seeded only in a process of our own."""
        self._owns_process = owns_process
        self._seed, self._file = seed, f"{self.FUNCTION}.py"
        self.unload(sources)

    def unload(self, sources: Sources) -> None:
        """Forget all that was loaded. These sources are the next to be."""
        self._sources = sources
        self._code: dict[str, CodeType] = {}
        self._modules: dict[int, ModuleType] = {}
        self._functions: dict[int, Callable[..., float]] = {}
        self.busy_with: Any = None
        self.loaded = False

    def given(self) -> dict[str, Any]:
        """What the call under way was handed, by name."""
        raise NotImplementedError

    def fault(self, cause: str, stack: Iterable[tuple[FrameType, int]]) -> Fault:
        """A fault of the call under way, at the innermost of the user's lines in `stack`."""
        places = [(frame.f_code.co_filename, line) for frame, line in stack]
        users = [place for place in places if place[0] in self._sources]
        file, line = users[-1] if users else (self._file, None)
        return self._fault_at(cause, file, line)

    def _load_copy(self, copy: int, sim_time: Callable[[], float]) -> None:
        self._code = self._code or self._compile()
        modules = PrivateModules(self._code, sim_time, f"{self._seed}/{copy}")
        self.busy_with = modules
        try:
            self._modules[copy] = modules.load(self.FUNCTION)
        except BaseException as error:
            raise self._raised(error) from None
        finally:
            self.busy_with = None
        self._functions[copy] = self._function_of(self._modules[copy])

    def _compile(self) -> dict[str, CodeType]:
        code = {}
        for file, text in self._sources.items():
            tree = _marking_returns(parse(file, text), self.FUNCTION)
            name = file.removesuffix(".py")
            code[name] = compile(tree, file, "exec", dont_inherit=True)
            sys.modules.setdefault(name, ModuleType(name))  # dataclasses look their module up
        if self._owns_process:
            np.random.seed(self._seed % 2**32)
        return code

    def _function_of(self, module: ModuleType) -> Callable[..., float]:
        function: Callable[..., float] | None = getattr(module, self.FUNCTION, None)
        heading = f"`def {self.FUNCTION}({', '.join(self.ARGUMENTS)}):`"
        if not callable(function):
            raise RewardError(Fault(f"there is no {heading}. Add it.", self._file))
        if adapted := self._adapted(function):
            return adapted
        cause = f"the function takes other arguments. Write it as {heading}."
        line = getattr(getattr(function, "__code__", None), "co_firstlineno", None)
        raise RewardError(self._fault_at(cause, self._file, line))

    def _adapted(self, function: Callable[..., float]) -> Callable[..., float] | None:
        """The function as one that takes ARGUMENTS, if it can be."""
        return function if takes(function, len(self.ARGUMENTS)) else None

    def _fault_at(self, cause: str, file: str, line: int | None) -> Fault:
        given = self.given() if self.loaded and self.busy_with else {}
        return Fault(cause[:500], file, line, line_of(self._sources[file], line), given)

    def _raised(self, error: BaseException) -> RewardError:
        cause = "".join(traceback.format_exception_only(error)).strip()
        if self.loaded and isinstance(error, KeyError) and error.args:
            key = str(error.args[0])
            cause += "." + did_you_mean(key, self.given().keys() - {key})
        return RewardError(self.fault(cause, traceback.walk_tb(error.__traceback__)))

    @staticmethod
    def _as_number(result: Any) -> float:
        try:
            return float(result)
        except Exception:
            return math.nan

    def _returned(self, result: object, copy: int, limit: str = "") -> RewardError:
        cause = f"returned {reprlib.repr(result)}. A reward must be a finite number{limit}."
        if result is None:
            cause = "returned None. End every path through the function with `return <number>`."
        line = getattr(self._modules[copy], RETURN_LINE, None)
        return RewardError(self._fault_at(cause, self._file, line))


def takes(function: Callable[..., float], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _marking_returns(tree: ast.Module, function: str) -> ast.Module:
    """Make the reward function note the line that it returns from, to place a bad result."""

    def mark(line: int | None) -> ast.stmt:
        return ast.Assign([ast.Name(RETURN_LINE, ast.Store())], ast.Constant(line))

    class Marker(ast.NodeTransformer):
        def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
            return [ast.copy_location(mark(node.lineno), node), node]

        def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
            return node

    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            Marker().generic_visit(node)
            node.body = [ast.Global([RETURN_LINE]), *node.body, mark(node.end_lineno)]
    return ast.fix_missing_locations(tree)
