"""Draw a circuit."""

from pathlib import Path
from typing import Any

import numpy as np
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from tracks import drawing as drawings
from tracks.drawing import MAX_CORNERS, MAX_REACH, MIN_CORNERS, RADII, USUAL_RADIUS, WIDTHS, Drawing
from tracks.errors import InputError
from tracks.library import own_designs
from tracks.track import Floats
from tui.screens.dialogs import Ask
from tui.screens.editor import Editor
from tui.screens.page import Page
from tui.widgets.bars import Readout, TitleBar
from tui.widgets.canvas import Canvas

MOVES = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
GAITS = (
    ("", "arrows", 0.25, "Move it"),
    ("shift+", "shift", 1.0, "Move it further, with an arrow"),
)
MAX_UNDO = 200


class CircuitEditor(Editor, inherit_bindings=False):
    HELP = """
    The road follows the outline through the numbered corners, and rounds each one off. Drag one
    with the mouse, click anywhere else to add one, and right-click to remove one.

    Red, with a !, marks where the road crosses itself, comes too near to itself, or turns too
    tightly for a car. A corner tightens by itself when its neighbours leave it no room.
    """
    BINDINGS = [
        Binding("tab,n", "select(1)", "Next", tooltip="Select the next corner"),
        Binding(
            "p,shift+tab", "select(-1)", "Previous", False, "p", tooltip="Select the corner before"
        ),
        *(
            Binding(
                held + key, f"move({x * metres}, {y * metres})", "Move", False, shown, tooltip=why
            )
            for held, shown, metres, why in GAITS
            for key, (x, y) in MOVES.items()
        ),
        Binding("a", "add", "Add", tooltip="Add a corner after it"),
        Binding("x,delete", "remove", "Remove", tooltip="Remove it"),
        Binding("right_square_bracket", "round(0.2)", "Rounder", False, tooltip="Make it rounder"),
        Binding("left_square_bracket", "round(-0.2)", "Sharper", False, tooltip="Make it sharper"),
        Binding(
            "plus,equals_sign",
            "widen(0.05)",
            "Width",
            key_display="+/-",
            tooltip="Change the width",
        ),
        Binding("minus", "widen(-0.05)", show=False),
        Binding(
            "s", "start_here", "Start", False, tooltip="Start on the straight that leads to it"
        ),
        Binding("v", "reverse", "Reverse", False, tooltip="Turn the circuit's direction round"),
        Binding("z", "zoom", "Zoom", False, tooltip="Zoom out for more room, or fit the circuit"),
        Binding("u,ctrl+z", "undo", "Undo", False, tooltip="Undo the last change"),
        Binding("d", "use('drive')", "Drive", tooltip="Drive it"),
        Binding("t", "use('train')", "Train", False, tooltip="Train on it"),
        Binding("ctrl+s", "save", "Save", tooltip="Save it among your tracks"),
        Binding("e", "export", "Export", False, tooltip="Export it as a DeepRacer .npy file"),
        Binding(
            "o", "open", "Open", False, tooltip="Open one of your drawings, or copy one of ours"
        ),
        *Page.BINDINGS,
    ]

    def __init__(self) -> None:
        super().__init__("a circuit")
        self._canvas, self._is_zoomed_out = Canvas(), False
        self._open(Drawing(), is_saved=False)

    def _open(self, drawing: Drawing, is_saved: bool) -> None:
        self.drawing = self._opened = drawing
        self._is_saved, self.selected = is_saved, 0
        self._history: list[Drawing] = []
        self._dragged_from: Drawing | None = None
        self._canvas.fit(drawing)

    def compose(self) -> ComposeResult:
        yield from (TitleBar("Draw"), self._canvas, Readout(id="corner"), Readout(id="verdict"))
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        drawing = self.drawing
        self.selected %= len(drawing.corners)
        self._canvas.draw(drawing, self.selected)
        state = Content.styled("● unsaved" * self.has_unsaved_edits, "$accent")
        self.query_one(TitleBar).set(f"· {drawing.name}", state)
        x, y, _ = drawing.corners[self.selected]
        self.query_one("#corner", Readout).show(
            Content.assemble(
                f"Corner {self.selected + 1} at {x:g}, {y:g} · ",
                f"radius {drawing.radii[self.selected]:.1f} m",
                ("   arrows move it · [ ] round it", "$secondary"),
            )
        )
        flaws = " ".join(flaw.text for flaw in drawing.flaws)
        verdict = (
            (f"! {flaws}", "bold $error") if flaws else (f"✓ {drawing.track.summary}", "$success")
        )
        self.query_one("#verdict", Readout).show(Content.styled(*verdict))

    def _change(
        self, selected: int | None = None, is_undoable: bool = True, **changes: object
    ) -> None:
        try:
            changed = self.drawing.changed(**changes)
        except InputError:
            self.app.bell()  # it would lie on its neighbour, or on the road that leads to it
            return
        if is_undoable and changed != self.drawing:
            self._history = [*self._history[-MAX_UNDO:], self.drawing]
        self.drawing, self.selected = changed, self.selected if selected is None else selected
        self._show()

    def _corners_with(
        self, slot: int, point: Floats, radius: float, replaced: int = 1
    ) -> list[object]:
        corners: list[object] = [*self.drawing.corners]
        corners[slot : slot + replaced] = [
            (*point.clip(-MAX_REACH, MAX_REACH).round(2) + 0.0, radius)
        ]
        return corners

    def _place(self, point: Floats, is_undoable: bool = True) -> None:
        corners = self._corners_with(self.selected, point, self.drawing.corners[self.selected][2])
        self._change(is_undoable=is_undoable, corners=corners)

    def _insert(self, slot: int, point: Floats) -> None:
        if len(self.drawing.corners) == MAX_CORNERS:
            self.notify(f"A circuit has at most {MAX_CORNERS} corners.")
        else:
            self._change(slot, corners=self._corners_with(slot, point, USUAL_RADIUS, replaced=0))

    def on_canvas_pointed(self, event: Canvas.Pointed) -> None:
        if not event.button:  # a whole drag is undone at once
            self._place(event.point, is_undoable=self._dragged_from is self.drawing)
            return
        self._dragged_from = self.drawing
        if event.corner is not None:
            self.action_select(event.corner - self.selected)
            if event.button == 3:
                self.action_remove()
        elif event.button == 1:
            self._insert(self.drawing.slot_for(event.point), event.point)

    def action_select(self, by: int) -> None:
        self.selected += by
        self._show()

    def action_move(self, x: float, y: float) -> None:
        self._place(self.drawing.points[self.selected] + [x, y])

    def action_add(self) -> None:
        ends = self.drawing.points.take([self.selected, self.selected + 1], axis=0, mode="wrap")
        self._insert(self.selected + 1, ends.mean(axis=0))

    def action_remove(self) -> None:
        corners = self.drawing.corners
        if len(corners) == MIN_CORNERS:
            self.notify(f"A circuit needs {MIN_CORNERS} corners.")
        else:
            self._change(corners=corners[: self.selected] + corners[self.selected + 1 :])

    def action_round(self, by: float) -> None:
        asked, fitted = self.drawing.corners[self.selected][2], self.drawing.radii[self.selected]
        radius = round(float(np.clip((asked if by > 0 else fitted) + by, *RADII)), 2)
        self._change(
            corners=self._corners_with(self.selected, self.drawing.points[self.selected], radius)
        )

    def action_widen(self, by: float) -> None:
        self._change(width=round(float(np.clip(self.drawing.width + by, *WIDTHS)), 2))

    def action_start_here(self) -> None:
        corners = self.drawing.corners
        self._change(0, corners=corners[self.selected :] + corners[: self.selected])

    def action_reverse(self) -> None:
        self._change(-1 - self.selected, corners=self.drawing.corners[::-1])

    def action_zoom(self) -> None:
        self._is_zoomed_out = not self._is_zoomed_out
        room = float(np.ptp(self.drawing.points, axis=0).max()) / 3
        self._canvas.fit(self.drawing, *[room] * self._is_zoomed_out)
        self._show()

    def action_undo(self) -> None:
        if self._history:
            self.drawing = self._history.pop().changed(name=self.drawing.name)
            self._show()

    def action_use(self, place: str) -> None:
        self.bench.track = self.drawing.sound_track()
        self.app.call_later(self.app.action_go, place)

    def edits(self) -> dict[str, object]:
        return self.drawing.model_dump(mode="json")

    def restore(self, edits: dict[str, Any]) -> None:
        self._canvas.fit(self.drawing.changed(**edits))
        self._change(**edits)

    @property
    def has_unsaved_edits(self) -> bool:
        return self.drawing != self._opened

    def save_edits(self) -> bool:
        self.action_save()
        return False  # not yet: it needs a name first

    def action_save(self) -> None:
        def accept(name: str) -> None:
            named = self.drawing.changed(name=name.removesuffix(".npy"))
            replacing = self._opened if self._is_saved else None
            self.app.tell_of_copies(drawings.save_drawing(named, replacing))
            self.drawing = self._opened = named
            self._is_saved, self.bench.track = True, named.track
            self._show()

        self.app.push_screen(Ask("A name for it", accept, self.drawing.sound_track().name))

    def action_export(self) -> None:
        def accept(path: str) -> None:
            drawings.export_track(self.drawing.track, Path(path).expanduser())
            self.notify(f"Exported to {path}", markup=False)

        usual = str(Path(f"{self.drawing.sound_track().name}.npy").absolute())
        self.app.push_screen(Ask("A new .npy file", accept, usual))

    def action_open(self) -> None:
        def chosen(name: str) -> None:
            self._open(drawings.open_drawing(name), is_saved=name in own)
            self._show()

        own = dict.fromkeys(drawings.drawing_files(), "Yours")
        choices = own | dict.fromkeys(own_designs(), "A copy of ours")
        self.after_settling_edits(lambda: self.app.choose("Open", choices, chosen))
