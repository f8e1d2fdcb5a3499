"""A grid world's tiles, with the agent on them."""

import numpy as np
import pygame
from numpy.typing import NDArray

from sim.grid.world import World
from sim.render import palette
from sim.render.scene import new_surface, rgb_array

LONGEST_SIDE = 600
TILE_COLOURS = {
    "#": palette.TYRE,
    "S": palette.PLAN_EDGE,
    "C": palette.KERBS[0],
    "H": palette.WATER,
    **dict.fromkeys("GPT", palette.GOOD),
    ".": palette.PLAN_ROAD,
}
"""Any other tile is special in some way: wind, a jump, a stand."""


def draw_grid(world: World, state: int) -> NDArray[np.uint8]:
    rows, columns = len(world.tiles), len(world.tiles[0])
    side = min(max(LONGEST_SIDE // max(rows, columns), 3), 60)
    surface = new_surface((columns * side, rows * side))
    surface.fill(palette.PLAN_GROUND)
    for row, tiles in enumerate(world.tiles):
        for column, tile in enumerate(tiles):
            colour = TILE_COLOURS.get(tile, palette.FAR_HILLS)
            surface.fill(colour, (column * side, row * side, side - 1, side - 1))
    layer = (
        world.layer_marks[world.layers[state]]
        if world.layer_marks and world.layers is not None
        else {}
    )
    for row, column in layer:
        surface.fill(palette.RAY, (column * side, row * side, side // 3, side // 3))
    pygame.draw.circle(surface, palette.HERO, (world.places[state][::-1] + 0.5) * side, side * 0.35)
    return rgb_array(surface)
