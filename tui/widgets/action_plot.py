"""An action space as points, steering by speed."""

import math
from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from agents.garage.actions import Action
from sim.race.cars import Car

HEAT = (
    (0.2, " · ", "$secondary"),
    (0.7, "░░░", "#6878c8"),
    (1.4, "▒▒▒", "#58d8e8"),
    (2.8, "▓▓▓", "#ffcc28"),
    (math.inf, "███", "#ff7048"),
)
"""By how many times an action is taken more often than chance."""
MARGIN = 5


class ActionPlot(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._marks: list[tuple[Action, str, str]] = []
        self._shaded: list[float] = []

    def show_space(
        self, actions: Sequence[Action], car: Car, selected: int | None, are_ends: bool = False
    ) -> None:
        """With `are_ends`, all that lies between the two actions is shaded."""
        self._shaded = [action.steering_angle for action in actions] if are_ends else []
        self._marks = [
            (action, *(("×", "$warning") if action.is_beyond(car) else ("●", "$primary")))
            for action in actions
        ]
        if selected is not None:
            self._marks.append((actions[selected], "[●]", "bold $accent"))
        self.refresh()

    def show_use(self, actions: Sequence[Action], shares: Sequence[float]) -> None:
        self._marks = [
            (action, *next(heat[1:] for heat in HEAT if share * len(actions) < heat[0]))
            for action, share in sorted(zip(actions, shares, strict=True), key=lambda pair: pair[1])
        ]
        self.refresh()

    def render(self) -> Content:
        width, rows = self.size.width - MARGIN, self.size.height - 1
        if not self._marks or width < 12 or rows < 2:
            return Content()
        lock = max(abs(action.steering_angle) for action, _, _ in self._marks) or 1
        speeds = [action.speed for action, _, _ in self._marks]
        top, span = max(speeds), max(speeds) - min(speeds) or 1
        half = (width - 3) // 2
        cells = [[(" ", "")] * (2 * half + 3) for _ in range(rows)]
        labels = [""] * rows
        for row in cells:
            if self._shaded:
                right, left = (half + 1 - round(angle / lock * half) for angle in self._shaded)
                row[left : right + 1] = [("░", "$primary 40%")] * (right + 1 - left)
            row[half + 1] = ("┊", "$secondary 50%")
        for action, glyphs, style in self._marks:
            row_index = round((top - action.speed) / span * (rows - 1))
            column = half + 1 - round(action.steering_angle / lock * half) - len(glyphs) // 2
            cells[row_index][column : column + len(glyphs)] = [(glyph, style) for glyph in glyphs]
            labels[row_index] = f"{action.speed:.1f}"
        lines = [
            Content.assemble((f"{label:>4}│", "$secondary"), *row)
            for label, row in zip(labels, cells, strict=True)
        ]
        axis = f"{f'{lock:g}° left':<{half + 1}}0{f'{lock:g}° right':>{half + 1}}"
        return Content("\n").join([*lines, Content.styled(f" m/s {axis}", "$secondary")]).simplify()
