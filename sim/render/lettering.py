"""Words on a picture."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import pygame

from sim.render import palette
from sim.render.palette import Colour

Piece = tuple[str, Colour]
Line = Sequence[Piece]
PLATE = (12, 14, 22, 190)
SYMBOLS = str.maketrans(
    {"↑": "up", "↓": "down", "←": "left", "→": "right", "★": "*", "■": "•", "●": "•"}
)
"""Those that pygame's own font lacks."""


class Captions(NamedTuple):
    """What lies round the edge of a race's picture."""

    top: Sequence[Line] = ()
    table: Sequence[Line] = ()
    """On the left, a piece in each column."""
    bottom: Sequence[Line] = ()


@lru_cache(maxsize=8)
def _font(height: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, height)


@lru_cache(maxsize=256)
def _lettered(text: str, colour: Colour, height: int, smooth: bool = True) -> pygame.Surface:
    printable = "".join(filter(str.isprintable, text.translate(SYMBOLS)))
    return _font(height).render(printable, smooth, colour)


def stamp_banner(picture: pygame.Surface, text: str) -> None:
    height, drop = max(picture.height // 3, 22), max(picture.height // 90, 1)
    for colour, shift in ((palette.LOGO_EDGE, drop), (palette.LOGO, 0)):
        letters = _lettered(text, colour, height, smooth=height > 60)
        middle = picture.width // 2 + shift, picture.height * 0.3 + shift
        picture.blit(letters, letters.get_rect(center=middle))


def stamp_captions(picture: pygame.Surface, captions: Captions) -> None:
    height = max(picture.height // 24, 16)
    margin, area = height // 3, picture.get_rect()
    if captions.top:
        plate = _plate(captions.top, height)
        picture.blit(plate, plate.get_rect(midtop=(area.centerx, margin)))
    if captions.table:
        picture.blit(_plate(captions.table, height, is_table=True), (margin, margin))
    if captions.bottom:
        plate = _plate(captions.bottom, height)
        picture.blit(plate, plate.get_rect(midbottom=(area.centerx, area.bottom - margin)))


def stamp_sheet(picture: pygame.Surface, rows: Sequence[Line]) -> None:
    """A table in the middle."""
    plate = _plate(rows, max(picture.height // 24, 16), is_table=True)
    picture.blit(plate, plate.get_rect(center=picture.get_rect().center))


def _plate(lines: Sequence[Line], height: int, is_table: bool = False) -> pygame.Surface:
    """Lines are centred, or else their pieces stand in columns."""
    rows = [[_lettered(text, colour, height) for text, colour in line] for line in lines]
    pad, pitch = height // 3, height * 7 // 8
    widths = [[piece.width for piece in row] for row in rows]
    if is_table:
        widths = [[max(column) + pad * 3 // 2 for column in zip(*widths, strict=True)]] * len(rows)
    plate = pygame.Surface(
        (max(map(sum, widths)) + 2 * pad, len(rows) * pitch + pad), pygame.SRCALPHA
    )
    pygame.draw.rect(plate, PLATE, plate.get_rect(), border_radius=pad)
    for index, (row, spans) in enumerate(zip(rows, widths, strict=True)):
        x = (plate.width - sum(spans)) // 2
        for piece, span in zip(row, spans, strict=True):
            plate.blit(piece, (x, pad * 3 // 4 + index * pitch))
            x += span
    return plate
