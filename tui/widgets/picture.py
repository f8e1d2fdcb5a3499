"""Show pixels in the terminal, two to a cell."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region
from textual.strip import Strip

from sim.render.scene import Pixels, Size
from tui.widgets.bars import Titled

Codes = NDArray[np.integer]


@lru_cache(maxsize=4096)
def _colour(rgb: int) -> Color:
    return Color.from_rgb(rgb >> 16, rgb >> 8 & 255, rgb & 255)


@lru_cache(maxsize=12_000)
def _segment(cell: int, length: int) -> Segment:
    if length > 1:
        text, style, _ = _segment(cell, 1)
        return Segment(text * length, style)
    glyph, ink, paper = chr(cell >> 48), cell >> 24 & 0xFFFFFF, cell & 0xFFFFFF
    if ink == paper or glyph == " ":
        return Segment(" ", Style.from_color(None, _colour(paper)))
    return Segment(glyph, Style.from_color(_colour(ink), _colour(paper)))


def _vivid(pixels: Codes) -> Codes:
    """With sixteen colours to choose from, natural grass and asphalt would both become grey."""
    shifts = np.array([16, 8, 0])
    rgb = pixels[..., None] >> shifts & 255
    grey = rgb.sum(axis=2, keepdims=True) // 3
    return np.asarray(((3 * rgb - 2 * grey).clip(0, 255) << shifts).sum(axis=2))


class Picture(Titled):
    """Equal neighbours become one segment, and only the rows that changed are painted again."""

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._cells = np.zeros((0, 0), np.int64)

    @property
    def pixel_size(self) -> Size | None:
        """None while it is hidden, or too small to draw in."""
        width, height = self.size
        return (width, 2 * height) if width >= 4 and height >= 2 else None

    def show(self, pixels: Pixels) -> None:
        self.show_cells(ord("▀"), pixels[0::2], pixels[1::2])

    def show_cells(self, glyphs: Codes | int, ink: Codes, paper: Codes) -> None:
        """A character and two colours for each cell."""
        if self.app.console.color_system in ("standard", "windows"):
            ink, paper = _vivid(ink), _vivid(paper)
        before, self._cells = self._cells, glyphs << 48 | ink.astype(np.int64) << 24 | paper
        if before.shape != self._cells.shape:
            self.refresh()
        elif rows := np.flatnonzero((before != self._cells).any(axis=1)).tolist():
            self.refresh(*(Region(0, row, before.shape[1], 1) for row in rows))

    def render_line(self, y: int) -> Strip:
        if y >= len(self._cells):
            return Strip.blank(self.size.width, self.rich_style)
        row = self._cells[y]
        cuts = [0, *((row[1:] != row[:-1]).nonzero()[0] + 1).tolist(), len(row)]
        cells = row.tolist()
        return Strip(
            [_segment(cells[start], end - start) for start, end in pairwise(cuts)], len(row)
        )

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Pixels hold no ANSI colours, and that filter would hash every segment's style.
        return [f for f in super().get_line_filters() if not isinstance(f, ANSIToTruecolor)]
