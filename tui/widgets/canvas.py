"""The circuit editor's picture, whose corners the mouse can take hold of."""

import numpy as np
from textual import events
from textual.message import Message

from sim.render import palette
from sim.render.drawing_board import DrawingBoard
from sim.render.plan import PACKING
from sim.render.scene import Scene
from tracks.drawing import Drawing
from tracks.track import Floats
from tui.widgets.picture import Picture

ROOM = 1.0
"""Metres kept in view beyond the outermost corners."""
GRAB_PIXELS = 3.0


class Canvas(Picture):
    class Pointed(Message):
        def __init__(self, point: Floats, corner: int | None, button: int) -> None:
            """`button` is 0 if one that was already down has moved."""
            super().__init__()
            self.point, self.corner, self.button = point, corner, button

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Drawing, int] | None = None
        self._board: DrawingBoard | None = None
        self._is_dragging = False

    def fit(self, drawing: Drawing, room: float = ROOM) -> None:
        self.field = np.vstack([drawing.points - room, drawing.points + room])

    def draw(self, drawing: Drawing, selected: int) -> None:
        self._shown = drawing, selected
        if not (size := self.pixel_size):
            return
        board = DrawingBoard(drawing, size, self.field)
        spots = board.project(drawing.points)
        if not (self._is_dragging or ((spots >= 1) & (spots < np.array(size) - 1)).all()):
            self.field = np.vstack([self.field, drawing.points - ROOM, drawing.points + ROOM])
            board = DrawingBoard(drawing, size, self.field)
        self._board, pixels = board, board.draw(Scene())
        ink, paper = pixels[0::2].copy(), pixels[1::2].copy()
        glyphs = np.full(ink.shape, ord("▀"))

        def write(text: str, point: Floats, colour: palette.Colour) -> None:
            x, y = board.project(point)
            column = min(max(round(x - len(text) / 2), 0), size[0] - len(text))
            spot = min(max(int(y // 2), 0), len(ink) - 1), slice(column, column + len(text))
            glyphs[spot], ink[spot], paper[spot] = list(map(ord, text)), 0, colour @ PACKING

        for flaw in drawing.flaws:
            write("!", flaw.places[len(flaw.places) // 2], palette.BAD)
        for index, point in enumerate(drawing.points):
            write(str(index + 1), point, palette.PLAN_LABEL)
        write(f"[{selected + 1}]", drawing.points[selected], palette.HERO)
        self.show_cells(glyphs, ink, paper)

    def on_resize(self) -> None:
        if self._shown:
            self.draw(*self._shown)

    def _point(self, event: events.MouseEvent, button: int) -> None:
        if self._board and self._shown:
            spot = np.clip([event.x + 0.5, 2 * event.y + 1], 0, self._board.size)
            gaps = np.linalg.norm(self._board.project(self._shown[0].points) - spot, axis=1)
            corner = int(gaps.argmin()) if gaps.min() <= GRAB_PIXELS else None
            self.post_message(self.Pointed(self._board.unproject(spot), corner, button))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._is_dragging = event.button == 1
        self.capture_mouse(self._is_dragging)
        self._point(event, event.button)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._is_dragging:
            self._point(event, 0)

    def on_mouse_up(self) -> None:
        self._is_dragging = False
        self.release_mouse()
        self.on_resize()
