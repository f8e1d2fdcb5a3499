"""Draw recorded paths against a car's predictions of them."""

import io
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from agents.logs.calibration import BEFORE, HORIZON, STRIDE, Windows, errors, predict
from sim.race.cars import Car
from tracks.track import Floats

RECORDED, PREDICTED = "#7c88a8", "#ff9448"
MAX_SHOWN_WINDOWS = 150
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


class Paths(NamedTuple):
    """Each is indexed [window, step, x or y]."""

    recorded: Floats
    predicted: Floats


def longest_episode(car: Car, windows: Windows) -> Paths:
    """As windows end to end, so that each prediction starts on the recorded path."""
    rows = np.flatnonzero(windows.episodes == np.bincount(windows.episodes).argmax())
    shown = windows.where(rows[: MAX_SHOWN_WINDOWS : HORIZON // STRIDE])
    recorded = shown.poses[:, BEFORE:, :2]
    return Paths(recorded, np.hstack([recorded[:, :1], predict(car, shown)[..., :2]]))


def braille(paths: Paths, columns: int, most_rows: int) -> list[list[tuple[str, str]]]:
    """Rows of a character and its colour."""
    shares = np.linspace(0, 1, 8)[:, None, None, None]
    lines = [(p[:, :-1] + shares * np.diff(p, axis=1)).reshape(-1, 2) * [1, -1] for p in paths]
    low, extent = np.vstack(lines).min(axis=0), np.ptp(np.vstack(lines), axis=0) + 1e-6
    scale = min((2 * columns - 1) / extent[0], (4 * most_rows - 1) / extent[1])
    width, height = (extent * scale // [2, 4]).astype(int) + 1
    cells = np.zeros((2, height, width), int)
    for layer, line in zip(cells, lines, strict=True):
        x, y = ((line - low) * scale).astype(int).T
        np.bitwise_or.at(layer, (y // 4, x // 2), BRAILLE_DOTS[y % 4, x % 2])
    return [
        [
            (
                chr(0x2800 + (real | ours)) if real | ours else " ",
                PREDICTED if ours & ~real else RECORDED,
            )
            for real, ours in row
        ]
        for row in cells.transpose(1, 2, 0).tolist()
    ]


def png(name: str, car: Car, traces: Mapping[str, Windows]) -> bytes:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(11, 4 * len(traces)), layout="constrained")
    grid = figure.subplots(len(traces), 2, squeeze=False, width_ratios=(2, 1))
    for (title, windows), (plan, histogram) in zip(traces.items(), grid, strict=True):
        paths = longest_episode(car, windows)
        plan.plot(*paths.recorded.T, color=RECORDED, lw=3)[0].set_label("Recorded")
        plan.plot(*paths.predicted.T, color=PREDICTED)[0].set_label("Predicted for a second")
        plan.plot(*paths.predicted[:, -1].T, ".", color=PREDICTED)
        plan.set(aspect="equal", adjustable="datalim", xlabel="Metres")
        plan.set_title(f"Car {name} on {title}", parse_math=False)
        plan.legend()
        misses = errors(predict(car, windows), windows)
        histogram.hist(misses.clip(max=0.8), np.linspace(0, 0.8, 41), color=RECORDED)
        histogram.axvline(np.median(misses), color=PREDICTED)
        histogram.set(title=f"Median error {np.median(misses):.3f} m", xlabel="Metres")
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=120)
    return file.getvalue()
