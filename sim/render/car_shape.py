"""A car or a box as a few blocks, listed in the order that paints them properly from above."""

import math
from functools import cache
from itertools import product

import numpy as np

from sim.race.cars import LENGTH, WHEEL_TRACK, WHEELBASE, WIDTH
from sim.race.shapes import BOX
from sim.render import palette
from sim.render.palette import Colour
from sim.render.scene import Sprite
from tracks.track import Floats

_AXLE, _HUB = WHEELBASE / 2 + 0.01, WHEEL_TRACK / 2
# The middle (ahead, left), the length and width, the bottom and top, and the colour if fixed
Block = tuple[float, float, float, float, float, float, Colour | None]
_CAR: list[Block] = [
    (0, 0, LENGTH, WIDTH, 0, 0, palette.SHADOW),
    *(
        (a, b, 0.075, 0.04, 0, 0.06, palette.TYRE)
        for a, b in product((_AXLE, -_AXLE), (_HUB, -_HUB))
    ),
    (0, 0, LENGTH, 0.115, 0.02, 0.06, None),
    (0.01, 0, 0.11, 0.07, 0.06, 0.09, palette.GLASS),
    (-0.145, 0, 0.04, WIDTH - 0.01, 0.095, 0.11, None),
]
_SIDES_THEN_TOP = np.array([(0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7), (4, 5, 6, 7)])
TOPS = slice(4, None, 5)
"""Of a shape's faces."""
_SHADES = (0.3, 0.45, 0.3, 0.45, 0)


class Shape:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        self.length, self.width = blocks[0][2:4]
        self._corners = np.array(
            [
                (ahead + along * length / 2, left + across * width / 2, height)
                for ahead, left, length, width, bottom, top, _ in blocks
                for height in (bottom, top)
                for along, across in ((1, 1), (1, -1), (-1, -1), (-1, 1))
            ]
        )
        self.faces = np.vstack([_SIDES_THEN_TOP + 8 * block for block in range(len(blocks))])
        self.colours = cache(self._colours)

    def corners(self, sprite: Sprite) -> Floats:
        """Rows of x, y and height, which `faces` indexes."""
        cos, sin = math.cos(sprite.yaw), math.sin(sprite.yaw)
        turned = self._corners @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return np.asarray(turned + np.array([sprite.x, sprite.y, 0]))

    def _colours(self, body: Colour) -> list[Colour]:
        tops = [block[-1] or body for block in self._blocks]
        return [palette.mix(top, (0, 0, 0), shade) for top in tops for shade in _SHADES]


_CAR_SHAPE, _BOX_SHAPE = Shape(_CAR), Shape([(0, 0, BOX[0, 0], BOX[0, 1], 0, BOX[0, 3], None)])


def shape_of(sprite: Sprite) -> Shape:
    return _BOX_SHAPE if sprite.is_box else _CAR_SHAPE
