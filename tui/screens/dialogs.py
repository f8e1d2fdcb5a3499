"""Small questions, and help."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, OptionList, Static

from tracks.errors import InputError, in_words

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    BINDINGS = [Binding("escape", "dismiss(None)", "Cancel")]

    def framed(self, title: str, hint: str = "esc cancel") -> Vertical:
        frame = Vertical(classes="dialog")
        frame.border_title, frame.border_subtitle = Content(title), hint
        return frame


class Choose(Dialog[str]):
    def __init__(self, question: str, choices: Mapping[str, str]) -> None:
        """`choices` maps each to its explanation."""
        super().__init__()
        self._question, self._choices = question, choices

    def compose(self) -> ComposeResult:
        width = max(map(len, self._choices)) + 2
        with self.framed(self._question):
            yield OptionList(
                *(
                    Content.assemble(name.ljust(width), (why, "dim"))
                    for name, why in self._choices.items()
                )
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._choices)[event.option_index])


class Ask(Dialog[None]):
    """Stays open, showing the message, for as long as `accept` raises InputError."""

    def __init__(self, question: str, accept: Callable[[str], object], value: str = "") -> None:
        super().__init__()
        self._question, self._accept, self._value = question, accept, value

    def compose(self) -> ComposeResult:
        with self.framed(self._question, "enter accept · esc cancel"):
            yield Input(self._value, compact=True)
            yield Static(classes="error", markup=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self._accept(event.value.strip().strip("'\""))  # a dropped file's path comes quoted
        except (InputError, OSError) as error:
            self.query_one(".error", Static).update(in_words(error))
        else:
            self.dismiss(None)


class Help(Dialog[None]):
    BINDINGS = [Binding("question_mark,f1,q", "dismiss(None)", "Close")]

    def __init__(self, subject: Screen[Any]) -> None:
        super().__init__()
        self._about = subject.HELP or ""
        self._listed = [
            active.binding
            for active in subject.active_bindings.values()
            if active.binding.show or active.binding.tooltip or active.node is subject.app
        ]

    def compose(self) -> ComposeResult:
        keys: dict[str, list[str]] = {}
        for binding in self._listed:
            if not binding.system and (meaning := binding.tooltip or binding.description):
                keys.setdefault(meaning, []).append(self.app.get_key_display(binding))
        lines = [
            Content.assemble((f"{' '.join(dict.fromkeys(names)):>8}  ", "bold $accent"), meaning)
            for meaning, names in keys.items()
        ]
        paragraphs = [" ".join(paragraph.split()) for paragraph in self._about.split("\n\n")]
        with self.framed("Help", "↓ scroll · esc close"), VerticalScroll():
            yield Static(Content("\n").join(lines))
            yield Static("\n" + "\n\n".join(paragraphs), markup=False)
