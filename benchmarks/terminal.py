"""The app in a real pty. Needs Linux or macOS."""

import os
import re
import select
import subprocess
import time

import psutil
import pyte
from common import HAIRPIN

SYNCHRONISED_OUTPUT_WORKS = b"\x1b[?2026;2$y"
BEGIN_UPDATE, END_UPDATE = b"\x1b[?2026h", b"\x1b[?2026l"
ARROWS = {"up": b"\x1b[A", "down": b"\x1b[B", "right": b"\x1b[C", "left": b"\x1b[D"}
MOVING_CAR = rb"(0\.[1-9]|[1-9]\.\d) m/s"
CIRCUIT_ROW = re.compile(rb"\x1b\[(\d|[12]\d);1H")
"""The left edge of Train's upper rows, where nothing but the circuit is drawn."""
KEYBOARD_REQUEST = re.compile(rb"\x1b\[[<=>][\d;]*u")
"""For the kitty protocol, which a plain terminal ignores and pyte would print."""


class Terminal:
    def __init__(self, size, words, prefix=(), **environment):
        import termios  # here, so that the rest imports on Windows

        self.master, slave = os.openpty()
        termios.tcsetwinsize(slave, size[::-1])
        environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | environment
        self.process = subprocess.Popen(
            [*prefix, *HAIRPIN, *map(str, words)],
            stdin=slave, stdout=slave, stderr=slave, env=os.environ | environment,
        )  # fmt: skip
        os.close(slave)

    def type(self, keys):
        os.write(self.master, keys)

    def read(self, seconds, until=None):
        seen, deadline = bytearray(), time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.master], [], [], left)[0]:
                start = max(len(seen) - 40, 0)
                try:
                    seen += os.read(self.master, 1 << 20)
                except OSError:  # it has closed
                    if seen and not until:
                        return seen
                    raise
                if until and re.search(until, seen[start:]):
                    return seen
        if until:
            raise TimeoutError(until)
        return seen

    def seconds_until(self, pattern, keys=b""):
        started = time.perf_counter()
        self.type(keys)
        self.read(60, pattern)
        return time.perf_counter() - started

    def frames_per_second(self, seconds, drawn):
        return sum(map(drawn, self.read(seconds).split(BEGIN_UPDATE))) / seconds

    @staticmethod
    def draws_the_circuit(update):
        return any(row != b"1" for row in CIRCUIT_ROW.findall(update))

    def processes(self):
        app = psutil.Process(self.process.pid)
        return app, *app.children(recursive=True)

    def megabytes(self):
        return sum(process.memory_info().rss for process in self.processes()) / 1e6

    def close(self):
        self.type(b"\x11")  # Ctrl-Q
        try:
            while True:
                self.read(1)
        except OSError:
            self.process.wait()
        os.close(self.master)


class Glass:
    """What a terminal would show of some output."""

    def __init__(self, size):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)

    def feed(self, output):
        self._stream.feed(KEYBOARD_REQUEST.sub(b"", bytes(output)))

    def line(self, row):
        cells = self.screen.buffer[row % self.screen.lines]
        return "".join(cells[column].data for column in range(self.screen.columns))

    @property
    def text(self):
        return "\n".join(map(self.line, range(self.screen.lines)))
