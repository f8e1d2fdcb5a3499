"""The views from behind a car and from inside it, in perspective."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pygame

from sim.race.sensors import CAMERA_AHEAD, CAMERA_HEIGHT
from sim.render import palette, scenery
from sim.render.car_shape import shape_of
from sim.render.overview import Overview
from sim.render.scene import Scene, Size, Sprite, View, new_surface
from tracks.track import Floats, Track, cross

RIVALS_BEHIND = 0.6
GHOST_FADING = 120
"""How much of what lies behind a ghost shows through it, out of 255."""
FAR = 28.0
SKY_BANDS = 12
RAY_ON_ROAD = palette.mix(palette.ASPHALT[0], palette.RAY, 0.45)


class Chase(View):
    EYE_HEIGHT, EYE_BEHIND = 0.8, 1.6
    ZOOM = 1.52
    """The focal length, in heights of the picture below the horizon."""
    NEAR = 0.3
    """This is far below the picture's edge, so nearer corners can just be moved out to it."""
    SWING_SECONDS = 0.093
    """The time constant with which the camera turns towards the car's heading."""

    def __init__(
        self, track: Track, size: Size, horizon: float = 0.2, minimap: bool = True
    ) -> None:
        """`horizon` is the share of the picture that is sky."""
        super().__init__(size)
        self._zoom = 2 if self._is_small else 1
        self._width, self._height = (side * self._zoom for side in size)
        self._surface = new_surface((self._width, self._height))
        self._horizon = round(size[1] * horizon / 2) * 2 * self._zoom
        self._focal = (self._height - self._horizon) * self.ZOOM
        self._layers = scenery.ground(track, paint_width=0.045, dashed=True)
        self._middles = [layer.polygons.mean(axis=1) for layer in self._layers]
        self._trees = scenery.trees(track)
        self._eye, self._yaw = np.full(2, np.inf), 0.0
        self._minimap = _Minimap(track, size) if minimap else None

    def _paint(self, scene: Scene) -> pygame.Surface:
        followed = scene.cars[-1]
        self._follow(followed, scene.seconds)
        self._draw_sky()
        self._draw_ground(scene)
        if scene.ray_ends is not None:
            origin = self._project(np.array([followed.x, followed.y])).tolist()
            for end in self._project(scene.ray_ends).tolist():
                pygame.draw.line(self._surface, RAY_ON_ROAD, origin, end)
                pygame.draw.circle(self._surface, palette.RAY, end, max(self._height // 200, 2))
        for _, draw in sorted(self._upright_things(scene), key=lambda thing: -thing[0]):
            draw()
        picture = self._surface
        if self._zoom > 1:
            picture = pygame.transform.smoothscale(picture, self.size)
        if self._minimap:
            self._minimap.draw(picture, scene.cars if scene.is_race else [followed])
        return picture

    def _follow(self, car: Sprite, seconds: float) -> None:
        place = np.array([car.x, car.y])
        has_jumped = not np.linalg.norm(place - self._eye) < self.EYE_BEHIND + 1
        self._yaw += math.remainder(car.yaw - self._yaw, math.tau) * (
            1 if has_jumped else 1 - math.exp(-seconds / self.SWING_SECONDS)
        )
        cos, sin = math.cos(self._yaw), math.sin(self._yaw)
        self._eye = place - self.EYE_BEHIND * np.array([cos, sin])
        self._turn = np.array([[sin, cos], [-cos, sin]])

    def _from_eye(self, points: Floats) -> tuple[Floats, Floats]:
        """Metres to the right of the camera, and ahead of it."""
        seen = (points - self._eye) @ self._turn
        return seen[..., 0], seen[..., 1]

    def _project(self, points: Floats, heights: Floats | float = 0.0) -> Floats:
        right, ahead = self._from_eye(points)
        scale = self._focal / np.maximum(ahead, self.NEAR)
        x, y = self._width / 2 + right * scale, self._horizon + (self.EYE_HEIGHT - heights) * scale
        return np.stack([x, y], axis=-1)

    def _in_view(self, points: Floats, reach: float) -> tuple[list[int], Floats]:
        right, ahead = self._from_eye(points)
        within = np.abs(right) - reach < (ahead + reach) * self._width / 2 / self._focal
        return np.flatnonzero(
            within & (ahead > self.EYE_HEIGHT - reach) & (ahead < FAR)
        ).tolist(), ahead

    def _draw_sky(self) -> None:
        surface, width, horizon = self._surface, self._width, self._horizon
        for band in range(SKY_BANDS):
            top = round(horizon * band / SKY_BANDS / self._zoom) * self._zoom
            colour = palette.mix(palette.SKY_TOP, palette.SKY_LOW, (band / (SKY_BANDS - 1)) ** 1.5)
            surface.fill(colour, (0, top, width, horizon - top))
        skyline = min(horizon, self._height * 0.22)
        sun = width / 2 + math.remainder(self._yaw - 0.5, math.tau) * self._focal
        pygame.draw.circle(surface, palette.SUN, (sun, horizon - skyline * 0.42), skyline * 0.36)
        columns = np.linspace(0, width, 48)
        bearing = self._yaw + (width / 2 - columns) / self._focal
        for colour, rise, waves in ((palette.FAR_HILLS, 0.3, 7), (palette.NEAR_HILLS, 0.14, 11)):
            ridge = 1 + 0.5 * np.sin(waves * bearing) + 0.25 * np.sin((2 * waves + 3) * bearing)
            tops = np.column_stack([columns, horizon - ridge * rise * skyline]).tolist()
            pygame.draw.polygon(surface, colour, [(0, horizon), *tops, (width, horizon)])
        surface.fill(palette.FIELD, (0, horizon, width, self._height))

    def _draw_ground(self, scene: Scene) -> None:
        marks = ((layer, layer.polygons[:, 0]) for layer in scene.marks)
        for layer, middles in (*zip(self._layers, self._middles, strict=True), *marks):
            visible, _ = self._in_view(middles, reach=1.2 if layer.polygons.shape[1] == 4 else 5)
            polygons = self._project(layer.polygons[visible]).tolist()
            for index, polygon in zip(visible, polygons, strict=True):
                pygame.draw.polygon(self._surface, layer.colours[index], polygon)

    def _upright_things(self, scene: Scene) -> list[tuple[float, Callable[[], None]]]:
        """The distance of each tree and car, and how to draw it."""
        things: list[tuple[float, Callable[[], None]]] = []
        visible, ahead = self._in_view(self._trees[:, :2], reach=0.5)
        feet = self._project(self._trees[visible, :2]).tolist()
        for index, (x, y) in zip(visible, feet, strict=True):
            if ahead[index] > max(self.EYE_BEHIND, 0.5):  # a nearer one would hide the car
                radius = self._trees[index, 2] * self._focal / ahead[index]
                things.append((ahead[index], partial(self._draw_tree, x, y, radius)))
        sprites = [*scene.objects, *scene.cars]
        visible, ahead = self._in_view(np.array([sprite[:2] for sprite in sprites]), reach=0.2)
        nearest = max(ahead[-1] - (RIVALS_BEHIND if scene.is_race else 0), 0.15)
        for index in visible:
            if ahead[index] >= nearest:
                things.append((ahead[index], partial(self._draw_car, sprites[index], ahead[index])))
        return things

    def _draw_tree(self, x: float, y: float, radius: float) -> None:
        surface = self._surface
        pygame.draw.rect(surface, palette.TRUNK, (x - radius / 7, y - radius, radius / 3.5, radius))
        top, skirt = (x, y - radius * 3), y - radius * 0.45
        pygame.draw.polygon(
            surface, palette.LEAVES, [top, (x - radius, skirt), (x + radius, skirt)]
        )
        pygame.draw.polygon(surface, palette.LIT_LEAVES, [top, (x - radius, skirt), (x, skirt)])

    def _draw_car(self, car: Sprite, distance: float) -> None:
        shape = shape_of(car)
        corners = shape.corners(car)
        points = self._project(corners[:, :2], corners[:, 2])
        if self._focal / distance < 20:
            low, high = points.min(axis=0), points.max(axis=0)
            pygame.draw.rect(self._surface, car.colour, (*low, *np.maximum(0.8 * (high - low), 2)))
            return
        area = pygame.Rect(*(points.min(axis=0) - 1), *(np.ptp(points, axis=0) + 4))
        area = area.clip(self._surface.get_rect())
        behind = self._surface.subsurface(area).copy() if car.is_ghost and area else None
        faces = points[shape.faces]
        is_facing = cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]) > 0
        for face, colour, shows in zip(
            faces.tolist(), shape.colours(car.colour), is_facing, strict=True
        ):
            if shows:
                pygame.draw.polygon(self._surface, colour, face)
        if behind:
            behind.set_alpha(GHOST_FADING)
            self._surface.blit(behind, area)


class Cockpit(Chase):
    """From where the car's camera sits, over its nose, with a wider lens."""

    EYE_HEIGHT, EYE_BEHIND = CAMERA_HEIGHT, -CAMERA_AHEAD
    ZOOM, NEAR, SWING_SECONDS = 1.15, 0.03, 1e-6

    def __init__(self, track: Track, size: Size) -> None:
        super().__init__(track, size, horizon=0.36)

    def _upright_things(self, scene: Scene) -> list[tuple[float, Callable[[], None]]]:
        return [*super()._upright_things(scene), (0, partial(self._draw_nose, scene.cars[-1]))]

    def _draw_nose(self, car: Sprite) -> None:
        middle, unit = np.array([self._width / 2, self._height]), self._height
        for side in (-1, 1):
            tyre = pygame.FRect(0, 0, 0.15 * unit, 0.3 * unit)
            tyre.center = middle + np.array([side * 0.46 * unit, 0])
            pygame.draw.rect(self._surface, palette.TYRE, tyre, border_radius=round(0.05 * unit))
        shade = palette.mix(car.colour, (0, 0, 0), 0.3)
        for colour, foot, tip, rise in (
            (shade, 0.38, 0.2, 0.15),
            (car.colour, 0.3, 0.16, 0.16),
            (palette.PAINT, 0.04, 0.02, 0.16),
        ):
            outline = np.array([(-foot, 0), (-tip, -rise), (tip, -rise), (foot, 0)])
            pygame.draw.polygon(self._surface, colour, (middle + outline * unit).tolist())


class _Minimap:
    def __init__(self, track: Track, picture: Size) -> None:
        size = max(picture[0] // 5, 8), max(picture[1] // 4, 8)
        self._corner = (picture[0] - size[0] - 1, 1)
        self._overview = Overview(track, size)
        self._outline = (self._overview.project(track.centre) + self._corner).astype(int).tolist()
        self._pen = max(picture[1] // 200, 1)

    def draw(self, picture: pygame.Surface, cars: Sequence[Sprite]) -> None:
        """The followed car is the largest."""
        pen = self._pen
        pygame.draw.lines(picture, palette.MAP_ROAD, False, self._outline, pen)
        spots = self._overview.project(np.array([car[:2] for car in cars])) + self._corner
        for car, spot in zip(cars, spots.tolist(), strict=True):
            side = (2 if car is cars[-1] else 1) + (picture.height > 60) + 3 * (pen - 1)
            picture.fill(car.colour, pygame.Rect(0, 0, side, side).move_to(center=spot))
