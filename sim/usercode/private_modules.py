"""One car's own view of Python's modules: its clock, its dice and its copy of the user's files."""

import builtins
import datetime
import random
import time
from collections.abc import Callable, Mapping
from types import CodeType, ModuleType
from typing import Any

EPOCH = 1_700_000_000.0
TICK = 2e-6
"""Each reading is a little later than the last, as on a real clock: rewards divide by the gap."""


class PrivateModules:
    def __init__(
        self, code: Mapping[str, CodeType], sim_time: Callable[[], float], seed: str
    ) -> None:
        """`code` holds the user's files, compiled, by module name."""
        self._code, self._sim_time, self._seed = code, sim_time, seed
        self._readings = 0
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def load(self, name: str) -> ModuleType:
        module = self._modules[name] = ModuleType(name)
        vars(module).update(__builtins__=self._builtins, __file__=f"{name}.py")
        exec(_own_copy(self._code[name]), vars(module))
        return module

    def _import(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        if name in self._modules:
            return self._modules[name]
        if name in self._code:
            return self.load(name)
        module = builtins.__import__(name, *args, **kwargs)
        if module in (time, datetime, random):
            private = self._modules[name] = ModuleType(name)
            vars(private).update(vars(module) | self._replacements(module))
            return private
        return module

    def _now(self) -> float:
        self._readings += 1
        return EPOCH + self._sim_time() + self._readings * TICK

    def _replacements(self, module: ModuleType) -> dict[str, Any]:
        now = self._now
        if module is random:
            dice = random.Random(self._seed)
            return {name: getattr(dice, name) for name in random.__all__ if hasattr(dice, name)}
        if module is time:
            clocks = ("time", "monotonic", "perf_counter", "process_time")
            in_nanoseconds = {f"{clock}_ns": lambda: int(now() * 1e9) for clock in clocks}
            return dict.fromkeys(clocks, now) | in_nanoseconds | {"sleep": lambda seconds: None}

        class SimulatedDatetime(datetime.datetime):
            @classmethod
            def now(cls, tz: datetime.tzinfo | None = None) -> "SimulatedDatetime":
                return cls.fromtimestamp(now(), tz)

            @classmethod
            def utcnow(cls) -> "SimulatedDatetime":
                return cls.now(datetime.UTC).replace(tzinfo=None)

        return {"datetime": SimulatedDatetime}


def _own_copy(code: CodeType) -> CodeType:
    """Python tunes a code object to one set of globals, so a shared one would run slowly.

    Its constants cannot change, and are shared: one of them may be a whole racing line.
    """
    constants = (_own_copy(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_consts=tuple(constants))
