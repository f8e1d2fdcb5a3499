"""Keep a worker useful whatever a user's reward does in it: flood its output, or never return."""

import faulthandler
import os
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from typing import Any

from sim.usercode.faults import Fault
from sim.usercode.host import Host

CALL_SECONDS, LOAD_SECONDS = 5, 15
FROZEN_SECONDS = 20
"""For native code that holds the interpreter, so that not even the watching thread can run."""
TICK = 0.1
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


def watch(host: Host, on_stuck: Callable[[Fault], None]) -> threading.Event:
    """If one call goes on too long, call `on_stuck` from another thread, then end the process.

    Setting the result ends the watch.
    """
    driver, stop = threading.get_ident(), threading.Event()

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
                sys.setswitchinterval(1e-5)  # or the loop would starve this thread
                try:
                    on_stuck(host.fault(cause, reversed(stack)))
                finally:
                    os._exit(1)
        faulthandler.cancel_dump_traceback_later()

    threading.Thread(target=keep_watch, daemon=True).start()
    return stop


def _printable(line: str) -> str:
    """With no control codes, which would reach the user's terminal."""
    line = line.expandtabs(4).rstrip()
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
