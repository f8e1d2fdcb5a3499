"""A form made from a pydantic model's own declarations."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.widgets import Checkbox, Input, Label, Select, Static

from agents.garage.settings import choices, validated
from tracks.errors import InputError


class Form(Vertical):
    """An empty field stands for the default, which it shows faintly."""

    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, schema: type[BaseModel], given: Mapping[str, Any]) -> None:
        super().__init__()
        self._schema, self._given = schema, given
        self._fields: dict[str, Input | Checkbox | Select[str]] = {}

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for name, field in self._schema.model_fields.items():
                value = self._given.get(name, field.default)
                if field.annotation is bool:
                    self._fields[name] = Checkbox(_yes_no(value), value, name=name, compact=True)
                elif words := choices(field):
                    self._fields[name] = Select.from_values(
                        words, value=value, allow_blank=False, name=name, compact=True
                    )
                else:
                    text = str(value) if name in self._given else ""
                    default = "auto" if field.default is None else str(field.default)
                    self._fields[name] = Input(text, default, name=name, compact=True)
                with Horizontal(classes="field"):
                    yield Label(name)
                    yield self._fields[name]
                    yield Static(field.description or "", classes="about", markup=False)
        yield Static(id="explanation")

    def values(self) -> dict[str, Any]:
        """Every field, with None for those left at their default. Raises InputError."""
        typed: dict[str, Any] = {}
        for name, widget in self._fields.items():
            if isinstance(widget, Input):
                if text := widget.value.strip():
                    typed[name] = text
            elif name in self._given or widget.value != self._schema.model_fields[name].default:
                typed[name] = widget.value
        return dict.fromkeys(self._fields) | validated(self._schema, typed).model_dump(
            exclude_unset=True
        )

    @on(Input.Changed)
    @on(Checkbox.Changed)
    @on(Select.Changed)
    def _changed(self, event: Message) -> None:
        event.stop()
        if isinstance(event, Checkbox.Changed):
            event.checkbox.label = _yes_no(event.value)
        self._explain()
        self.post_message(self.Changed())

    @on(events.DescendantFocus)
    def _explain(self) -> None:
        focused = self.screen.focused
        field = self._schema.model_fields.get(focused.name or "" if focused else "")
        text = Content(field.description or "" if field else "")
        try:
            self.values()
        except InputError as error:
            text = Content.styled(str(error), "$error")
        self.query_one("#explanation", Static).update(text)


def _yes_no(value: bool) -> str:
    return "yes" if value else "no"
