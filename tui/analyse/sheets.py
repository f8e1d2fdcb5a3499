"""The panes that stand still: the maps with their findings, the charts and the tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import DataTable, OptionList

from agents.analysis.findings import Finding, findings_in
from agents.analysis.log import Log
from agents.analysis.overlays import OVERLAYS, Plot, overlay, plots
from agents.analysis.tables import action_sheet, by_action, by_sector, sector_sheet
from tui.sturdy_app import after_refresh
from tui.widgets.action_plot import ActionPlot
from tui.widgets.bars import Readout
from tui.widgets.chart import COLOURS, Chart, Series
from tui.widgets.track_map import TrackMap


class Report(NamedTuple):
    """All that takes time to work out."""

    log: Log
    against: Log | None
    findings: list[Finding]
    plots: list[Plot]
    sectors: list[list[str]]
    sector_places: list[float]
    actions: list[list[str]]
    action_shares: list[float]


def report_on(log: Log, against: Log | None = None) -> Report:
    sectors, actions = by_sector(log), by_action(log)
    return Report(
        log,
        against,
        findings_in(log),
        plots(*filter(None, (log, against))),
        sector_sheet(sectors, log, against),
        sectors["place"].tolist(),
        action_sheet(actions),
        actions["share"].tolist(),
    )


class Findings(OptionList):
    BINDINGS = [
        Binding("right", "overlay(1)", "Overlay", key_display="←→", tooltip="Show another map"),
        Binding("left", "overlay(-1)", show=False),
    ]

    def action_overlay(self, by: int) -> None:
        self.query_ancestor(MapPane).turn(by)


class MapPane(Container):
    def __init__(self) -> None:
        super().__init__()
        self._map, self._list = TrackMap(), Findings(compact=True)
        self._overlay = OVERLAYS[0]
        self._report: Report | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="atlas"):
            yield Readout(id="overlays")
            yield self._map
        yield self._list

    def show(self, report: Report) -> None:
        self._report, self._map.ring = report, None
        items = [Content(finding.text) for finding in report.findings]
        items += [Content.styled(note, "$secondary") for note in report.log.notes]
        ruled = [
            part for item in items or [Content("Nothing stands out.")] for part in (item, None)
        ]
        self._list.set_options(ruled[:-1]).highlighted = None
        self.turn(0)

    def show_text(self, text: str) -> None:
        self._list.set_options([Content.styled(text, "$error")])

    def turn(self, by: int) -> None:
        if not (report := self._report):
            return
        self._overlay = OVERLAYS[(OVERLAYS.index(self._overlay) + by) % len(OVERLAYS)]
        self._map.show(report.log.track, overlay(report.log, self._overlay, report.against))
        names = (
            Content.styled(
                name, "bold underline $accent" if name == self._overlay else "$secondary"
            )
            for name in OVERLAYS
        )
        self.query_one("#overlays", Readout).show(Content("  ").join(names))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        findings = self._report.findings if self._report else []
        self._map.ring = None
        if event.option_index < len(findings):
            _, _, self._overlay, waypoint, x, y = findings[event.option_index]
            self._map.ring = None if waypoint is None else np.array([x, y])
        self.turn(0)


class ChartsPane(Vertical, can_focus=True):
    MOST = 3
    BINDINGS = [
        Binding("right,down", "turn(1)", "Chart", key_display="←→", tooltip="Show another chart"),
        Binding("left,up", "turn(-1)", show=False),
    ]

    def __init__(self, x_name: str) -> None:
        super().__init__()
        self._x_name = x_name
        self._charts = [Chart(f"{x_name}-{place}") for place in range(self.MOST)]
        self._plots: Sequence[Plot] = ()
        self._chosen = 0

    def compose(self) -> ComposeResult:
        yield from self._charts

    def show(self, report: Report) -> None:
        self._plots = [plot for plot in report.plots if plot.x_name == self._x_name]
        self.action_turn(0)

    def on_resize(self) -> None:
        self.action_turn(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.screen.has_class("compact")

    def action_turn(self, by: int) -> None:
        """A small terminal shows one at a time."""
        self._chosen = (self._chosen + by) % max(len(self._plots), 1)
        for place, chart in enumerate(self._charts):
            has_room = place == self._chosen or not self.screen.has_class("compact")
            chart.display = has_room and place < len(self._plots)
        after_refresh(self, self._draw)

    def _draw(self) -> None:
        for chart, plot in zip(self._charts, self._plots, strict=False):
            coloured = list(zip(plot.lines, COLOURS, strict=False))
            names = [
                (f"  {name}", colour) for (name, _, _), colour in coloured if len(coloured) > 1
            ]
            chart.draw(
                Content.assemble((f"{plot.title} by {plot.x_name}", "bold"), *names),
                [Series(x, y, colour) for (_, x, y), colour in coloured],
            )


class Sheet(DataTable[Text]):
    def __init__(self) -> None:
        super().__init__(cursor_type="row", zebra_stripes=True)

    def show(self, rows: Sequence[Sequence[str]]) -> None:
        """The first is the header."""
        self.clear(columns=True).add_columns(*map(Text, rows[0]))
        self.add_rows([Text(cell, justify="right") for cell in row] for row in rows[1:])


class SectorsPane(Horizontal):
    _report: Report | None = None

    def compose(self) -> ComposeResult:
        yield Sheet()
        yield TrackMap()

    def show(self, report: Report) -> None:
        self._report = report
        self.query_one(Sheet).show(
            report.sectors if report.sector_places else [["It needs the track."]]
        )
        self.query_one(TrackMap).show(
            report.log.track, overlay(report.log, "speed", report.against)
        )

    def on_data_table_row_highlighted(self, event: DataTable.RowHighlighted) -> None:
        if report := self._report:
            track, view = report.log.track, self.query_one(TrackMap)
            places = report.sector_places[event.cursor_row :][:1]
            view.ring = track.sample(track.centre, np.array(places[0])) if places else None
            view.draw()


class ActionsPane(Horizontal):
    def compose(self) -> ComposeResult:
        yield Sheet()
        yield ActionPlot()

    def show(self, report: Report) -> None:
        self.query_one(Sheet).show(report.actions)
        self.query_one(ActionPlot).show_use(report.log.space.landmarks, report.action_shares)
