"""What a car's rays or lidar tell it, drawn with the car pointing up."""

import numpy as np
import pygame

from sim.race.sensors import LIDAR_ANGLES, RAY_ANGLES, RAY_RANGE
from sim.render import palette
from sim.render.scene import Pixels, Size, Sprite, new_surface, to_pixels
from tracks.track import Floats

ZOOM = 3
LIDAR_SHOWN = 2.0


def ray_ends(car: Sprite, metres: Floats) -> Floats:
    angles = car.yaw + RAY_ANGLES
    return np.column_stack([car.x + metres * np.cos(angles), car.y + metres * np.sin(angles)])


def draw_rays(metres: Floats, size: Size, background: palette.Colour) -> Pixels:
    """Distance is drawn by its square root, so that near edges can be told apart."""
    width, height = size[0] * ZOOM, size[1] * ZOOM
    surface = new_surface((width, height))
    surface.fill(background)
    origin = np.array([width / 2, height - 1.5 * ZOOM])
    reach = np.sqrt(np.maximum(metres, 0) / RAY_RANGE) * (height - 2.5 * ZOOM)
    directions = np.column_stack([-2 * np.sin(RAY_ANGLES), -np.cos(RAY_ANGLES)])
    ends = (origin + reach[:, None] * directions).tolist()
    pygame.draw.polygon(
        surface, palette.mix(background, palette.RAY, 0.2), [origin.tolist(), *ends]
    )
    for end in ends:
        pygame.draw.line(surface, palette.RAY, origin.tolist(), end)
    picture = pygame.transform.smoothscale(surface, size)
    for (x, y), distance in zip(ends, metres, strict=True):
        picture.set_at(
            (int(x / ZOOM), int(y / ZOOM)), palette.EXIT if distance < 0.25 else palette.RAY
        )
    picture.fill(palette.HERO, (size[0] // 2 - 1, size[1] - 2, 2, 2))
    return to_pixels(picture)


def draw_scan(metres: Floats, size: Size, background: palette.Colour) -> Pixels:
    """A lidar's beams out to LIDAR_SHOWN, with a mark where one has met something."""
    surface = new_surface((size[0] * ZOOM, size[1] * ZOOM))
    surface.fill(background)
    middle, radius = np.array(size) * ZOOM / 2, (min(size) - 1) * ZOOM / 2
    reach = np.minimum(metres / LIDAR_SHOWN, 1)[:, None] * radius
    ends = middle - reach * np.column_stack([np.sin(LIDAR_ANGLES), np.cos(LIDAR_ANGLES)])
    outline = [middle.tolist(), *ends.tolist()]
    pygame.draw.polygon(surface, palette.mix(background, palette.RAY, 0.3), outline)
    picture = pygame.transform.smoothscale(surface, size)
    for spot in (ends[metres < LIDAR_SHOWN] / ZOOM).astype(int).tolist():
        picture.set_at(spot, palette.EXIT)
    picture.fill(palette.HERO, (size[0] // 2 - 1, size[1] // 2 - 1, 2, 2))
    return to_pixels(picture)
