"""What tiles, agents and heat look like."""

import numpy as np
from numpy.typing import NDArray

from sim.grid.world import Ints
from tracks.track import Floats

FLOOR, AGENT = (40, 46, 64), (255, 204, 40)
TRACE, REPLAY = (255, 255, 255), (255, 96, 200)
TILE_COLOURS = {
    "#": (14, 15, 20),
    "|": (150, 156, 172),
    ":": (34, 38, 54),
    "G": (88, 220, 128),
    "T": (88, 220, 128),
    "P": (120, 190, 150),
    "C": (150, 40, 44),
    "H": (92, 24, 56),
    "F": (64, 88, 120),
    **{"1": (44, 60, 88), "2": (48, 74, 112), "3": (52, 88, 136)},
}
MARKS = {
    **{"S": "S", "G": "★", "C": "▼", "H": "◯", "P": "+1", "T": "+5"},
    **{"1": "^", "2": "^^", "3": "^^^", "A": "A", "a": "a", "B": "B", "b": "b"},
}
AGENT_MARKS = {"walker": "●", "robot": "[o_o]", "car": "◆", "machine": "▼ now"}
ART = {
    "robot": ["  ╻  ", "[o_o]", "◖═══◗"],
    "P": ["┌─┴─┐", "│ϟϟϟ│", "└───┘", "+1"],
    "T": ["╭───╮", "│can│", "╰───╯", "+5"],
}
MACHINES = [
    ["┌──╨──┐", f"│{works}│", "╘═════╛"] for works in (" ◉═◉ ", " ◉─◉ ", "░◎─◉ ", "▒◎╌◎░", "▓○ ×▒")
]
VALUE_RAMP = np.array([(44, 40, 112), (40, 88, 152), (36, 140, 152), (96, 188, 148)])
VISIT_RAMP = np.array([(64, 36, 88), (144, 48, 104), (216, 88, 80), (248, 160, 96)])


def tile_colours(tiles: NDArray[np.str_]) -> Ints:
    table = np.full((128, 3), FLOOR)
    for tile, colour in TILE_COLOURS.items():
        table[ord(tile)] = colour
    return np.asarray(table[np.ascontiguousarray(tiles).view(np.uint32)])


def heat(values: Floats, ramp: Ints) -> Ints:
    """By rank, since discounted values span too many powers of ten for any one scale."""
    levels, ranks = np.unique(values.astype(np.float32), return_inverse=True)
    shades = np.linspace(0, len(ramp) - 1, 32)
    table = np.column_stack([np.interp(shades, range(len(ramp)), c) for c in ramp.T]).astype(int)
    return np.asarray(table[(ranks + 1) * 31 // max(len(levels), 1)])
