"""Remake docs/pictures from the real app, run in a pty. Use `make pictures`."""

import os
import tempfile
import time
from functools import cache
from pathlib import Path

import matplotlib
from common import hairpin
from PIL import Image, ImageColor, ImageDraw, ImageFont
from terminal import ARROWS, END_UPDATE, SYNCHRONISED_OUTPUT_WORKS, Glass, Terminal

from agents.racing.checkpoints import checkpoint_names
from agents.racing.choices import change_preferences
from agents.runs.run import open_run

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
SIZE, CELL = (132, 38), (7, 14)
FRAME_SECONDS = 0.08
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def tile(glyph, ink, paper, is_bold):
    """A terminal draws blocks and braille itself, from edge to edge."""
    ink, paper = (ImageColor.getrgb("#" + c if c != "default" else "black") for c in (ink, paper))
    image, (width, height) = Image.new("RGB", CELL, paper), CELL
    draw = ImageDraw.Draw(image)
    if glyph == "▀":
        draw.rectangle((0, 0, width, height // 2 - 1), ink)
    elif "⠀" <= glyph <= "⣿":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                x, y = 1 + column * width // 2, 1 + row * height // 4
                draw.rectangle((x, y, x + 1, y + 1), ink)
    else:
        font = ImageFont.truetype(FONTS / f"DejaVuSansMono{'-Bold' * is_bold}.ttf", 11.6)
        draw.text((0, 0), glyph, ink, font)
    return image


def photograph(glass):
    image = Image.new("RGB", (SIZE[0] * CELL[0], SIZE[1] * CELL[1]))
    for y in range(SIZE[1]):
        for x in range(SIZE[0]):
            cell = glass.screen.buffer[y][x]
            colours = (cell.bg, cell.fg) if cell.reverse else (cell.fg, cell.bg)
            image.paste(tile(cell.data, *colours, cell.bold), (x * CELL[0], y * CELL[1]))
    return image


def film(words, ready, script):
    """`script` holds keys, each with the seconds to wait after it and whether to film those."""
    terminal, glass = Terminal(SIZE, words), Glass(SIZE)
    pieces = [(terminal.read(60, ready), False)]
    terminal.type(SYNCHRONISED_OUTPUT_WORKS)
    for keys, seconds, is_filmed in script:
        terminal.type(keys)
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            pieces.append((terminal.read(FRAME_SECONDS), is_filmed))
    terminal.close()
    frames, unread = [], b""
    for output, is_filmed in pieces:  # afterwards, since this is slower than the app
        whole, _, unread = (unread + output).rpartition(END_UPDATE)
        glass.feed(whole)
        if is_filmed:
            frames.append(photograph(glass))
    return frames


def main():
    home = "▀".encode()
    run = hairpin("train", "--steps", 700_000, "--out", Path(os.environ["HAIRPIN_HOME"]) / "pupil")[
        "run"
    ]
    rivals = [f"{run}:{name}" for name in checkpoint_names(open_run(run))[-5::2]] + [
        "medium",
        "easy",
    ]
    change_preferences(guide=True)
    learning = film(
        [],
        home,
        [(b"", 1, False), (b"t", 2.5, False), (b"", 2, True), (b"f", 5, False), (b"", 2, True)],
    )
    throttle = [(ARROWS["up"], 0.1, False)] * 8
    against = [word for rival in rivals for word in ("--against", rival)]
    racing = film(["drive", "--collisions", *against], b"to go", [*throttle, (b"", 5, True)])
    lab = film(
        [],
        home,
        [
            (b"", 1, False),
            (b"l", 3, False),
            (b"9", 1, False),
            (b" ++++", 4, False),
            (b" ", 0.5, True),
        ],
    )
    career = film(["career"], b"Hint", [(ARROWS["down"] * 4, 1, True)])

    FOLDER.mkdir(exist_ok=True)
    stills = {
        "race": racing[len(racing) * 2 // 5],
        "train": learning[-1],
        "lab": lab[-1],
        "career": career[-1],
    }
    for name, still in stills.items():
        still.save(FOLDER / f"{name}.png", optimize=True)
    frames = racing + learning
    samples = Image.new("RGB", (frames[0].width, frames[0].height * 8))
    for index in range(8):
        samples.paste(frames[index * len(frames) // 8], (0, index * frames[0].height))
    colours = samples.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        FOLDER / "hairpin.gif",
        save_all=True,
        append_images=rest,
        duration=1000 * FRAME_SECONDS,
        loop=0,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["HAIRPIN_HOME"]:
        main()
