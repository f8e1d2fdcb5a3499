"""What there is to draw in one frame, and the pixels that a view makes of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from sim.race.rules import Traffic
from sim.race.sensors import Images, Readings
from sim.render import palette
from sim.render.lettering import stamp_banner
from sim.render.palette import Colour
from sim.render.scenery import Layer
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
    is_ghost: bool = False
    """It cannot be hit, and is seen through."""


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
    marks: Sequence[Layer] = ()
    """On the road, under the cars."""
    is_race: bool = False
    """Rivals show even when they are behind the followed car, and on the minimap."""
    banner: str = ""
    seconds: float = 1 / 30
    """Since the frame before."""


class View(ABC):
    """A picture of a fixed size. Smaller ones are drawn large and shrunk, to smooth their edges."""

    def __init__(self, size: Size) -> None:
        self.size = size
        self._is_small = size[0] * size[1] < 200_000

    @abstractmethod
    def _paint(self, scene: Scene) -> pygame.Surface: ...

    def surface(self, scene: Scene) -> pygame.Surface:
        picture = self._paint(scene)
        if scene.banner:
            stamp_banner(picture, scene.banner)
        return picture

    def draw(self, scene: Scene) -> Pixels:
        return to_pixels(self.surface(scene))


def new_surface(size: Size) -> pygame.Surface:
    return pygame.Surface(size, depth=32, masks=(0xFF0000, 0xFF00, 0xFF, 0))


def to_pixels(surface: pygame.Surface) -> Pixels:
    # Six bits a channel look the same, and leave a terminal far fewer colours to tell apart.
    return np.asarray(pygame.surfarray.pixels2d(surface).T & np.uint32(0xFCFCFC), np.uint32)


def rgb_array(surface: pygame.Surface) -> NDArray[np.uint8]:
    """Indexed [y, x, channel]."""
    content = bytearray(pygame.image.tobytes(surface, "RGB"))
    return np.frombuffer(content, np.uint8).reshape(surface.height, surface.width, 3)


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


def object_sprites(poses: Floats, traffic: Traffic) -> list[Sprite]:
    is_box = not traffic.are_car_sized
    colour = palette.BOX if is_box else palette.BOT
    return [Sprite(x, y, yaw, colour, is_box=is_box) for x, y, yaw in poses.tolist()]
