"""Analyse: what a run, or a DeepRacer log, shows."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, TabbedContent, TabPane

from agents.analysis.log import Log
from agents.analysis.overlays import report_png
from agents.analysis.rescore import Rescored, start_rescoring
from agents.analysis.selection import Selection
from agents.analysis.sources import open_log, open_other
from agents.analysis.study import Study
from agents.analysis.tables import TABLES, csv_of
from agents.coach.probe import Question
from agents.processes.job import Job
from agents.processes.news import Preparing
from tracks.errors import InputError
from tracks.storage import require_new, write_new
from tui.analyse.replay import ReplayPane
from tui.analyse.sheets import ActionsPane, ChartsPane, MapPane, Report, SectorsPane, report_on
from tui.background import Latest
from tui.screens.dialogs import Ask
from tui.screens.edit_reward import EditReward
from tui.screens.page import Page
from tui.widgets.bars import Readout, TitleBar
from tui.widgets.form import FormDialog

TABS = ("map", "replay", "progress", "waypoints", "sectors", "actions")
EXPORTS = {"picture": "Every map and chart, as PNG"} | dict.fromkeys(TABLES, "As CSV")


class Analyse(Page):
    HELP = """
    Choose a finding to see its place ringed on the map. Findings about the driving are drawn from
    the last third of the episodes. Future reward is the discounted return from each step, which is
    what the car learns from.

    Re-scoring pays the same steps with the reward that is now in the Garage, and charts any
    components that it names. In a comparison the maps show the difference: blue where this one
    has more, and orange where the other has.
    """
    AUTO_FOCUS = "Findings"
    BINDINGS = [
        Binding("f", "filter", "Filter", tooltip="Choose which episodes count"),
        Binding(
            "r", "rescore", "Re-score", tooltip="Pay them with the Garage's reward, or undo that"
        ),
        Binding(
            "e", "edit", "Edit", False, tooltip="Edit the Garage's reward, and re-score with it"
        ),
        Binding("c", "compare", "Compare", tooltip="Overlay another run or log"),
        Binding("x", "export", "Export", tooltip="Write a PNG or a CSV file"),
        *(
            Binding(str(number), f"tab('{tab}')", tab.title(), False, tooltip=f"Show the {tab}")
            for number, tab in enumerate(TABS, start=1)
        ),
    ]

    def __init__(self, study: Study | None = None, *sources: str | Path) -> None:
        """Without a study, it opens the first of `sources`, and compares it with any second."""
        super().__init__()
        self._study, self._sources = study, sources
        self._as_logged: Log | None = None
        """Kept while the study's own log is a re-scoring of it."""
        self.report: Report | None = None
        self._rescoring: Job | None = None
        self._panes = (
            MapPane(),
            ReplayPane(),
            ChartsPane("iteration"),
            ChartsPane("waypoint"),
            SectorsPane(),
            ActionsPane(),
        )

    def compose(self) -> ComposeResult:
        yield TitleBar("Analyse")
        with TabbedContent():
            for number, (tab, pane) in enumerate(zip(TABS, self._panes, strict=True), start=1):
                yield TabPane(f"{number} {tab.title()}", pane, id=tab)
        yield Readout(id="summary")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._reader, self._helper = Latest(self, self._failed), Latest(self, self._failed)
        self.set_interval(0.1, self._follow_rescoring)

        def first_study() -> Study:
            if self._study:
                return self._study
            log = open_log(self._sources[0], likely=[self.bench.track])
            return Study(log, open_other(self._sources[1], log) if self._sources[1:] else None)

        self._take_up(first_study)

    def on_unmount(self) -> None:
        if self._rescoring:
            self._rescoring.close()

    def _say(self, text: str, style: str = "") -> None:
        self.query_one("#summary", Readout).show(Content.styled(text, style))

    def _failed(self, error: str) -> None:
        if self.report:
            self.app.complain(error)
            self._say(self.report.log.summary)
        else:
            self._panes[0].show_text(error)
            self._say("It could not be opened.", "$error")

    def _take_up(self, make: Callable[[], Study]) -> None:
        self._say("Reading the steps…", "$secondary")
        self._reader.run(lambda: (study := make(), report_on(*study.logs)), self._show)

    def _change(self, **changes: Any) -> None:
        assert self._study
        study = self._study._replace(**changes)
        self._take_up(lambda: study)

    def _show(self, result: tuple[Study, Report]) -> None:
        self._study, self.report = study, report = result
        against = f" against {study.against.name}" if study.against else ""
        self.query_one(TitleBar).set(
            f"· {study.log.name}{against} on {study.log.track.name}",
            Content.styled(str(study.selection), "$accent"),
        )
        self._say(report.log.summary)
        for pane in self._panes:
            pane.show(report)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.report is not None or action not in (
            "filter",
            "rescore",
            "edit",
            "compare",
            "export",
        )

    def action_tab(self, tab: str) -> None:
        self.set_focus(None)
        self.query_one(TabbedContent).active = tab
        self.set_focus(next(w for w in self.query(f"#{tab} *") if w.can_focus))

    def action_filter(self) -> None:
        def accept(values: dict[str, Any]) -> None:
            self._change(selection=Selection(**values))

        assert self._study
        given = self._study.selection.model_dump(exclude_defaults=True)
        self.app.push_screen(FormDialog("Which episodes count", Selection, given, accept))

    def action_compare(self) -> None:
        def accept(source: str) -> None:
            assert self._study
            study = self._study
            self._take_up(
                lambda: study._replace(against=open_other(source, study.log) if source else None)
            )

        self.app.push_screen(Ask("Another run's name, or a log's path. Empty ends it", accept))

    def action_rescore(self) -> None:
        if self._as_logged:
            self._change(log=self._as_logged)
            self._as_logged = None
        else:
            self._rescore()

    def _rescore(self) -> None:
        def started(job: Job) -> None:
            if self._rescoring:
                self._rescoring.close()
            self._rescoring = job

        assert self._study
        log, model = self._as_logged or self._study.log, self.bench.model
        self._say(f"Re-scoring with the reward of {model.name}…", "$secondary")
        self._helper.run(lambda: self.app.keep(start_rescoring(log, model)), started)

    def _follow_rescoring(self) -> None:
        for message in self._rescoring.poll() if self._rescoring else ():
            match message:
                case Preparing(stage, share):
                    self._say(f"{stage} {share:.0%}", "$secondary")
                case Rescored():
                    assert self._study
                    self._as_logged = self._as_logged or self._study.log
                    self._change(log=self._as_logged.rescored(*message))
                case InputError():
                    self._failed(str(message))

    def action_edit(self) -> None:
        def apply(reward: str) -> None:
            self.app.save_model(self.bench.model.with_reward(reward))
            self._rescore()

        assert self.report
        log, model = self.report.log, self.bench.model
        setting = Question(model, self.bench.track if log.is_guess else log.track, log.car[1])
        state = f"of {model.name}; saving re-scores the episodes"
        self.app.push_screen(EditReward(setting, state, apply))

    def action_export(self) -> None:
        assert self.report
        log, against = self.report.log, self.report.against

        def chosen(what: str) -> None:
            def accept(path: str) -> None:
                require_new(file := Path(path).expanduser().absolute())
                self._helper.run(
                    lambda: write_new(
                        file, csv_of(log, what) if what in TABLES else report_png(log, against)
                    ),
                    lambda _: self.notify(f"Wrote {file}", markup=False),
                )

            name = f"{what}.csv" if what in TABLES else "analysis.png"
            self.app.push_screen(Ask("A new file", accept, name))

        self.app.choose("Export", EXPORTS, chosen)
