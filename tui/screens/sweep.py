"""Compare: two rewards over several seeds, or any sweep, filling in as it runs."""

import math
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, Static

from agents.processes.job import Job
from agents.rewards import TEMPLATES
from agents.sweep.coordinator import Standings, start_sweep, sweeps_home
from agents.sweep.ranking import RESULT_COLUMNS, Result, result_rows, verdict
from agents.sweep.spec import OWN, Sweep, read_sweep, sweep_of
from tracks.errors import InputError
from tui.screens.dialogs import Ask
from tui.screens.page import Page
from tui.widgets.bars import Readout, TitleBar, gauge
from tui.widgets.form import FormDialog
from tui.widgets.table import Table

A_REWARD = f"{OWN} (the Garage's), a .py file, or {', '.join(TEMPLATES)}"
MOST_PLOTTED = 16


class _Duel(BaseModel):
    first_reward: str = Field(default=OWN, description=A_REWARD)
    second_reward: str = Field(default="centre-line", description=A_REWARD)
    seeds: int = Field(default=5, ge=2, le=100, description="Runs of each. One is an anecdote.")
    steps: int = Field(default=500_000, ge=10_000, description="The training of each run.")


class Compare(Page):
    HELP = """
    Each variant is trained once for each seed, and raced for three laps. Its total is the geometric
    mean over the seeds, and the true one lies within the interval 19 times in 20. Like lists the
    ranks that it cannot be told apart from. Below, a dot is one trial and a bar is the interval.

    Finished trials are kept. If you leave, the same comparison carries on where it stopped.
    """
    BINDINGS = [
        Binding("n", "duel", "Two rewards", tooltip="Compare two rewards on the chosen track"),
        Binding("o", "open", "Open", tooltip="Run a sweep's TOML file"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._job: Job | None = None
        self._duel: dict[str, Any] = {}
        self.standings: Standings | None = None

    def compose(self) -> ComposeResult:
        yield from (TitleBar("Compare"), Table(RESULT_COLUMNS), Readout(id="spread"))
        yield Static("Press n to compare two rewards.", id="notes", markup=False)
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.set_interval(0.2, self._follow)
        self.action_duel()

    def on_unmount(self) -> None:
        if self._job:
            self._job.stop()

    def action_duel(self) -> None:
        def accept(values: dict[str, Any]) -> None:
            duel, bench = _Duel(**values), self.bench
            given = {
                "rewards": [duel.first_reward, duel.second_reward],
                "seeds": duel.seeds,
                "steps": duel.steps,
            }
            try:
                self._start(sweep_of(bench.track.name, given, model=bench.model, track=bench.track))
            except InputError as error:
                self.app.complain(error)
                raise
            self._duel = values

        self.app.push_screen(FormDialog("Compare two rewards", _Duel, self._duel, accept))

    def action_open(self) -> None:
        self.app.push_screen(
            Ask(
                "The path of a sweep's TOML file",
                lambda path: self._start(read_sweep(Path(path).expanduser())),
            )
        )

    def _start(self, sweep: Sweep) -> None:
        self.on_unmount()
        self._sweep, self.standings = sweep, None
        self._job = self.app.keep(start_sweep(sweep, sweeps_home()))
        self.query_one("#notes", Static).update("Starting…")

    def _follow(self) -> None:
        for message in self._job.poll() if self._job else ():
            if isinstance(message, Standings):
                self.standings = message
                self.on_resize()
            else:
                self.query_one("#notes", Static).update(Content.styled(str(message), "$error"))

    def on_resize(self) -> None:  # type: ignore[override]
        if not (standings := self.standings):
            return
        results, count = standings.results, len(self._sweep.trials)
        progress = (
            gauge(standings.done / count, 12, "$accent") + f" {standings.done} of {count} trials"
        )
        self.query_one(TitleBar).set(f"· {self._sweep.name}", progress)
        self.query_one(Table).fill(result_rows(results), [result.rank == 1 for result in results])
        self.query_one("#spread", Readout).show(self._spread(standings))
        errors = [o.error.partition("\n")[0] for o in standings.outcomes.values() if o.error]
        words = verdict(results) if standings.is_final else "Training…"
        self.query_one("#notes", Static).update(
            Content.assemble(words, *((f"\n{e}", "$error") for e in errors[:1]))
        )

    def _spread(self, standings: Standings) -> Content:
        """On one scale, which is logarithmic."""
        shown = [result for result in standings.results if result.rank][:MOST_PLOTTED]
        totals: dict[str, list[float]] = {result.variant: [] for result in shown}
        for trial in self._sweep.trials:
            if (
                (outcome := standings.outcomes.get(trial.key))
                and outcome.total_s
                and trial.variant.label in totals
            ):
                totals[trial.variant.label].append(outcome.total_s)
        if not shown:
            return Content()
        low, high = min(map(min, totals.values())) / 1.1, max(map(max, totals.values())) * 1.1
        width = max(self.size.width - 6, 20)

        def column(seconds: float) -> int:
            return min(
                max(round((width - 1) * math.log(seconds / low) / math.log(high / low)), 0),
                width - 1,
            )

        def line(result: Result) -> Content:
            cells = [(" ", "")] * width
            for place in (
                range(column(result.low_s), column(result.high_s) + 1)
                if result.low_s and result.high_s
                else ()
            ):
                cells[place] = ("━", "$primary")
            for seconds in totals[result.variant]:
                cells[column(seconds)] = ("●", "$accent")
            return Content.assemble((f"{result.rank:>2} ", "$secondary"), *cells)

        axis = f"   {low:.1f} s".ljust(width - 6) + f"{high:>7.1f} s"
        return Content("\n").join([*map(line, shown), Content.styled(axis, "$secondary")])
