"""What every full screen has in common."""

import os
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding
from textual.events import Resize
from textual.screen import Screen

from tui.workbench import Workbench

if TYPE_CHECKING:
    from tui.app import HairpinApp

FRAME_SECONDS = 1 / 15 if "SSH_CONNECTION" in os.environ else 1 / 30
ROOMY_SIZE = (120, 34)
"""Below this, a page has the class `compact`."""


class Page(Screen[None]):
    app: "HairpinApp"

    HELP: ClassVar[str] = ""
    BINDINGS = [Binding("escape", "back", "Back")]

    @property
    def bench(self) -> Workbench:
        return self.app.bench

    def on_resize(self, event: Resize) -> None:
        width, height = event.size
        self.set_class(width < ROOMY_SIZE[0] or height < ROOMY_SIZE[1], "compact")
        self.refresh_bindings()

    def action_back(self) -> None:
        self.app.pop_screen()
