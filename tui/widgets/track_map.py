"""A plain map of a track, with a wash, waypoint numbers and a key."""

from collections.abc import Sequence

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from sim.render import palette
from sim.render.plan import PACKING, Plan
from sim.render.scene import Scene, Sprite
from sim.render.wash import Cells, Wash, cells_of, colours_of
from tracks.track import Floats, Track
from tui.widgets.bars import Readout, short
from tui.widgets.picture import Picture

KEY_WIDTH = 12


class _Sheet(Picture):
    def on_resize(self) -> None:
        self.query_ancestor(TrackMap).draw()


class TrackMap(Vertical):
    def __init__(self, id: str | None = None, numbered: bool = True) -> None:
        super().__init__(id=id)
        self.numbered = numbered
        self.ring: Floats | None = None
        self.cars: Sequence[Sprite] = ()
        self._track: Track | None = None
        self._wash: Wash | None = None
        self._sheet, self._key = _Sheet(), Readout()
        self._plan_of: object = None
        self._cells: Cells | None = None

    def compose(self) -> ComposeResult:
        yield self._sheet
        yield self._key

    def show(self, track: Track, wash: Wash | None) -> None:
        self._track, self._wash, self._cells = track, wash, None
        self.draw()

    def draw(self) -> None:
        track, wash, size = self._track, self._wash, self._sheet.pixel_size
        if not (track and size):
            return
        if self._plan_of != (track, size):
            self._plan, self._plan_of, self._cells = Plan(track, size), (track, size), None
            self._labels = list(self._plan.labels())
        plan = self._plan
        pixels = bare = plan.draw(Scene())
        if wash:
            self._cells = self._cells or cells_of(wash, plan.project, size)
            pixels = plan.washed(pixels, self._cells, wash.ramp)
        if self.cars:
            with_cars = plan.draw(Scene(self.cars))
            pixels = np.where(with_cars != bare, with_cars, pixels)
        if self.ring is not None:
            pixels = plan.ringed(pixels, self.ring, 0.65 if self.cars else 1.1)
        ink, paper = pixels[0::2].copy(), pixels[1::2].copy()
        glyphs = np.full(ink.shape, ord("▀"))
        for text, column, row in self._labels if self.numbered else ():
            spot = row, slice(column, column + len(text))
            glyphs[spot] = list(map(ord, text))
            ink[spot], paper[spot] = palette.PLAN_LABEL @ PACKING, bare[0, 0]
        self._sheet.show_cells(glyphs, ink, paper)
        self._key.show(_key(wash, self._cells) if wash and self._cells else Content())


def _key(wash: Wash, cells: Cells) -> Content:
    if np.isnan(cells.values).all():
        return Content.assemble((wash.title, "bold"), "  none")
    colours = colours_of(np.linspace(0, 1, KEY_WIDTH), wash.ramp).astype(int) @ PACKING
    return Content.assemble(
        (wash.title, "bold"),
        f"  {short(cells.low)} ",
        *(("█", f"#{colour:06x}") for colour in colours),
        f" {short(cells.high)}",
    )
