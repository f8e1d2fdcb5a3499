"""A replay as an animated GIF."""

from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from agents.processes.job import Job
from agents.processes.news import Preparing
from agents.processes.worker import Channel
from sim.render.lettering import stamp_captions
from sim.render.scene import rgb_array
from tracks.errors import InputError
from tracks.storage import require_new, write_new
from tui.game.playback import Playback
from tui.game.viewing import Viewing

SIZE, FRAMES_A_SECOND = (480, 270), 20
MAX_FRAMES = 1000
"""A longer race is sped up to fit."""
PALETTE_FRAMES = 12


def gif_path(text: str | Path) -> Path:
    path = Path(text).expanduser()
    if path.suffix.lower() != ".gif":
        raise InputError(f"{path}: name a new file that ends in .gif.")
    require_new(path)
    return path


def start_gif(playback: Playback, path: Path) -> Job:
    """The job sends Preparing, and then the path or an InputError."""
    return Job({}, "tui.game.gif:serve", playback, path, saves=True)


def serve(channel: Channel, playback: Playback, path: Path) -> None:
    _save(playback, path, lambda share: channel.send(Preparing("Drawing the GIF", share)))
    channel.send(path)


def _save(playback: Playback, path: Path, on_progress: Callable[[float], object]) -> None:
    """The whole race, through the playback's camera, after its car and at its rate."""
    view, end = playback.camera(playback.plan.track, SIZE), playback.shown.end
    pitch = max(playback.rate / FRAMES_A_SECOND, end / MAX_FRAMES)

    def picture(time: float) -> Image.Image:
        playback.go_to(time)
        surface = view.surface(playback.scene(pitch))
        stamp_captions(surface, Viewing.captions(playback))
        return Image.fromarray(rgb_array(surface))

    # One palette for all, so that a frame need hold only what has changed.
    samples = np.vstack([np.array(picture(time)) for time in np.linspace(0, end, PALETTE_FRAMES)])
    colours = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE)

    def frames() -> Iterator[Image.Image]:
        for time in np.arange(0, end, pitch):
            on_progress(time / end)
            yield picture(time).quantize(palette=colours, dither=Image.Dither.NONE)

    rest, content = frames(), BytesIO()
    next(rest).save(
        content, "GIF", save_all=True, append_images=rest, duration=1000 / FRAMES_A_SECOND, loop=0,
        optimize=True,
    )  # fmt: skip
    write_new(path, content.getvalue())
