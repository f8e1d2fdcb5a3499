"""A worker that runs a user's reward, as seen by the app or command that started it."""

import pickle
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from agents.worker import Worker
from sim.usercode.faults import Fault, RewardError
from sim.usercode.source import Sources, line_of
from tracks.errors import InputError

Result = TypeVar("Result")
PATIENCE = 20.0
"""Seconds that a worker is given to save and leave."""


class Job:
    """Its messages end with an InputError if it failed or died, and then `over` is true."""

    def __init__(self, sources: Sources, function: str, *args: object) -> None:
        self.sources = sources
        self._worker = Worker(function, *args)
        self._inbox: SimpleQueue[object] = SimpleQueue()
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._write, daemon=True).start()
        self.over = self.died = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[object]:
        while not self.over:
            yield from self.poll(wait=0.2)

    @property
    def running(self) -> bool:
        return self._reader.is_alive()

    def poll(self, wait: float = 0) -> list[object]:
        """The messages that have come, after waiting up to `wait` seconds for the first."""
        messages: list[object] = []
        with suppress(Empty):
            while (message := self._inbox.get(timeout=0 if messages else wait)) is not None:
                messages.append(message)
            self.over = True
        return messages

    def result(
        self, kind: type[Result], on_news: Callable[[object], None] = lambda _: None
    ) -> Result:
        """Its last message of this kind, once it has ended. Raises any InputError that it sends."""
        found = None
        for message in self:
            if isinstance(message, InputError):
                raise message
            if isinstance(message, kind):
                found = message
                self.stop()
            on_news(message)
        if found is None:
            raise InputError("The worker ended with no result.")
        return found

    def send(self, message: object) -> None:
        """It never waits, even for a worker that is too busy to listen."""
        self._outbox.put(pickle.dumps(message))  # now, before its owner can change it

    def stop(self) -> None:
        """Ask it to save and leave. Its last messages still arrive."""
        self._outbox.put(None)

    def close(self, patience: float = PATIENCE) -> None:
        self.stop()
        self._reader.join(patience)
        self._worker.process.kill()
        self._reader.join()

    def _write(self) -> None:
        while (message := self._outbox.get()) is not None:
            self._worker.send_pickled(message)
        self._worker.hang_up()

    def _read(self) -> None:
        explained = False
        with suppress(EOFError):
            while (message := self._worker.receive()) is not None:
                self._inbox.put(message)
                explained |= isinstance(message, InputError)
            explained = True
        self.stop()
        log = self._worker.close(patience=2)
        if not explained:
            self.died = True
            self._inbox.put(self._cause_of_death(log))
        self._inbox.put(None)

    def _cause_of_death(self, log: str) -> InputError:
        """`log` ends with faulthandler's stacks if the process froze or crashed in native code."""
        for file, line in re.findall(r'File "([^"]+)", line (\d+) in ', log):
            if file in self.sources:
                froze = "Timeout" in log
                cause = "never returned. Look for an endless loop here." if froze else "crashed."
                code = line_of(self.sources[file], int(line))
                return RewardError(Fault(cause, file, int(line), code))
        status = self._worker.process.returncode
        cause = f"failed:\n{log}" if "Traceback" in log else "was killed, or ran out of memory."
        return InputError(f"The process that drives the cars (exit code {status}) {cause}")
