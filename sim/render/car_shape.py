"""The car as a few boxes, listed in the order that paints them properly from above."""

import math
from functools import cache
from itertools import product

import numpy as np

from sim.race.cars import LENGTH, WHEEL_TRACK, WHEELBASE, WIDTH
from sim.render import palette
from sim.render.palette import Colour
from sim.render.scene import Sprite
from tracks.track import Floats

_AXLE, _HUB = WHEELBASE / 2 + 0.01, WHEEL_TRACK / 2
# The middle (ahead, left), the length and width, the bottom and top, and the colour if fixed
_BOXES: list[tuple[float, float, float, float, float, float, Colour | None]] = [
    (0, 0, LENGTH, WIDTH, 0, 0, palette.SHADOW),
    *(
        (a, b, 0.075, 0.04, 0, 0.06, palette.TYRE)
        for a, b in product((_AXLE, -_AXLE), (_HUB, -_HUB))
    ),
    (0, 0, LENGTH, 0.115, 0.02, 0.06, None),
    (0.01, 0, 0.11, 0.07, 0.06, 0.09, palette.GLASS),
    (-0.145, 0, 0.04, WIDTH - 0.01, 0.095, 0.11, None),
]
_CORNERS = np.array(
    [
        (ahead + along * length / 2, left + across * width / 2, height)
        for ahead, left, length, width, bottom, top, _ in _BOXES
        for height in (bottom, top)
        for along, across in ((1, 1), (1, -1), (-1, -1), (-1, 1))
    ]
)
_SIDES_THEN_TOP = np.array([(0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7), (4, 5, 6, 7)])
CAR_FACES = np.vstack([_SIDES_THEN_TOP + 8 * box for box in range(len(_BOXES))])


def car_corners(car: Sprite) -> Floats:
    """Rows of x, y and height, which CAR_FACES indexes."""
    cos, sin = math.cos(car.yaw), math.sin(car.yaw)
    turned = _CORNERS @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return np.asarray(turned + np.array([car.x, car.y, 0]))


@cache
def face_colours(body: Colour) -> list[Colour]:
    tops = [box[-1] or body for box in _BOXES]
    return [palette.mix(top, (0, 0, 0), shade) for top in tops for shade in (0.4,) * 4 + (0,)]
