"""Run a user's reward for a fleet, with one copy of its module for each car."""

import ast
import inspect
import logging
import marshal
import math
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from types import FrameType, ModuleType

import numpy as np

from sim.race.faults import REWARD_FILE, Fault, RewardError
from sim.race.fleet import Fleet
from sim.race.params import Params, ParamsBuilder
from sim.race.private_modules import PrivateModules
from sim.race.reference import REFERENCE
from sim.race.source import Sources, line_of, parse
from tracks.errors import did_you_mean
from tracks.track import Floats

FUNCTION = "reward_function"
RETURN_LINE = "__return_line__"


class RewardHost:
    """Call `load` once, then `rewards` after each step. Both raise RewardError.

    Attributes:
        busy_with: A new object for each call into the user's code, and None between calls, so
            that another thread can tell when one is stuck.
    """

    def __init__(self, sources: Sources, fleet: Fleet, seed: int) -> None:
        self._sources, self._fleet, self._seed = sources, fleet, seed
        self._params = ParamsBuilder(fleet)
        self._modules: list[ModuleType] = []
        self._functions: list[Callable[[Params], float]] = []
        self.busy_with: tuple[int, Params | None] | None = None

    @property
    def loaded(self) -> bool:
        return len(self._functions) == len(self._fleet)

    def load(self, on_copy: Callable[[int], None] = lambda copies: None) -> None:
        code = {
            file.removesuffix(".py"): marshal.dumps(
                compile(_marking_returns(parse(file, text)), file, "exec", dont_inherit=True)
            )
            for file, text in self._sources.items()
        }
        np.random.seed(self._seed % 2**32)
        # Dataclasses and pickle look a class's module up by name.
        sys.modules.update({name: ModuleType(name) for name in code if name not in sys.modules})
        clocks = self._fleet.reports["sim_time"]
        handlers: dict[logging.Logger, list[logging.Handler]] = {}
        for car in range(len(self._fleet)):
            modules = PrivateModules(code, partial(clocks.item, car), f"{self._seed}/{car}")
            self.busy_with = (car, None)
            try:
                self._modules.append(modules.load(FUNCTION))
            except BaseException as error:
                raise RewardError(self._exception_fault(error)) from None
            finally:
                self.busy_with = None
            self._functions.append(self._function_of(self._modules[car]))
            handlers = handlers or {logger: logger.handlers[:] for logger in _loggers()}
            on_copy(car + 1)
        for logger, first_copys in handlers.items():
            logger.handlers = first_copys  # or each record would be printed once for every car

    def rewards(self) -> Floats:
        """For the fleet's last step. A step that makes no call earns 0."""
        rewards = [0.0] * len(self._fleet)
        functions, isfinite = self._functions, math.isfinite
        try:
            for call in self._params():
                car, params = self.busy_with = call
                try:
                    result = functions[car](params)
                except BaseException as error:
                    raise RewardError(self._exception_fault(error)) from None
                try:
                    rewards[car] = reward = float(result)
                except Exception:
                    reward = math.nan
                if not isfinite(reward):
                    raise RewardError(self._result_fault(car, result))
        finally:
            self.busy_with = None
        return np.array(rewards)

    def fault(self, cause: str, stack: Iterable[tuple[FrameType, int]]) -> Fault:
        """A fault of the call under way, at the innermost of the user's lines in `stack`."""
        places = [(frame.f_code.co_filename, line) for frame, line in stack]
        users = [place for place in places if place[0] in self._sources]
        file, line = users[-1] if users else (REWARD_FILE, None)
        return self._fault_at(cause, file, line)

    def _fault_at(self, cause: str, file: str, line: int | None) -> Fault:
        params: Params = {}
        if (call := self.busy_with) and call[1] is not None:
            params = dict(self._params())[call[0]]  # built anew: the reward may have changed them
            params["waypoints"] = list(params["waypoints"])
        return Fault(cause[:500], file, line, line_of(self._sources[file], line), params)

    def _exception_fault(self, error: BaseException) -> Fault:
        cause = "".join(traceback.format_exception_only(error)).strip()
        if isinstance(error, KeyError) and error.args and isinstance(error.args[0], str):
            cause += "." + did_you_mean(error.args[0], REFERENCE.keys() - {error.args[0]})
        return self.fault(cause, traceback.walk_tb(error.__traceback__))

    def _result_fault(self, car: int, result: object) -> Fault:
        cause = f"returned {reprlib.repr(result)}. A reward must be a finite number."
        if result is None:
            cause = "returned None. End every path through the function with `return <number>`."
        return self._fault_at(cause, REWARD_FILE, getattr(self._modules[car], RETURN_LINE, None))

    def _function_of(self, module: ModuleType) -> Callable[[Params], float]:
        function: Callable[[Params], float] | None = getattr(module, FUNCTION, None)
        if not callable(function):
            raise RewardError(Fault(f"there is no `def {FUNCTION}(params):`. Add it."))
        try:
            inspect.signature(function).bind({})
        except TypeError:
            cause = f"{FUNCTION} must take the one argument `params`, and read its values from it."
            line = getattr(getattr(function, "__code__", None), "co_firstlineno", None)
            raise RewardError(self._fault_at(cause, REWARD_FILE, line)) from None
        return function


def _marking_returns(tree: ast.Module) -> ast.Module:
    """Make the reward function note the line that it returns from, to place a bad result."""

    def mark(line: int | None) -> ast.stmt:
        return ast.Assign([ast.Name(RETURN_LINE, ast.Store())], ast.Constant(line))

    class Marker(ast.NodeTransformer):
        def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
            return [ast.copy_location(mark(node.lineno), node), node]

        def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
            return node

    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == FUNCTION:
            Marker().generic_visit(node)
            node.body = [ast.Global([RETURN_LINE]), *node.body, mark(node.end_lineno)]
    return ast.fix_missing_locations(tree)


def _loggers() -> list[logging.Logger]:
    named = logging.root.manager.loggerDict.values()
    return [logging.root, *(logger for logger in named if isinstance(logger, logging.Logger))]
