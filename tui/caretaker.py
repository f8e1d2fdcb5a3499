"""A small process that outlives the app, to hand the terminal back if the app is killed.

It also ends an app whose terminal has closed with no hang-up signal, which would wait for ever.
"""

import ast
import os
import select
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Leave the kitty keyboard protocol, mouse, focus, paste and resize reports, and the other screen.
RESET = (
    "\x1b[?2026l\x1b[<u\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1016l\x1b[?1004l"
    "\x1b[?2004l\x1b[?2048l\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h"
)
FAREWELL = "Hairpin was killed. Its runs and any unsaved edits are kept for the next start.\r\n"
APP, TERMINAL = 0, 1


@contextmanager
def taken_care_of() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import termios

    command = [sys.executable, "-I", "-S", __file__, repr(termios.tcgetattr(TERMINAL))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
    ) as caretaker:
        try:
            yield
        finally:
            caretaker.kill()


def _take_care(modes: list[Any]) -> None:
    import termios

    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # it works from the background
    app = os.getppid()
    while not select.select([APP], [], [], 0.5)[0]:
        if not os.isatty(TERMINAL):
            os.kill(app, signal.SIGKILL)
            return
    if not termios.tcgetattr(TERMINAL)[3] & termios.ISIG:  # unless a shell has seen to that
        termios.tcsetattr(TERMINAL, termios.TCSANOW, modes)
    sys.stdout.write(RESET + FAREWELL)


if __name__ == "__main__":
    _take_care(ast.literal_eval(sys.argv[1]))
