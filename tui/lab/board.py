"""A board of coloured, labelled cells, as large as the room allows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from textual import events
from textual.message import Message

from sim.grid.world import Ints
from tui.widgets.picture import Picture

Cell = tuple[int, int]
MAX_CELL_WIDTH, CLOSE_UP = 15, (6, 2)
RGB = np.array([1 << 16, 1 << 8, 1])
DARK_INK, LIGHT_INK = 0x101420, 0xF4F6FA
ARROW_KEYS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def moved(cell: Cell, down: int, right: int, shape: Cell) -> Cell:
    """Stops at the board's edge."""
    return min(max(cell[0] + down, 0), shape[0] - 1), min(max(cell[1] + right, 0), shape[1] - 1)


class View(NamedTuple):
    """The part of the world in sight, and the size of a cell in characters (0 for one pixel)."""

    rows: slice
    columns: slice
    width: int
    height: int


Painter = Callable[[View], tuple[Ints, list[list[str]]]]
"""Gives colours as [row, column, channel], and for each cell in turn the lines of its label."""


class Board(Picture):
    class Pointed(Message):
        def __init__(self, board: "Board", cell: Cell) -> None:
            super().__init__()
            self.board, self.cell = board, cell

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self._cell_at: Callable[[int, int], Cell | None] = lambda x, y: None

    def draw(
        self, shape: Cell, paint: Painter, cursor: Cell | None, focus: Cell, zoom: bool
    ) -> None:
        """With `zoom`, a world too large to label is shown close up, around `focus`."""
        if not self.pixel_size:
            return
        view = self._view(shape, focus, zoom)
        colours, labels = paint(view)
        rows, columns = colours.shape[:2]
        at = (cursor[0] - view.rows.start, cursor[1] - view.columns.start) if cursor else (-1, -1)
        if not (0 <= at[0] < rows and 0 <= at[1] < columns):
            cursor = None
        elif view.width < 4:
            colours[at] = (colours[at] + 2 * 255) // 3

        if view.width:
            colours[np.add(*np.indices((rows, columns))) % 2 == 1] -= 7  # a faint chequer
            colours = colours.clip(0, 255).repeat(view.height, 0).repeat(view.width, 1)
            glyphs, paper = _glyphs(labels, columns, view), colours @ RGB
            ink = np.where(colours @ [0.3, 0.6, 0.1] > 135, DARK_INK, LIGHT_INK)
            if cursor and view.width >= 4:
                y, x = at[0] * view.height + (view.height - 1) // 2, at[1] * view.width
                glyphs[y, [x, x + view.width - 1]] = ord("["), ord("]")
        else:
            pixels = self._shrunk(colours) @ RGB & 0xFCFCFC
            pixels = np.pad(pixels, ((0, len(pixels) % 2), (0, 0)), constant_values=self._backdrop)
            ink, paper, glyphs = pixels[0::2], pixels[1::2], np.full(pixels[::2].shape, ord("▀"))
        self._centre(glyphs, ink, paper, view, (rows, columns))

    @property
    def _backdrop(self) -> int:
        return int(np.array(self.background_colors[1].rgb) @ RGB)

    def _view(self, shape: Cell, focus: Cell, zoom: bool) -> View:
        room_x, room_y = self.size
        width, height = min(room_x // shape[1], MAX_CELL_WIDTH), min(room_y // shape[0], 7)
        if shape[0] > 1:  # roughly square, except along a corridor
            width, height = min(width, 2 * height + 3), min(height, (width + 1) // 2)
        if zoom and (width < 4 or height < 1):
            width, height = min(CLOSE_UP[0], room_x), CLOSE_UP[1]
            spans = []
            for size, room, middle in zip(
                shape, (room_y // height, room_x // width), focus, strict=True
            ):
                # By half-pages, so that the picture does not slide at every step
                page = max(room // 2, 1)
                start = max(min((middle - room // 4) // page * page, size - room), 0)
                spans.append(slice(start, start + room))
            return View(spans[0], spans[1], width, height)
        fits = width >= 2 and height >= 1
        return View(slice(0, shape[0]), slice(0, shape[1]), width * fits, height * fits)

    def _shrunk(self, colours: Ints) -> Ints:
        """Average blocks of cells, if there are more cells than pixels."""
        rows, columns, _ = colours.shape
        block = max(-(-columns // self.size.width), -(-rows // (2 * self.size.height)))
        if block == 1:
            return colours
        padded = np.pad(colours, ((0, -rows % block), (0, -columns % block), (0, 0)), "edge")
        return np.asarray(
            sum(padded[y::block, x::block] for y, x in np.ndindex(block, block)) // block**2
        )

    def _centre(self, glyphs: Ints, ink: Ints, paper: Ints, view: View, cells: Cell) -> None:
        (height, width), room = glyphs.shape, self.size
        top, left = (room.height - height) // 2, (room.width - width) // 2
        margins = (top, room.height - height - top), (left, room.width - width - left)
        self.show_cells(
            np.pad(glyphs, margins, constant_values=ord(" ")),
            *(np.pad(layer, margins, constant_values=self._backdrop) for layer in (ink, paper)),
        )

        def cell_at(x: int, y: int) -> Cell | None:
            if not (0 <= y - top < height and 0 <= x - left < width):
                return None
            row, column = (y - top) * cells[0] // height, (x - left) * cells[1] // width
            return view.rows.start + row, view.columns.start + column

        self._cell_at = cell_at

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (cell := self._cell_at(*offset)):
            self.post_message(self.Pointed(self, cell))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)


def _glyphs(labels: list[list[str]], columns: int, view: View) -> Ints:
    lines = []
    for start in range(0, len(labels), columns):
        cells = [
            [""] * ((view.height - len(label)) // 2) + label
            for label in labels[start : start + columns]
        ]
        for y in range(view.height):
            texts = (cell[y][: view.width] if y < len(cell) else "" for cell in cells)
            lines.append("".join(text.center(view.width) for text in texts))
    return np.array(lines).view(np.uint32).reshape(len(lines), -1).astype(np.int64)
