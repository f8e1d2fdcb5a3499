"""What a car's camera shows its policy, glowing where the policy looks."""

import numpy as np
import pygame

from sim.race.sensors import Images, Readings
from sim.render import palette
from sim.render.scene import Pixels, Scene, Size, View, new_surface, to_pixels
from tracks.track import Track

GLOW_WIDTH = 20
"""Saliency is speckled, so it is blurred to this many cells across."""


def draw_sight(image: Images, saliency: Readings, size: Size, background: palette.Colour) -> Pixels:
    return to_pixels(_sight(image, saliency, size, background))


def _sight(
    image: Images, saliency: Readings, size: Size, background: palette.Colour
) -> pygame.Surface:
    """Two cameras' images stand side by side."""
    greys, sway = (np.hstack(list(np.moveaxis(part, 2, 0))).T for part in (image, saliency))
    scale = min(size[0] / greys.shape[0], size[1] / greys.shape[1])
    fitted = max(round(greys.shape[0] * scale), 1), max(round(greys.shape[1] * scale), 1)
    glow = _resized(
        sway * (255 / max(sway.max(), 1e-30)), GLOW_WIDTH * image.shape[2], GLOW_WIDTH * 3 // 4
    )
    glow = _resized(glow * (255 / max(glow.max(), 1)), *fitted)
    share = (0.8 * (glow[..., None] / 255) ** 2 * 8).round() / 8  # in steps, for fewer colours
    colours = _resized(greys, *fitted)[..., None] * (1 - share) + share * palette.SALIENT
    surface = new_surface(size)
    surface.fill(background)
    picture = pygame.surfarray.make_surface(colours.astype(np.uint8))
    surface.blit(picture, picture.get_rect(center=surface.get_rect().center))
    return surface


def _resized(greys: Images | Readings, width: int, height: int) -> Readings:
    surface = new_surface(greys.shape[:2])
    pygame.surfarray.pixels2d(surface)[:] = greys
    resized = pygame.transform.smoothscale(surface, (width, height))
    return np.asarray(pygame.surfarray.array_blue(resized), np.float32)


class Lens(View):
    """The same, as a view of a scene."""

    def __init__(self, track: Track, size: Size) -> None:
        super().__init__(size)

    def _paint(self, scene: Scene) -> pygame.Surface:
        blank = np.zeros((1, 1, 1), np.uint8), np.zeros((1, 1, 1), np.float32)
        return _sight(*(scene.sight or blank), self.size, palette.TYRE)
