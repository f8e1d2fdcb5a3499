"""Share the cars of a slow reward among the cores.

Each car has its own copy of the reward, so the result is the same in any number of processes.
"""

import ast
import gc
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from agents.processes import guard
from agents.processes.job import cause_of_death
from agents.processes.worker import Channel, Worker
from sim.race.fleet import Fleet
from sim.race.reward import RewardHost
from sim.usercode.faults import Fault, RewardError
from sim.usercode.source import Sources, parse
from tracks.errors import InputError
from tracks.track import Floats, Track

WATCHED_CARS = 12
"""The reward's components are averaged over so many."""
SECONDS_FOR_EACH = 3e-6
"""A process is worth having for each so much that a call takes: about the cost of learning."""
MAX_PROCESSES, FEWEST_CARS_EACH = 16, 8
TIMED_CARS, TIMED_STEPS, TIMING_SECONDS = 16, 16, 0.2


class _Step(NamedTuple):
    reports: bytes
    objects: bytes
    new_tracks: dict[int, Track]


class RewardCrew:
    """Call `load`, then `rewards` after each step. Both raise RewardError."""

    def __init__(self, sources: Sources, fleet: Fleet, seed: int) -> None:
        self._sources, self._fleet, self._seed = sources, fleet, seed
        self.host = RewardHost(sources, fleet, seed, WATCHED_CARS)
        self._helpers: list[Worker] = []
        self._tracks_sent = fleet.routes[::2]
        self.components: dict[int, dict[str, float]] = {}

    def processes_worth_having(self, cores: int, on_stuck: Callable[[Fault], None]) -> int:
        most = min(cores, MAX_PROCESSES, len(self._fleet) // FEWEST_CARS_EACH)
        if most < 2 or _draws_from_numpy(self._sources):
            return 1
        return max(min(int(self._seconds_for_a_call(on_stuck) / SECONDS_FOR_EACH), most), 1)

    def hire(self, processes: int) -> None:
        """With this one, there will be so many."""
        self._helpers = [Worker(f"{__name__}:serve") for _ in range(processes - 1)]

    def load(self, sources: Sources, on_copy: Callable[[int], None]) -> None:
        self._sources, count = sources, len(self._helpers) + 1
        shares = [slice(first, None, count) for first in range(count)]
        self._shares = list(zip(self._helpers, shares[1:], strict=True))
        for helper, share in self._shares:
            helper.send_in_background((sources, self._fleet, self._seed, share))
        self.host.unload(sources)
        self.host.load(on_copy, shares[0])
        for helper in self._helpers:
            self._answer_of(helper)

    def rewards(self) -> Floats:
        if self._helpers:
            self._send_the_step()
        rewards, self.components = self.host.rewards(), self.host.components
        for helper, share in self._shares:
            rewards[share], components, printed = self._answer_of(helper)
            self.components = dict(sorted((self.components | components).items()))
            for line in printed:
                print(line)
        return rewards

    def close(self) -> None:
        for helper in self._helpers:
            helper.close()

    def _send_the_step(self) -> None:
        fleet, sent, self._tracks_sent = self._fleet, self._tracks_sent, self._fleet.routes[::2]
        new = {i: track for i, track in enumerate(self._tracks_sent) if track is not sent[i]}
        for helper, share in self._shares:
            reports, objects = (_rows(t)[share] for t in (fleet.reports, fleet.reported_objects))
            helper.send(_Step(reports.tobytes(), objects.tobytes(), new))

    def _answer_of(self, helper: Worker) -> Any:
        try:
            answer = helper.receive()
        except EOFError:
            raise cause_of_death(helper, self._sources) from None
        if isinstance(answer, InputError):
            raise answer
        return answer

    def _seconds_for_a_call(self, on_stuck: Callable[[Fault], None]) -> float:
        """On cars and copies that are then thrown away."""
        own, least = self._fleet, np.inf
        fleet = Fleet(own.routes[:1], own.model, own.rules, TIMED_CARS, sensors=own.sensors)
        host, straight_on = RewardHost(self._sources, fleet, 0), np.tile([0, 1.0], (len(fleet), 1))
        fleet.drive(straight_on)
        with guard.watching(host, on_stuck):
            try:
                host.load()
                deadline = time.perf_counter() + TIMING_SECONDS
                for _ in range(TIMED_STEPS):
                    fleet.drive(straight_on)
                    started = time.perf_counter()
                    host.rewards()
                    least = min(least, (ended := time.perf_counter()) - started)
                    if ended > deadline or fleet.cars["done"].any():
                        break
            except RewardError:
                return 0.0  # it may look these commands up in vain; training will find a real fault
        return least / len(fleet)


def serve(channel: Channel) -> None:
    """A helper. It is sent what to load, and then each _Step."""
    output = guard.capture_output()
    gc.set_threshold(guard.GARBAGE_THRESHOLD)
    with suppress(EOFError):
        message = channel.receive()
        while True:
            sources, fleet, seed, share = message
            tables = [_rows(table)[share] for table in (fleet.reports, fleet.reported_objects)]
            host = RewardHost(sources, fleet, seed, WATCHED_CARS)
            with guard.reporting(host, channel):
                host.load(cars=share)
                channel.send("loaded")
                while isinstance(message := channel.receive(), _Step):
                    for index, track in message.new_tracks.items():
                        fleet.replace_track(index, track)
                    for table, content in zip(tables, message[:2], strict=True):
                        table[:] = np.frombuffer(content, np.uint8).reshape(table.shape)
                    channel.send((host.rewards()[share], host.components, output.take_lines()))


def _rows(records: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """Each car's bytes, which are far quicker to copy than its fields."""
    return records.view(np.uint8).reshape(len(records), -1 if records.size else 0)


def _draws_from_numpy(sources: Sources) -> bool:
    """Its global generator is the one thing that cars share, so their order would matter."""
    for node in (node for file in sources.items() for node in ast.walk(parse(*file))):
        match node:
            case ast.Attribute(value=ast.Name(id="random"), attr="random"):
                pass
            case ast.Attribute(attr="random" | "rvs" | "sample") | ast.alias(name="numpy.random"):
                return True
            case ast.ImportFrom(module=str(module), names=names) if "numpy" in module:
                if "random" in module or any(name.name in ("random", "*") for name in names):
                    return True
    return False
