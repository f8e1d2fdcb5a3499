"""A small live chart against steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from tracks.track import Floats
from tui.widgets.bars import Readout, short

COLOURS = (
    *("#48a8e8", "#ffcc28", "#ff70b8", "#70f0a0", "#b090ff", "#ff9448"),
    *("#e4e8f0", "#ff5c50", "#58d8e8", "#a8c840", "#c89878", "#7c88a8"),
)


class Series(NamedTuple):
    x: Floats
    y: Floats
    colour: str


class _Ticks(NumericAxisFormatter):
    most = 3

    def get_ticks_and_labels(
        self, min_: float, max_: float, max_ticks: int = 8
    ) -> tuple[list[float], list[str]]:
        ticks = self.get_ticks(min_, max_, self.most)
        return ticks, [short(tick) for tick in ticks]


class Chart(Vertical):
    def __init__(self, id: str, limits: tuple[float, float] | None = None) -> None:
        super().__init__(id=id)
        self._limits = limits
        self.heading = Readout()
        self._plot = PlotWidget(allow_pan_and_zoom=False)
        self._plot.can_focus = False
        self._x_ticks, self._y_ticks = _Ticks(), _Ticks()

    def compose(self) -> ComposeResult:
        yield self.heading
        yield self._plot

    def on_mount(self) -> None:
        plot = self._plot
        plot.margin_top, plot.margin_bottom, plot.margin_left = 0, 1, 6
        plot.set_x_formatter(self._x_ticks)
        plot.set_y_formatter(self._y_ticks)
        plot.show_legend(is_visible=False)

    def draw(
        self,
        heading: Content,
        lines: Sequence[Series],
        star: tuple[float, float] | None = None,
        trim: bool = False,
    ) -> None:
        """With `trim`, the scale ignores the first tenth of each line, which may dwarf the rest."""
        self.heading.show(heading)
        plot, (width, height) = self._plot, self._plot.size
        self._x_ticks.most, self._y_ticks.most = max(width // 11, 2), max(height // 3, 2)
        plot.clear()
        lines = [_reduced(line, max(width, 8)) for line in lines]
        values = np.concatenate([line.y[trim * len(line.y) // 10 :] for line in lines])
        if star:
            values = np.append(values, star[1])
        # With room to spare, since the frame hides whatever is drawn on it
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        spare = max(0.08 * (high - low), 0.02 * abs(high)) or 1
        limits = self._limits or (float(low - spare), float(high + spare))
        plot.set_ylimits(*limits)
        plot.set_xlimits(0, 1.02 * max([1.0, *(line.x[-1] for line in lines if len(line.x))]))
        for set_ticks in (plot.set_xticks, plot.set_yticks):
            set_ticks(None if len(values) else [])
        for line in lines:
            if len(line.x) == 1:
                plot.scatter(line.x, line.y.clip(*limits), marker="•", marker_style=line.colour)
            elif len(line.x):
                plot.plot(line.x, line.y.clip(*limits), line.colour, HiResMode.BRAILLE)
        if star:
            plot.scatter([star[0]], [star[1]], marker="★", marker_style="bold #ffffff")


def _reduced(line: Series, buckets: int) -> Series:
    """One mean for each column of the chart, since drawing is slow and finer would not show."""
    known = np.abs(line.y) < 1e300
    x, y = line.x[known], line.y[known]
    if len(x) <= buckets:
        return Series(x, y, line.colour)
    _, starts, counts = np.unique((x / x[-1] * buckets).astype(int), True, return_counts=True)
    return Series(x[starts + counts - 1], np.add.reduceat(y, starts) / counts, line.colour)
