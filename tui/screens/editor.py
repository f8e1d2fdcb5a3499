"""A page whose edits must be saved or discarded, and are kept as a draft until then."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tracks.errors import in_words
from tui.drafts import Draft, Orphan, orphans
from tui.screens.dialogs import Choose
from tui.screens.page import Page
from tui.sturdy_app import after_refresh

DRAFT_SECONDS = 0.25


class Editor(Page):
    def __init__(self, subject: str) -> None:
        """A draft is offered to the next editor of the same `subject`."""
        super().__init__()
        self._subject, self._draft = subject, Draft(subject)
        self._discarded: Any = None
        self._has_complained = False

    @property
    def has_unsaved_edits(self) -> bool:
        raise NotImplementedError

    def save_edits(self) -> bool:
        """Whether that is the end of it. It may raise InputError or OSError."""
        raise NotImplementedError

    def edits(self) -> Any:
        """As JSON could hold them, even if they are not fit to save."""
        raise NotImplementedError

    def restore(self, edits: Any) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(DRAFT_SECONDS, self._keep_draft)
        if orphan := next((o for o in orphans() if o.subject == self._subject), None):
            after_refresh(self, self._offer, orphan)

    def on_unmount(self) -> None:
        with suppress(OSError):
            self._draft.keep(self._worth_keeping())
        self._draft.close()

    def _worth_keeping(self) -> Any:
        edits = self.edits() if self.has_unsaved_edits else None
        return None if edits == self._discarded else edits

    def _keep_draft(self) -> None:
        try:
            self._draft.keep(self._worth_keeping())
        except OSError as error:
            if not self._has_complained:
                self.app.complain(f"These edits would not survive a crash. {in_words(error)}")
            self._has_complained = True

    def _offer(self, orphan: Orphan) -> None:
        def answered(choice: str) -> None:
            if choice == "Restore":
                self.restore(orphan.edits)
                self._draft.keep(self._worth_keeping())
            orphan.file.unlink(missing_ok=True)

        choices = {"Restore": "You can still discard them afterwards", "Discard": "For good"}
        self.app.choose(
            f"Edits of {orphan.written:%d %b, %H:%M} were never saved", choices, answered
        )

    def discard_draft(self) -> None:
        self._discarded = self.edits()

    def after_settling_edits(self, leave: Callable[[], object]) -> None:
        def answered(choice: str) -> None:
            if choice == "Discard":
                self.discard_draft()
            if choice == "Discard" or (choice == "Save" and self.save_edits()):
                leave()

        if not self.has_unsaved_edits:
            leave()
        elif not isinstance(self.app.screen, Choose):
            choices = {"Save": "", "Discard": "", "Keep editing": ""}
            self.app.choose("You have unsaved changes", choices, answered)

    def action_back(self) -> None:
        self.after_settling_edits(self.app.pop_screen)
