"""A form made from a pydantic model's own declarations."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from tracks.errors import InputError
from tracks.validation import choices, is_switch, validated
from tui.screens.dialogs import Dialog


class Dial(Widget, can_focus=True):
    """One of a few values. Unlike a drop-down, it leaves the up and down keys to the form."""

    BINDINGS = [
        Binding("right,space", "turn(1)", "Change", key_display="←→"),
        Binding("left", "turn(-1)", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, name: str, labels: Mapping[Any, str], value: object) -> None:
        super().__init__(name=name)
        self._labels, self.value = labels, value

    def render(self) -> Content:
        return Content.assemble(
            ("◂ ", "$secondary"), self._labels[self.value], (" ▸", "$secondary")
        )

    def action_turn(self, by: int) -> None:
        values = list(self._labels)
        self.value = values[(values.index(self.value) + by) % len(values)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_turn(1)


class Form(Vertical):
    """An empty field stands for the default, which it shows faintly."""

    BINDINGS = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(
        self,
        schema: type[BaseModel],
        given: Mapping[str, Any],
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        """`defaults` take the place of the schema's own."""
        super().__init__()
        self._schema, self._given = schema, given
        self._fields: dict[str, Input | Dial] = {}
        self._defaults = {name: field.default for name, field in schema.model_fields.items()}
        self._defaults |= defaults or {}
        for name, field in schema.model_fields.items():
            value = given.get(name, default := self._defaults[name])
            if is_switch(field):
                unset = {None: "not set"} if default is None else {}
                self._fields[name] = Dial(name, unset | {False: "no", True: "yes"}, value)
            elif words := choices(field):
                self._fields[name] = Dial(name, dict(zip(words, words, strict=True)), value)
            else:
                text = str(value) if name in given else ""
                self._fields[name] = Input(text, name=name, compact=True)
        self.show_defaults({})

    def show_defaults(self, changed: Mapping[str, Any]) -> None:
        for name, widget in self._fields.items():
            if isinstance(widget, Input):
                default = changed.get(name, self._defaults[name])
                widget.placeholder = "not set" if default is None else str(default)

    def compose(self) -> ComposeResult:
        with Vertical(classes="fields"):
            for name, field in self._schema.model_fields.items():
                with Horizontal(classes="field"):
                    yield Label(name.rstrip("_"))
                    yield self._fields[name]
                    yield Static(field.description or "", classes="about", markup=False)
        yield Static(id="explanation")

    def typed(self) -> dict[str, Any]:
        return {name: widget.value for name, widget in self._fields.items()}

    def fill(self, typed: Mapping[str, Any]) -> None:
        for name in typed.keys() & self._fields.keys():
            self._fields[name].value = typed[name]
            self._fields[name].refresh()
        self.post_message(self.Changed())

    def values(self) -> dict[str, Any]:
        """Every field, with None for those left at their default. Raises InputError."""
        typed: dict[str, Any] = {}
        for name, widget in self._fields.items():
            if isinstance(widget, Input):
                if text := widget.value.strip():
                    typed[name] = text
            elif name in self._given or widget.value != self._defaults[name]:
                typed[name] = widget.value
        checked = validated(self._schema, typed).model_dump(exclude_unset=True)
        return dict.fromkeys(self._fields) | checked

    @on(Input.Changed)
    @on(Dial.Changed)
    def _changed(self, event: Message) -> None:
        event.stop()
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


class FormDialog(Dialog[None]):
    """Enter hands `accept` the values that were filled in."""

    BINDINGS = [Binding("enter", "accept", "Accept", priority=True)]

    def __init__(
        self,
        title: str,
        schema: type[BaseModel],
        given: Mapping[str, Any],
        accept: Callable[[dict[str, Any]], object],
    ) -> None:
        super().__init__()
        self._heading, self._accept, self.form = title, accept, Form(schema, given)
        self.form.styles.height = len(schema.model_fields) + 3

    def compose(self) -> ComposeResult:
        with self.framed(self._heading, "enter accept · esc cancel"):
            yield self.form

    def filled_in(self) -> dict[str, Any]:
        return {name: value for name, value in self.form.values().items() if value is not None}

    def action_accept(self) -> None:
        try:
            self._accept(self.filled_in())
        except InputError:
            self.app.bell()  # the form is already showing why
        else:
            self.dismiss(None)
