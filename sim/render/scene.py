"""What there is to draw in one frame, and the pixels that a view makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from sim.race.sensors import Images, Readings
from sim.render.palette import Colour
from tracks.track import Floats

Pixels = NDArray[np.uint32]
"""0xRRGGBB, indexed [y, x]."""
Size = tuple[int, int]


class Sprite(NamedTuple):
    x: float
    y: float
    yaw: float
    colour: Colour
    trail: Floats | None = None
    """Where it has just been, oldest first."""
    is_box: bool = False


@dataclass
class Scene:
    cars: Sequence[Sprite] = ()
    """A chasing view follows the last, which is also drawn on top."""
    exits: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """Rows of x, y and freshness, from 1 down to 0."""
    ray_ends: Floats | None = None
    objects: Sequence[Sprite] = ()
    """The followed car's boxes or bots."""
    sight: tuple[Images, Readings] | None = None
    """What its camera shows, and how much each pixel matters to its policy."""


def new_surface(size: Size) -> pygame.Surface:
    return pygame.Surface(size, depth=32, masks=(0xFF0000, 0xFF00, 0xFF, 0))


def to_pixels(surface: pygame.Surface) -> Pixels:
    # Six bits a channel look the same, and leave a terminal far fewer colours to tell apart.
    return np.asarray(pygame.surfarray.pixels2d(surface).T & np.uint32(0xFCFCFC), np.uint32)


def between(before: Floats, after: Floats, share: float) -> Floats:
    """Interpolate rows that begin x, y, yaw, turning the short way round."""
    change = after - before
    change[..., 2] = (change[..., 2] + np.pi) % (2 * np.pi) - np.pi
    return before + share * change


def lapping(lap: Floats, step: float, colour: Colour) -> Sprite:
    """A car that repeats a recorded lap of poses, `step` steps after it set off."""
    index, share = divmod(step % (len(lap) - 1), 1)
    x, y, yaw = between(lap[int(index)], lap[int(index) + 1], share)
    return Sprite(x, y, yaw, colour)
