"""The game's name, in slanted block letters."""

import numpy as np

from sim.render import palette
from sim.render.scene import Pixels

_LETTERS = """
##...##..#####..##.######..######..##.##...##
##...##.##...##.##.##...##.##...##.##.###..##
##...##.##...##.##.##...##.##...##.##.####.##
#######.#######.##.######..######..##.##.####
##...##.##...##.##.##..##..##......##.##..###
##...##.##...##.##.##...##.##......##.##...##
"""
_INK = np.array([[cell == "#" for cell in row] for row in _LETTERS.split()])


def stamp_logo(pixels: Pixels) -> Pixels:
    height, width = pixels.shape
    scale = max(min(width // 60, height // 36), 1)
    ys, xs = np.nonzero(np.kron(_INK, np.ones((scale, scale))))
    slanted = int(scale > 1)  # at the smallest size a slant would break the letters up
    xs = xs + slanted * (ys.max() - ys) // 3
    xs, ys = xs + (width - xs.max()) // 2, ys + max(height // 14, 1)
    if xs.min() >= 0 and xs.max() + 1 < width and ys.max() + 1 < height:
        pixels[ys + 1, xs + slanted] = int.from_bytes(bytes(palette.LOGO_EDGE))
        pixels[ys, xs] = int.from_bytes(bytes(palette.LOGO))
    return pixels
