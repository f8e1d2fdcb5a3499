"""What driving a race and replaying one have in common: their keys, their frames and the window."""

import time
from collections.abc import Sequence

from textual.binding import Binding

from agents.processes.job import Job
from agents.racing.messages import Finished, Unrecorded
from agents.racing.plan import RacePlan
from tracks.errors import InputError
from tui.game.viewing import Key
from tui.screens.page import FRAME_SECONDS, Page
from tui.window.opening import NoDisplay, open_race_window

IN_THE_WINDOW = "It is in the window. Close that, or press o, to come back."


def bindings_for(keys: Sequence[Key]) -> list[Binding]:
    return [
        *(
            Binding(
                key.names, f"act('{key.action}')", key.label, key.in_footer, tooltip=key.meaning
            )
            for key in keys
        ),
        Binding("o", "window", "Window", tooltip="Open it in a real window, or close that"),
    ]


class RacePage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.window: Job | None = None
        self._last_frame = time.monotonic()

    def on_mount(self) -> None:
        self.set_interval(0.94 * FRAME_SECONDS, self._tick)  # a few ticks are always lost

    def on_unmount(self) -> None:
        if self.window:
            self.window.stop()

    def _tick(self) -> None:
        seconds, self._last_frame = time.monotonic() - self._last_frame, time.monotonic()
        if window := self.window:
            for message in window.poll():
                if isinstance(message, NoDisplay):
                    self.notify(str(message), severity="warning", markup=False)
                elif isinstance(message, InputError | Unrecorded):
                    self.app.complain(message)
                elif isinstance(message, Finished):
                    self.finish(message)
            self.window = None if window.over else window
        if self.is_active:
            self.frame(seconds)

    def frame(self, seconds: float) -> None:
        raise NotImplementedError

    def finish(self, finished: Finished) -> None:
        """A race has been driven to its end."""

    def toggle_window(self, race: RacePlan | Finished) -> None:
        if self.window:
            self.window.stop()
        else:
            self.window = self.app.keep(open_race_window(race))
