"""What every full screen has in common."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding
from textual.events import Resize
from textual.screen import Screen

from tracks.errors import InputError
from tui.screens.dialogs import Choose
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

    def choose(
        self, question: str, choices: Mapping[str, str], then: Callable[[str], object]
    ) -> None:
        """`then` is not called if the user cancels, and any InputError from it is shown."""

        def answered(choice: str | None) -> None:
            try:
                if choice:
                    then(choice)
            except InputError as error:
                self.app.complain(error)

        self.app.push_screen(Choose(question, choices), answered)

    @property
    def has_unsaved_edits(self) -> bool:
        return False

    def save_edits(self) -> bool:
        """Whether it worked."""
        return True

    def after_settling_edits(self, leave: Callable[[], object]) -> None:
        def answered(choice: str | None) -> None:
            if choice == "Discard" or (choice == "Save" and self.save_edits()):
                leave()

        if not self.has_unsaved_edits:
            leave()
        elif not isinstance(self.app.screen, Choose):
            choices = {"Save": "", "Discard": "", "Keep editing": ""}
            self.app.push_screen(Choose("You have unsaved changes", choices), answered)

    def action_back(self) -> None:
        self.after_settling_edits(self.app.pop_screen)
