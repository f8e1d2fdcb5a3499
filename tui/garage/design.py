"""The Garage's dialog for actions that suit the track."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from agents.garage.actions import DEFAULT_PROPOSED, MAX_PROPOSED, MIN_ACTIONS, PRESETS, Action
from sim.race.cars import Car
from tracks.track import Track
from tui.background import Latest
from tui.screens.dialogs import Dialog
from tui.widgets.action_plot import ActionPlot
from tui.widgets.bars import Readout

if TYPE_CHECKING:
    from agents.coach.designer import Design


class DesignActions(Dialog[None]):
    BINDINGS = [
        Binding("right,plus,up", "count(1)", "More"),
        Binding("left,minus,down", "count(-1)", "Fewer"),
        Binding("p", "preset", "Preset"),
        Binding("enter", "accept", "Accept"),
    ]

    def __init__(
        self,
        track: Track,
        car: Car,
        directions: Sequence[bool],
        accept: Callable[[list[Action]], None],
    ) -> None:
        super().__init__()
        self._track, self._car, self._directions, self._accept = track, car, directions, accept
        self._count = DEFAULT_PROPOSED
        self._preset: str | None = None
        self._design: Design | None = None

    def compose(self) -> ComposeResult:
        hint = "←→ how many · p presets · enter accept · esc cancel"
        with self.framed(f"Actions for {self._track.name}", hint):
            yield Readout(id="proposal")
            yield ActionPlot()

    def on_mount(self) -> None:
        def design() -> "Design":
            from agents.coach.designer import design_actions  # numba is slow to import

            return design_actions(self._track, self._car, MAX_PROPOSED, None, self._directions)

        self.query_one(Readout).show(Content("Trying the corners…"))
        Latest(self, lambda error: self.notify(error, markup=False)).run(design, self._show)

    @property
    def _actions(self) -> list[Action]:
        if self._preset:
            return PRESETS[self._preset].copy()
        return self._design.first(self._count) if self._design else []

    def _show(self, design: "Design | None" = None) -> None:
        self._design = design or self._design
        source = f"The {self._preset}'s" if self._preset else "From what the racing line needs:"
        if self._actions:
            heading = Content.styled(f"{source} {len(self._actions)} actions\n", "bold")
            self.query_one(Readout).show(heading + str(self._design or ""))
            self.query_one(ActionPlot).show_space(self._actions, self._car, selected=None)

    def action_count(self, by: int) -> None:
        self._count, self._preset = min(max(self._count + by, MIN_ACTIONS), MAX_PROPOSED), None
        self._show()

    def action_preset(self) -> None:
        order = [None, *PRESETS, None]
        self._preset = order[order.index(self._preset) + 1]
        self._show()

    def action_accept(self) -> None:
        if actions := self._actions:
            self.dismiss(None)
            self._accept(actions)
