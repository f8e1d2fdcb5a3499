"""Keep a worker useful whatever a user's reward does in it: print, grow, or never return."""

import _thread
import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import psutil

from agents.processes.worker import Channel
from sim.usercode.faults import Fault, RewardError
from sim.usercode.host import Host
from tracks.errors import InputError

CALL_SECONDS, LOAD_SECONDS = 5, 15
FROZEN_SECONDS = 20
"""For native code that holds the interpreter, so that not even the watching thread can run."""
TICK = 0.1
MEMORY_BYTES, MEMORY_VARIABLE = 4e9, "HAIRPIN_REWARD_GB"
GARBAGE_THRESHOLD = 50_000
"""For `gc`. A step's `params` are thousands of short-lived lists."""
MAX_LINES, MAX_LINE_LENGTH = 200, 500


class Output:
    """Stands in for stdout and stderr, and keeps only the latest of what is written."""

    def __init__(self) -> None:
        self._pieces: deque[object] = deque(maxlen=20 * MAX_LINES)
        self.write = self._pieces.append  # no Python in between: some rewards print on every step

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.__stderr__, name)

    def flush(self) -> None:
        """There is nothing to wait for."""

    def take_lines(self) -> list[str]:
        was_full = len(self._pieces) == self._pieces.maxlen
        pieces = [str(self._pieces.popleft())[:10_000] for _ in range(len(self._pieces))]
        *lines, unfinished = "".join(pieces).split("\n")[was_full:] or [""]
        if len(unfinished) > MAX_LINE_LENGTH:
            lines.append(unfinished)
        elif unfinished and not self._pieces:
            self._pieces.appendleft(unfinished)
        return [_printable(line[:MAX_LINE_LENGTH]) for line in lines[-MAX_LINES:]]


def capture_output() -> Output:
    sys.stdout = sys.stderr = output = Output()
    return output


@contextmanager
def watching(host: Host, on_stuck: Callable[[Fault], None]) -> Iterator[None]:
    """If a call goes on too long or memory swells, call `on_stuck`, and then end the process.

    It is for the main thread. For a long call, `on_stuck` is called from another.
    """
    driver, stop, process = threading.get_ident(), threading.Event(), psutil.Process()
    allowed = _memory_allowed()
    ceiling = process.memory_info().rss + allowed

    def give_up(fault: Fault) -> None:
        sys.setswitchinterval(1e-5)  # or a loop would starve this thread
        try:
            on_stuck(fault)
        finally:
            os._exit(1)

    def blame_for_memory(frame: FrameType | None, event: str = "call", _: object = None) -> None:
        """In the reward's own thread, so that the growth stops."""
        if host.busy_with is not None and event == "call":
            cause = (
                f"has taken over {allowed / 1e9:.2g} GB of memory. Look for something that only "
                f"grows, or raise {MEMORY_VARIABLE}."
            )
            if (fault := host.fault(cause, reversed([*traceback.walk_stack(frame)]))).line:
                give_up(fault)

    def on_signal(number: int, frame: FrameType | None) -> None:
        if process.memory_info().rss > ceiling:
            blame_for_memory(frame)
            sys.setprofile(blame_for_memory)  # it is between calls, so wait for the next
        if callable(outer_handler):  # of another host
            outer_handler(number, frame)

    def keep_watch() -> None:
        watched, ticks = None, 0  # ticks, not a clock, so that a laptop's sleep does not count
        while not stop.is_set():
            faulthandler.dump_traceback_later(FROZEN_SECONDS, exit=True, file=2)
            time.sleep(TICK)
            call = host.busy_with
            watched, ticks = call, ticks + 1 if call is not None and call is watched else 0
            limit = CALL_SECONDS if host.loaded else LOAD_SECONDS
            if ticks * TICK >= limit:
                stack = list(traceback.walk_stack(sys._current_frames()[driver]))
                cause = f"still running after {limit} s. Look for an endless loop here."
                give_up(host.fault(cause, reversed(stack)))
            if process.memory_info().rss > ceiling:
                _thread.interrupt_main()
        faulthandler.cancel_dump_traceback_later()

    outer_handler = signal.signal(signal.SIGINT, on_signal)
    threading.Thread(target=keep_watch, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        sys.setprofile(None)
        signal.signal(signal.SIGINT, outer_handler)


@contextmanager
def reporting(host: Host, channel: Channel) -> Iterator[None]:
    """Watch it, and tell the owner of the fault that ends this process."""
    with watching(host, lambda fault: channel.send(RewardError(fault))):
        yield


def _memory_allowed() -> float:
    if not (given := os.environ.get(MEMORY_VARIABLE)):
        return float(min(MEMORY_BYTES, psutil.virtual_memory().total / 2))
    try:
        return float(given) * 1e9
    except ValueError:
        raise InputError(f"{MEMORY_VARIABLE} is {given!r}. Set it to a number, as in 8.") from None


def _printable(line: str) -> str:
    """With no control codes, which would reach the user's terminal."""
    line = line.expandtabs(4).rstrip()
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
