"""The lab's learners over many seeds: means with bands, and their export."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.tabular.curves import COLOURS, MEASURES, Comparison, Contender, compare, labels
from agents.tabular.settings import DEFAULT_EPISODES, DEFAULT_SEEDS
from sim.grid.world import World
from tracks.errors import InputError
from tracks.storage import require_new, write_new
from tui.lab.panels import MeasureCharts
from tui.screens.dialogs import Ask
from tui.screens.page import Page
from tui.sturdy_app import after_refresh
from tui.widgets.bars import Readout, TitleBar, gauge
from tui.widgets.form import FormDialog


class _Size(BaseModel):
    episodes: int = Field(
        default=DEFAULT_EPISODES, ge=1, le=1_000_000, description="Or sweeps, for a planner."
    )
    seeds: int = Field(
        default=DEFAULT_SEEDS, ge=2, le=1000, description="More seeds, narrower bands."
    )


class _AbandonedError(Exception):
    pass


class Curves(Page):
    HELP = """
    Each learner starts afresh with every seed. A bright line is the mean, and the faint lines
    bound its 95% confidence interval. Where two bands overlap, these seeds cannot tell the
    learners apart. The first episodes' return and length may lie off the chart.
    """
    BINDINGS = [
        Binding("p", "size", "Episodes and seeds", tooltip="Change the size of the experiment"),
        Binding("s", "export", "Save CSV and PNG", tooltip="Export the curves"),
    ]

    def __init__(self, world: World, contenders: Sequence[Contender]) -> None:
        super().__init__()
        self._world, self._contenders = world, contenders
        self._wanted: _Size | None = None
        self._share = 0.0
        self.result: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield TitleBar("Many seeds")
        yield Readout(id="legend")
        yield MeasureCharts()
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        names = zip(labels(self._contenders), COLOURS, strict=False)
        legend = Content.assemble(*((f" ━ {name} ", colour) for name, colour in names))
        self.query_one("#legend", Readout).show(legend)
        self.set_interval(0.1, self._show_progress)
        self._start({})

    def on_unmount(self) -> None:
        self._wanted = None

    def _start(self, values: Mapping[str, Any]) -> None:
        self._wanted = size = _Size(**values)
        self.result = None

        def heed(share: float) -> None:
            if self._wanted is not size:
                raise _AbandonedError
            self._share = share

        async def run() -> None:
            arguments = self._world, self._contenders, size.episodes, size.seeds
            self.result = await asyncio.to_thread(compare, *arguments, on_progress=heed)
            self._draw()

        self.run_worker(run(), exclusive=True, exit_on_error=False)

    def _show_progress(self) -> None:
        if size := self._wanted:
            status = Content("95% bands") if self.result else gauge(self._share, 16, "$accent")
            subject = f"· {self._world.name} · {size.seeds} seeds of {size.episodes:,} episodes"
            self.query_one(TitleBar).set(subject, status)

    def on_screen_resume(self) -> None:
        after_refresh(self, self._draw)

    def _draw(self) -> None:
        if result := self.result:
            curves = [np.column_stack([result.rounds, means]) for means in result.means]
            for index in range(len(MEASURES)):
                self.query_one(MeasureCharts).draw(index, curves, result.margins)

    def action_size(self) -> None:
        given = self._wanted.model_dump(exclude_defaults=True) if self._wanted else {}
        self.app.push_screen(FormDialog("The experiment", _Size, given, self._start))

    def action_export(self) -> None:
        def save(name: str) -> None:
            if not (result := self.result):
                raise InputError("The curves are not ready yet.")
            stem = (
                str(Path(name or "curves").expanduser()).removesuffix(".csv").removesuffix(".png")
            )
            csv, png = Path(f"{stem}.csv"), Path(f"{stem}.png")
            require_new(csv)
            require_new(png)
            write_new(csv, result.csv())
            write_new(png, result.png())
            self.notify(f"Saved {csv.absolute()} and {png.name}", markup=False)

        self.app.push_screen(
            Ask("A name for the .csv and the .png", save, f"{self._world.name}-curves")
        )
