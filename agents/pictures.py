"""Maps and charts as PNG files."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from sim.render.wash import Wash, cells_of, colours_of
from tracks.track import Track

if TYPE_CHECKING:
    from agents.analysis.overlays import Plot

STYLE: Any = {
    **dict.fromkeys(("figure.facecolor", "axes.facecolor", "legend.facecolor"), "#12141c"),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), "#e4e8f0"),
    "axes.edgecolor": "#7c88a8",
    "text.parse_math": False,  # titles hold users' names
}
MAP_CELLS = 130
"""Along the longer side of a map."""


def png_of(title: str, track: Track, washes: Sequence[Wash], plots: Sequence["Plot"] = ()) -> bytes:
    count = len(washes) + len(plots)
    columns = min(count, 3)
    rows, inches = -(-count // columns), 10 if count == 1 else 6
    with rc_context(STYLE):
        figure = Figure(figsize=(inches * columns, 0.68 * inches * rows), layout="constrained")
        figure.suptitle(title)
        panels = (figure.add_subplot(rows, columns, place + 1) for place in range(count))
        for wash, axes in zip(washes, panels, strict=False):
            _draw_map(axes, track, wash, MAP_CELLS * (2 if count == 1 else 1))
        for plot, axes in zip(plots, panels, strict=True):
            lines = [axes.plot(x, y, marker="." * (len(x) < 30))[0] for _, x, y in plot.lines]
            axes.set(title=plot.title, xlabel=plot.x_name)
            if len(lines) > 1:
                axes.legend(lines, [name for name, _, _ in plot.lines])
        figure.savefig(file := io.BytesIO(), format="png", dpi=110)
    return file.getvalue()


def _draw_map(axes: Axes, track: Track, wash: Wash, most_cells: int) -> None:
    edges = np.vstack([track.left, track.right])
    low, high = edges.min(axis=0) - 0.7, edges.max(axis=0) + 0.7
    metres = float((high - low).max()) / most_cells
    columns, rows = np.ceil((high - low) / metres).astype(int).tolist()
    cells = cells_of(wash, lambda points: (points - low) / metres, (columns, rows))
    image = axes.imshow(
        cells.values,
        ListedColormap(colours_of(np.linspace(0, 1, 64), wash.ramp) / 255),
        vmin=cells.low,
        vmax=cells.high,
        origin="lower",
        extent=(low[0], low[0] + columns * metres, low[1], low[1] + rows * metres),
        interpolation="nearest",
    )
    axes.figure.colorbar(image, shrink=0.7)
    for border in (track.left, track.right):
        axes.plot(*border.T, color="#7c88a8", lw=0.8)
    every = max(round(len(track.centre) // 20, -1), 5)
    numbered = np.arange(0, len(track.centre) - every // 2, every)
    outside = np.array(1.7 if track.direction == "clockwise" else -1.7)
    for waypoint, spot in zip(
        numbered, track.across(track.stations[numbered], outside), strict=True
    ):
        axes.annotate(str(waypoint), spot, size=7, ha="center", va="center")
    axes.set_title(wash.title)
    axes.set_axis_off()
