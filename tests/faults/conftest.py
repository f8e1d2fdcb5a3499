import os
import time
from contextlib import suppress

import psutil
import pytest
from terminal import Glass, Terminal


def wait_until(condition, what):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.02)
    return result


@pytest.fixture
def until():
    return wait_until


@pytest.fixture(autouse=True)
def processes(home):
    """Those that a test has started, even orphans. None may outlive it."""

    def processes(naming=""):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process.environ().get("HAIRPIN_HOME") == str(home)
                if is_ours and process.pid != os.getpid() and naming in " ".join(process.cmdline()):
                    found.append(process)
        return found

    yield processes
    try:
        wait_until(lambda: not processes(), "stray processes to end")
    finally:
        for process in processes():
            process.kill()


class App(Terminal):
    """The real command, in a pty."""

    def __init__(self, *words, **options):
        super().__init__((100, 30), words, **options)
        self.glass, self.output = Glass((100, 30)), b""

    def sees(self, text):
        self.output += (new := self.read(0.05))
        self.glass.feed(new)
        return text in self.glass.text

    def press(self, keys, then):
        self.type(keys)
        try:
            wait_until(lambda: self.sees(then), then)
        except AssertionError as error:
            pytest.fail(f"{error}:\n{self.glass.text}")

    def assert_left_the_terminal_working(self):
        import termios

        with pytest.raises(OSError):  # once no process has it open
            wait_until(lambda: self.sees("\0"), "the terminal to be let go")
        for mode in (b"1049", b"1000", b"1003", b"2004"):
            assert self.output.rfind(b"[?%bl" % mode) > self.output.rfind(b"[?%bh" % mode)
        assert self.output.rfind(b"[?25h") > self.output.rfind(b"[?25l")
        usual = termios.ECHO | termios.ICANON | termios.ISIG
        assert termios.tcgetattr(self.master)[3] & usual == usual
        assert b"Traceback" not in self.output

    def quit(self):
        self.type(b"\x11")
        self.assert_left_the_terminal_working()
        assert self.process.wait() == 0


@pytest.fixture
def start_app():
    pytest.importorskip("termios")
    apps = []

    def start(*words, **options):
        apps.append(App(*words, **options))
        apps[-1].press(b"", "Garage")
        return apps[-1]

    yield start
    for app in apps:
        app.process.kill()
        app.process.wait()
