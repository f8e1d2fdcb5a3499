"""The action space as an editable table beside its plot."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import DataTable, Static

from agents.garage.actions import MAX_ACTIONS, MIN_ACTIONS, STARTER_ACTIONS, Action, Grid, Ranges
from sim.race.cars import Car
from tracks.errors import InputError
from tracks.validation import validated
from tui.screens.dialogs import Ask
from tui.widgets.action_plot import ActionPlot
from tui.widgets.form import FormDialog

COLUMNS = {"steering_angle": "Steering °", "speed": "Speed m/s"}
QUESTIONS = {"steering_angle": "Steering in degrees; positive is left", "speed": "Speed in m/s"}
NUDGES = {"steering_angle": 1.0, "speed": 0.1}


class ActionEditor(Horizontal):
    BINDINGS = [
        Binding("a", "add", "Add", tooltip="Add a copy of this action"),
        Binding("x,delete", "remove", "Drop", tooltip="Remove this action"),
        Binding("g", "grid", "Grid", tooltip="Replace the actions with a generated grid"),
        Binding(
            "d", "screen.design", "Design", tooltip="Propose actions for the track, or a preset"
        ),
        Binding("c", "kind", "Kind", tooltip="Change between discrete and continuous actions"),
        Binding("plus,equals_sign", "nudge(1)", "More", show=False, tooltip="Raise this value"),
        Binding("minus", "nudge(-1)", "Less", show=False, tooltip="Lower this value"),
    ]

    class Changed(Message):
        pass

    def __init__(self, space: list[Action] | Ranges, car: Car) -> None:
        super().__init__()
        self._car, self._is_continuous = car, isinstance(space, Ranges)
        self.actions = space.ends if isinstance(space, Ranges) else list(space)
        """The table's rows: of a continuous space, its lows and its highs."""
        self._warnings: list[str] = []
        self._other_kind: list[Action] | None = None
        self._table: DataTable[Text] = DataTable(zebra_stripes=True)

    def compose(self) -> ComposeResult:
        yield self._table
        with Vertical():
            yield ActionPlot()
            yield Static(id="action-notes", markup=False)

    def on_mount(self) -> None:
        self._table.add_columns(*COLUMNS.values())
        self._list(0)

    @property
    def space(self) -> list[Action] | Ranges:
        return Ranges.between(*self.actions) if self._is_continuous else self.actions

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._is_continuous and action in ("add", "remove", "grid"))

    def set_car(self, car: Car) -> None:
        self._car = car
        self._plot()

    def replace(self, actions: list[Action]) -> None:
        if self._is_continuous:
            self.action_kind()
        self.actions = actions
        self._list(0)

    def typed(self) -> dict[str, Any]:
        return {"are_ends": self._is_continuous, "rows": [a.model_dump() for a in self.actions]}

    def fill(self, typed: dict[str, Any]) -> None:
        if typed["are_ends"] != self._is_continuous:
            self.action_kind()
        self.actions = [validated(Action, row) for row in typed["rows"]]
        self._list(0)

    def warn(self, warnings: list[str]) -> None:
        self._warnings = warnings
        self._plot()

    def _list(self, row: int) -> None:
        table, column = self._table, self._table.cursor_column
        table.clear()
        for index, action in enumerate(self.actions):
            label = ("low", "high")[index] if self._is_continuous else str(index)
            table.add_row(*(_cell(action, field) for field in COLUMNS), label=label)
        table.move_cursor(row=min(row, len(self.actions) - 1), column=column)
        self._plot()
        self.post_message(self.Changed())

    def _plot(self) -> None:
        car, selected = self._car, min(self._table.cursor_row, len(self.actions) - 1)
        self.query_one(ActionPlot).show_space(self.actions, car, selected, self._is_continuous)
        kind = "Continuous" if self._is_continuous else f"{len(self.actions)} actions"
        notes = f"{kind} · enter edits · + and - nudge"
        if beyond := sum(action.is_beyond(car) for action in self.actions):
            notes += (
                f"\n× {beyond} will be clipped to {car.max_steering:g}° and {car.max_speed:g} m/s"
            )
        more = f" ({len(self._warnings) - 1} more: ^r lists them.)" * (len(self._warnings) > 1)
        warning = "".join(f"\n{text}{more}" for text in self._warnings[:1])
        self.query_one("#action-notes", Static).update(
            Content.assemble(notes, (warning, "$warning"))
        )

    def on_data_table_cell_highlighted(self) -> None:
        self._plot()

    @property
    def _cursor(self) -> tuple[Action, str]:
        return self.actions[self._table.cursor_row], list(COLUMNS)[self._table.cursor_column]

    def on_data_table_cell_selected(self) -> None:
        action, field = self._cursor
        self.app.push_screen(Ask(QUESTIONS[field], self._set, f"{getattr(action, field):g}"))

    def _set(self, text: str) -> None:
        action, field = self._cursor
        edited = validated(Action, action.model_dump() | {field: text.replace(",", ".")})
        actions = self.actions.copy()
        actions[self._table.cursor_row] = edited
        if self._is_continuous:
            Ranges.between(*actions)
        self.actions = actions
        self._table.update_cell_at(self._table.cursor_coordinate, _cell(edited, field))
        self._plot()
        self.post_message(self.Changed())

    def action_nudge(self, direction: int) -> None:
        action, field = self._cursor
        try:
            self._set(str(round(getattr(action, field) + direction * NUDGES[field], 6)))
        except InputError:
            self.app.bell()

    def action_add(self) -> None:
        if len(self.actions) >= MAX_ACTIONS:
            self.notify(f"{MAX_ACTIONS} actions is the limit.", severity="warning")
            return
        self.actions.insert(self._table.cursor_row, self._cursor[0])
        self._list(self._table.cursor_row + 1)

    def action_remove(self) -> None:
        if len(self.actions) <= MIN_ACTIONS:
            self.notify(f"A model needs at least {MIN_ACTIONS} actions.", severity="warning")
            return
        del self.actions[self._table.cursor_row]
        self._list(self._table.cursor_row)

    def action_kind(self) -> None:
        """Changing back finds the other kind as it was left."""
        fresh = (
            STARTER_ACTIONS.copy() if self._is_continuous else Ranges.spanning(self.actions).ends
        )
        self.actions, self._other_kind = self._other_kind or fresh, self.actions
        self._is_continuous = not self._is_continuous
        self.refresh_bindings()
        self._list(0)

    def action_grid(self) -> None:
        self.app.push_screen(
            GridDialog(self._car, lambda given: self.replace(Grid(**given).actions()))
        )


class GridDialog(FormDialog):
    def __init__(self, car: Car, accept: Callable[[dict[str, Any]], None]) -> None:
        super().__init__("Replace the actions with a grid", Grid, {}, accept)
        self._car = car

    async def on_mount(self) -> None:
        await self.query_one(".dialog").mount(ActionPlot())
        self.on_form_changed()

    def on_form_changed(self) -> None:
        with suppress(InputError):
            for plot in self.query(ActionPlot):
                plot.show_space(Grid(**self.filled_in()).actions(), self._car, selected=None)


def _cell(action: Action, field: str) -> Text:
    return Text(f"{getattr(action, field):g}", justify="right")
