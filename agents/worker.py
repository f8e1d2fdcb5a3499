"""Run one of our functions in a process of its own, and exchange messages with it.

Unlike `multiprocessing`, this never imports the caller's main module again and leaves the
terminal alone, so it works the same from the app, a script or a notebook.
"""

import faulthandler
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from typing import IO, Any

# Each process has one core's work to do, and idle maths threads spin on the other's core.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands every large temporary back to the system, and faults it in again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        """If the other side has gone, the message is dropped, and `receive` says so."""
        with self._sending, suppress(OSError, ValueError):
            pickle.dump(message, self._outgoing, protocol=5)
            self._outgoing.flush()

    def send_pickled(self, message: bytes) -> None:
        with self._sending, suppress(OSError, ValueError):
            self._outgoing.write(message)
            self._outgoing.flush()

    def send_in_background(self, message: object) -> None:
        """For a large message. Send no other until it has been answered."""
        threading.Thread(target=self.send, args=[message], daemon=True).start()

    def receive(self) -> Any:
        """Wait for a message. Raises EOFError once the other side has gone."""
        try:
            return pickle.load(self._incoming)
        except (pickle.UnpicklingError, OSError, ValueError) as error:
            raise EOFError from error


class Worker(Channel):
    """Calls `function`, named as "module:name", with a Channel and `args`.

    When the function returns, the last message is None.
    """

    def __init__(self, function: str, *args: object) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, function],  # -P: users have folders named tracks
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | ONE_THREAD | KEEP_MEMORY | {"PYTHONHASHSEED": "0"},
            process_group=0,  # a closing terminal hangs up on the parent alone
        )
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)
        self.send(args)

    def hang_up(self) -> None:
        """Tell the worker that nothing more will come. What it sends can still be received."""
        with suppress(OSError):
            self._outgoing.close()

    def close(self, patience: float = 0) -> str:
        """End the process, by force after `patience` seconds. Returns the end of its log."""
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        self.process.wait()
        self._incoming.close()
        if self._log.closed:
            return ""
        with self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 8000, 0))
            return self._log.read().decode(errors="replace")


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # A reward that reads stdin or writes to stdout must not reach the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    try:
        pkgutil.resolve_name(sys.argv[1])(channel, *channel.receive())
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    channel.send(None)
    os._exit(0)  # a thread may be blocked on the channel, and tidying up torch takes a while


if __name__ == "__main__":
    _serve()
