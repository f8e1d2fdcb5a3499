"""The whole circuit, from above."""

import math

import numpy as np
import pygame

from sim.render import palette, scenery
from sim.render.car_shape import TOPS, shape_of
from sim.render.scene import Scene, Size, Sprite, View, new_surface
from tracks.track import Floats, Track

SUPERSAMPLING = 4
DOT_METRES = 0.025
MARKS_SCALE = 25
"""Pixels to the metre. Below this, marks on the road would pass for cars."""
MARGIN = 0.55
"""Metres of grass kept in view beyond the road."""


class Overview(View):
    def __init__(self, track: Track, size: Size, field: Floats | None = None) -> None:
        """`field` holds points to keep in view, upright, in place of the track's own."""
        super().__init__(size)
        edges = np.vstack([track.left, track.right]) if field is None else field
        extent = np.ptp(edges, axis=0) + 2 * MARGIN
        upright, sideways = (
            float(min((np.array(size) - 2) / span)) for span in (extent, extent[::-1])
        )
        turned = sideways > 1.25 * upright and field is None
        self.scale = sideways if turned else upright
        self._matrix = self.scale * np.array([[0, -1], [-1, 0]] if turned else [[1, 0], [0, -1]])
        self._offset = np.array(size) / 2 - (edges.min(0) + edges.max(0)) / 2 @ self._matrix
        self._track = track
        self._background: pygame.Surface | None = None

    def project(self, points: Floats) -> Floats:
        return np.asarray(points @ self._matrix + self._offset)

    def unproject(self, spots: Floats) -> Floats:
        return np.asarray((spots - self._offset) @ np.linalg.inv(self._matrix))

    def _paint(self, scene: Scene) -> pygame.Surface:
        self._background = self._background or self._draw_background()
        surface = self._background.copy()
        for layer in scene.marks if self.scale > MARKS_SCALE else ():
            for polygon, colour in zip(
                self.project(layer.polygons).tolist(), layer.colours, strict=True
            ):
                pygame.draw.polygon(surface, colour, polygon)
        dot = round(self.scale * DOT_METRES)
        exits = self.project(scene.exits[:, :2]).astype(int).tolist()
        for spot, freshness in zip(exits, scene.exits[:, 2].tolist(), strict=True):
            _tint(surface, spot, palette.EXIT, math.ceil(freshness * 3) / 3, 2 * dot)
        for car in scene.cars:
            if car.trail is not None:
                spots = dict.fromkeys(map(tuple, self.project(car.trail).astype(int).tolist()))
                for index, spot in enumerate(spots):
                    _tint(surface, spot, car.colour, 0.45 if 2 * index >= len(spots) else 0.2, dot)
        for car in (*scene.cars[:-1], *scene.objects, *scene.cars[-1:]):
            self._draw_car(surface, car, car.colour in palette.SWARM and not scene.is_race)
        if scene.is_race and self.scale < 14:  # so that it can be found without colour
            x, y = self.project(np.array(scene.cars[-1][:2])) - 1
            surface.fill(palette.TYRE, (x - 1, y - 1, 5, 5))
            surface.fill(scene.cars[-1].colour, (x, y, 3, 3))
        return surface

    def _draw_car(self, surface: pygame.Surface, car: Sprite, is_in_swarm: bool) -> None:
        cos, sin = math.cos(car.yaw), math.sin(car.yaw)
        middle = self.project(np.array([car.x, car.y]))
        ahead, left = np.array([[cos, sin], [-sin, cos]]) @ self._matrix / self.scale
        shape = shape_of(car)
        ahead = ahead * max(shape.length * self.scale - 1, 0) / 2
        if shape.width * self.scale >= 7:
            tops = self.project(shape.corners(car)[:, :2])[shape.faces[TOPS]].tolist()
            for top, colour in zip(tops, shape.colours(car.colour)[TOPS], strict=True):
                pygame.draw.polygon(surface, car.colour if top is tops[0] else colour, top)
        elif shape.width * self.scale >= 2.5:
            left = left * (shape.width * self.scale - 1) / 2
            outline = middle + np.array([ahead + left, ahead - left, -ahead - left, left - ahead])
            pygame.draw.polygon(surface, car.colour, outline.tolist())
        elif self.scale > (6 if is_in_swarm else 2):
            surface.fill(car.colour, (*(middle - 0.5).tolist(), 2, 2))
        else:
            pygame.draw.line(
                surface, car.colour, (middle - ahead).tolist(), (middle + ahead).tolist()
            )

    def _draw_background(self) -> pygame.Surface:
        zoom, track = SUPERSAMPLING if self._is_small else 2, self._track
        surface = new_surface((self.size[0] * zoom, self.size[1] * zoom))
        surface.fill(palette.FIELD)
        paint_width = min(max(0.05, 0.6 / self.scale), 0.16)
        for layer in scenery.ground(track, paint_width, dashed=False):
            polygons = (self.project(layer.polygons) * zoom).tolist()
            for polygon, colour in zip(polygons, layer.colours, strict=True):
                pygame.draw.polygon(surface, colour, polygon)
        if track.width * self.scale < 2:  # so far off that the road would be lost
            for spot in (self.project(track.centre) * zoom).tolist():
                pygame.draw.circle(surface, palette.ASPHALT[0], spot, zoom)
            return pygame.transform.smoothscale(surface, self.size)
        trees = scenery.trees(track)
        for (x, y), radius in zip(
            self.project(trees[:, :2]) * zoom, trees[:, 2] * self.scale * zoom, strict=True
        ):
            pygame.draw.circle(surface, palette.LEAVES, (x, y), radius)
            lit = (x - radius / 4, y - radius / 4)
            pygame.draw.circle(surface, palette.LIT_LEAVES, lit, radius * 0.55)
        return pygame.transform.smoothscale(surface, self.size)


def _tint(
    surface: pygame.Surface,
    spot: pygame.typing.Point,
    colour: palette.Colour,
    share: float,
    radius: int,
) -> None:
    if surface.get_rect().collidepoint(spot):
        tinted = surface.get_at(spot).lerp(colour, share)
        if radius > 1:
            pygame.draw.circle(surface, tinted, spot, radius)
        else:
            surface.set_at(spot, tinted)
