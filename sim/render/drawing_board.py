"""A circuit being drawn: its road, the outline through its corners, and any flaws."""

import numpy as np
import pygame

from sim.render import palette
from sim.render.overview import SUPERSAMPLING
from sim.render.plan import Plan
from sim.render.scene import Size
from tracks.drawing import Drawing
from tracks.track import Floats

ARROW = np.array([(0.9, 0), (0.3, 0.3), (0.3, -0.3)])


class DrawingBoard(Plan):
    def __init__(self, drawing: Drawing, size: Size, field: Floats) -> None:
        super().__init__(drawing.track, size, field)
        self._drawing = drawing

    def _decorate(self, surface: pygame.Surface) -> None:
        drawing, centre, zoom = self._drawing, self._track.centre, SUPERSAMPLING

        def spots(points: Floats) -> list[list[float]]:
            return list((self.project(points) * zoom).tolist())

        pygame.draw.lines(surface, palette.PLAN_EDGE, True, spots(drawing.points), 1)
        for flaw in drawing.flaws:
            for spot in spots(flaw.places):
                pygame.draw.circle(
                    surface, palette.BAD, spot, max(drawing.width / 2 * self.scale, 1) * zoom
                )
        cos, sin = (centre[1] - centre[0]) / np.linalg.norm(centre[1] - centre[0])
        pygame.draw.polygon(
            surface, palette.GOOD, spots(centre[0] + ARROW @ [[cos, sin], [-sin, cos]])
        )
