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
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from tracks.errors import InputError, in_words

# Each process has one core's work to do, and idle maths threads spin on the other's core.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands every large temporary back to the system, and faults it in again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
LOG_BYTES = 8000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()
        self.on_unheard: Callable[[], object] = lambda: None
        """Called when a message is dropped, since the other side has gone."""

    def send(self, message: object) -> None:
        with self._sending:
            try:
                pickle.dump(message, self._outgoing, protocol=5)
                self._outgoing.flush()
            except (OSError, ValueError):
                self.on_unheard()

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

    def listen(self, on_message: Callable[[Any], object], on_hang_up: Callable[[], object]) -> None:
        """Receive on another thread. The worker must then leave by itself, once it has tidied."""

        def keep_listening() -> None:
            with suppress(EOFError):
                while True:
                    on_message(self.receive())
            on_hang_up()

        self.on_unheard = lambda: None
        threading.Thread(target=keep_listening, daemon=True).start()


class Worker(Channel):
    """Calls `function`, named as "module:name", with a Channel and `args`.

    When the function returns, the last message is None. An InputError or an OSError that it raises
    is sent before that, as an InputError. Unless it listens, it ends when nobody hears it.
    """

    def __init__(self, function: str, *args: object) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, function],  # -P: users have folders named tracks
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | ONE_THREAD | KEEP_MEMORY | {"PYTHONHASHSEED": "0"},
            process_group=0,  # a closing terminal hangs up on the parent alone
        )
        assert self.process.stdin and self.process.stdout
        super().__init__(self.process.stdout, self.process.stdin)
        self.log = b""
        """The end of its stderr. It needs no disk, and a flood cannot fill one."""
        self._logger = threading.Thread(target=self._keep_log, daemon=True)
        self._logger.start()
        self.send(args)

    def _keep_log(self) -> None:
        assert self.process.stderr
        with self.process.stderr as errors:
            while written := os.read(errors.fileno(), 2**16):
                self.log = (self.log + written)[-LOG_BYTES:]

    def hang_up(self) -> None:
        """Tell the worker that nothing more will come. What it sends can still be received."""
        with suppress(OSError):
            self._outgoing.close()

    def close(self, patience: float = 0) -> None:
        """End the process, by force after `patience` seconds, and any that a reward started."""
        self.hang_up()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.process.kill()
        if sys.platform != "win32" and not self._incoming.closed:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._incoming.close()
        self._logger.join(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    # A reward that reads stdin or writes to stdout must not reach the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    channel.on_unheard = lambda: os._exit(0)
    try:
        pkgutil.resolve_name(sys.argv[1])(channel, *channel.receive())
    except (InputError, OSError) as error:
        channel.send(error if isinstance(error, InputError) else InputError(in_words(error)))
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    channel.send(None)
    os._exit(0)  # a thread may be blocked on the channel, and tidying up torch takes a while


if __name__ == "__main__":
    _serve()
