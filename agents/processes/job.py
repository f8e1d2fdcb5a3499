"""A worker that runs a user's reward, as seen by the app or command that started it."""

import pickle
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from agents.processes.worker import Worker
from sim.usercode.faults import Fault, RewardError
from sim.usercode.source import Sources, line_of
from tracks.errors import InputError

Result = TypeVar("Result")
PATIENCE = 20.0
"""Seconds that a worker is given to save and leave."""


class Job:
    """Its messages end with an InputError if it failed or died, and then `over` is true."""

    def __init__(self, sources: Sources, function: str, *args: object, saves: bool = False) -> None:
        """Only one that `saves` is waited for, when it is closed."""
        self.sources, self._patience = sources, PATIENCE * saves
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

    def close(self, patience: float | None = None) -> None:
        self.stop()
        self._reader.join(self._patience if patience is None else patience)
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
        self._worker.close(patience=2)
        if not explained:
            self.died = True
            self._inbox.put(cause_of_death(self._worker, self.sources))
        self._inbox.put(None)


def cause_of_death(worker: Worker, sources: Sources) -> InputError:
    """Its log ends with faulthandler's stacks if it froze or crashed in native code."""
    worker.close(patience=2)
    log = worker.log.decode(errors="replace")
    for file, line in re.findall(r'File "([^"]+)", line (\d+) in ', log):
        if file in sources:
            cause = (
                "never returned. Look for an endless loop here." if "Timeout" in log else "crashed."
            )
            return RewardError(Fault(cause, file, int(line), line_of(sources[file], int(line))))
    cause = f"failed:\n{log}" if "Traceback" in log else "was killed, or ran out of memory."
    return InputError(f"One of Hairpin's processes (exit code {worker.process.returncode}) {cause}")
