"""The whole circuit as a dark, plain map, for a wash to stand out on."""

from collections.abc import Iterator

import numpy as np
import pygame

from sim.render import palette
from sim.render.overview import SUPERSAMPLING, Overview
from sim.render.scene import Pixels, new_surface
from sim.render.wash import Cells, colours_of
from tracks.track import Floats

SHADES = 24
PACKING = np.array([1 << 16, 1 << 8, 1])
LABEL_GAP = 16
"""The fewest pixels of road from one waypoint's number to the next."""


class Plan(Overview):
    def washed(self, pixels: Pixels, cells: Cells, ramp: str) -> Pixels:
        is_shown = ~np.isnan(cells.values)
        span = cells.high - cells.low
        shares = (
            (cells.values[is_shown] - cells.low) / span if span else np.full(is_shown.sum(), 0.5)
        )
        pixels = pixels.copy()
        pixels[is_shown] = (
            colours_of((shares * SHADES).round() / SHADES, ramp).astype(int) @ PACKING
        )
        return pixels

    def ringed(self, pixels: Pixels, point: Floats, widths: float) -> Pixels:
        """With a radius of so many road widths."""
        rows, columns = np.indices(pixels.shape) + 0.5
        x, y = self.project(point)
        radius = widths * max(self._track.width * self.scale, 4)
        is_ring = np.abs(np.hypot(columns - x, rows - y) - radius) < 0.6
        return np.where(is_ring, np.uint32(palette.GHOST @ PACKING), pixels)

    def labels(self) -> Iterator[tuple[str, int, int]]:
        """Round waypoint numbers, each with the column and row of a clear spot beside the road.

        A row is two pixels high, as in a terminal.
        """
        track, (width, height) = self._track, self.size
        needed = LABEL_GAP * len(track.centre) / (track.length * self.scale)
        every = next(n * 10**p for p in range(9) for n in (1, 2, 5) if n * 10**p >= needed)
        is_free = np.ones((height // 2, width), bool)
        along = np.linspace(0, track.length, 2000)[:, None]
        road = self.project(track.across(along, np.linspace(-1, 1, 9))).reshape(-1, 2).astype(int)
        is_free[road[:, 1].clip(0, height - 1) // 2, road[:, 0].clip(0, width - 1)] = False
        for waypoint in range(0, len(track.centre) - track.closed * (every // 2 + 1), every):
            text, middle = str(waypoint), self.project(track.centre[waypoint])
            for reach, edge in ((reach, edge) for reach in (1, 2, 3) for edge in track.edges):
                outward = self.project(edge[waypoint]) - middle
                gap = outward / (np.hypot(*outward) + 1e-9) * [len(text) / 2 + reach / 2, reach]
                x, y = middle + outward + gap
                column, row = round(x - len(text) / 2), int(y // 2)
                spot = is_free[row : row + 1, column : column + len(text)]
                if min(row, column) >= 0 and spot.size == len(text) and spot.all():
                    is_free[row, max(column - 1, 0) : column + len(text) + 1] = False
                    yield text, column, row
                    break

    def _draw_background(self) -> pygame.Surface:
        zoom, track = SUPERSAMPLING, self._track
        surface = new_surface((self.size[0] * zoom, self.size[1] * zoom))
        surface.fill(palette.PLAN_GROUND)
        left, right = (self.project(edge) * zoom for edge in track.edges)
        for quad in np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1).tolist():
            pygame.draw.polygon(surface, palette.PLAN_ROAD, quad)
        for edge in (left, right):
            pygame.draw.lines(surface, palette.PLAN_EDGE, False, edge.tolist(), zoom // 2)
        pygame.draw.line(surface, palette.PAINT, left[0].tolist(), right[0].tolist(), zoom)
        self._decorate(surface)
        return pygame.transform.smoothscale(surface, self.size)

    def _decorate(self, surface: pygame.Surface) -> None:
        """Before the background is shrunk."""
