"""The app: its theme, and the way from one screen to another."""

import gc
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.theme import Theme

from agents.garage.model import Model
from agents.processes.job import Job
from tui.drafts import orphans
from tui.game import held_keys
from tui.screens.dialogs import Ask, Choose, Help
from tui.screens.editor import Editor
from tui.screens.home import Home
from tui.screens.page import Page
from tui.sturdy_app import SturdyApp
from tui.workbench import Workbench

if TYPE_CHECKING:
    from agents.racing.plan import RacePlan

THEME = Theme(
    name="hairpin",
    primary="#58d8e8",
    secondary="#7c88a8",
    accent="#ffcc28",
    warning="#ff9448",
    error="#ff5c50",
    success="#70f0a0",
    foreground="#e4e8f0",
    background="#12141c",
    surface="#1a1e2a",
    panel="#262c3e",
    variables={"footer-background": "#1a1e2a", "block-cursor-text-style": "bold"},
)


class HairpinApp(SturdyApp):
    TITLE = "Hairpin"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("question_mark", "help", "Help"),
        Binding("f1", "help", "Help", show=False),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, bench: Workbench, first_place: str | None = None) -> None:
        super().__init__()
        self.bench, self._first_place = bench, first_place
        self.jobs: list[Job] = []
        """Workers that may still be saving. The app waits for them before it exits."""
        self._visited: set[str] = set()
        held_keys.install()
        self.register_theme(THEME)
        self.theme = THEME.name

    def get_default_screen(self) -> Screen[None]:
        return Home()

    async def on_mount(self) -> None:
        if self.bench.notice:
            self.notify(self.bench.notice, severity="warning", timeout=12, markup=False)
        if subjects := " and ".join(dict.fromkeys(orphan.subject for orphan in orphans())):
            news = f"Unsaved edits were kept for {subjects}. Open that editor to get them back."
            self.notify(news, timeout=12, markup=False)
        if self._first_place:
            await self.action_go(self._first_place)

    def on_unmount(self) -> None:
        for job in self.jobs:
            job.close()

    def keep(self, job: Job) -> Job:
        self.jobs = [*(other for other in self.jobs if other.running), job]
        return job

    def choose(
        self, question: str, choices: Mapping[str, str], then: Callable[[str], object]
    ) -> None:
        """`then` is not called if the user cancels, and may raise as an action may."""

        def answered(choice: str | None) -> None:
            with self.complaining():
                if choice:
                    then(choice)

        self.push_screen(Choose(question, choices), answered)

    def save_model(self, edited: Model) -> None:
        self.tell_of_copies(self.bench.save(edited))

    def tell_of_copies(self, copies: list[Path]) -> None:
        for copy in copies:
            message = f"That file had been edited elsewhere. That version is kept as {copy}"
            self.notify(message, severity="warning", timeout=12, markup=False)

    async def action_go(self, place: str) -> None:
        with self.complaining():
            self.bench.reload()
            screen = self._screen_for(place)
            if place not in self._visited and not self.is_headless:
                # A full collection would scan all that the screen has imported, and drop frames.
                self._visited.add(place)
                gc.freeze()
            await self.push_screen(screen)

    def _screen_for(self, place: str) -> Screen[None]:
        # Imported when first visited, so that Home is painted sooner
        match place:
            case "tracks":
                from tui.screens.tracks import Tracks

                return Tracks()
            case "garage":
                from tui.screens.garage import Garage

                return Garage(self.bench.model)
            case "lab":
                from tui.screens.grid_lab import GridLab

                return GridLab()
            case "drive":
                return self._race_page(self.bench.time_trial())
            case "planned":
                assert self.bench.race
                return self._race_page(self.bench.race)
            case "race":
                from tui.screens.line_up import LineUp

                return LineUp()
            case "records":
                from tui.screens.records import Records

                return Records(self.bench.time_trial().board)
            case "career":
                from tui.screens.career import Career

                return Career()
            case "compare":
                from tui.screens.sweep import Compare

                return Compare()
            case "draw":
                from tui.screens.circuit_editor import CircuitEditor

                return CircuitEditor()
            case "runs":
                from tui.screens.runs import Runs

                return Runs()
            case "line":
                from tui.screens.line import Line

                return Line(self.bench.track, self.bench.model.car)
            case "study":
                from tui.screens.analyse import Analyse

                return Analyse(self.bench.study)
        from agents.runs.new_run import create_run
        from agents.runs.run import latest_run
        from tui.screens.train import Train

        if place == "resume":
            return Train(latest_run(), is_bench_model=False)
        return Train(create_run(self.bench.model, [self.bench.track]))

    def _race_page(self, plan: "RacePlan") -> Page:
        from tui.screens.drive import Drive
        from tui.screens.replay import Replay

        return Replay(plan) if plan.player is None else Drive(plan)

    def start_race(self, plan: "RacePlan") -> None:
        self.push_screen(self._race_page(plan))

    def action_open_logs(self) -> None:
        sources: list[str] = []

        def analyse(_: None) -> None:
            if any(sources):
                from tui.screens.analyse import Analyse

                self.push_screen(Analyse(None, *sources))

        question = "The path of a DRFC folder, an archive, a simtrace or a log; or a run"
        self.push_screen(Ask(question, sources.append), analyse)

    def action_help(self) -> None:
        if not isinstance(self.screen, Help):
            self.push_screen(Help(self.screen))

    async def action_quit(self) -> None:
        pages = [screen for screen in self.screen_stack if isinstance(screen, Editor)]
        if unsaved := next((page for page in reversed(pages) if page.has_unsaved_edits), None):
            unsaved.after_settling_edits(self.exit)
        else:
            self.exit()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for _, binding, enabled, _ in screen.active_bindings.values():
            if enabled and binding.tooltip:
                yield SystemCommand(
                    binding.description,
                    binding.tooltip,
                    partial(self.simulate_key, binding.key),
                )
        yield SystemCommand("Help", "What this screen does, and its keys", self.action_help)
        yield SystemCommand("Quit", "Leave Hairpin", self.action_quit)
