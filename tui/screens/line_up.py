"""Race: choose who is on the grid, and the rules."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Footer, OptionList

from agents.racing import checkpoints
from agents.racing.choices import Preferences, change_preferences, load_preferences
from agents.racing.plan import (
    BOTS,
    GENERALISTS,
    MAX_CARS,
    Entrant,
    Ghost,
    Learner,
    Player,
    RacePlan,
)
from agents.racing.rules import RaceRules
from agents.runs.lineage import family_tree, results_of
from agents.runs.run import Run
from tracks.errors import InputError
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.form import Form
from tui.widgets.race_view import shortened
from tui.widgets.track_view import TrackView


class _Setup(Preferences, RaceRules):
    pass


class LineUp(Page):
    HELP = """
    Up to eight cars race: you, your ghost, our three generalists, bots that follow the racing line,
    and any checkpoint of any run. A generalist has never seen the track, nor the other cars.

    Take yourself off the grid to watch the others. Tab goes to the rules and back.

    All drive the same car. Adding a model changes it to the one that the model learned in.
    Generations fills the grid with one run's checkpoints, from its first to its last.
    """
    AUTO_FOCUS = "OptionList"
    BINDINGS = [
        Binding("enter", "start", "Start", priority=True, tooltip="Start the race"),
        Binding("a", "add", "Add", tooltip="Add yourself, your ghost or one of ours"),
        Binding("m", "add_model", "Model", tooltip="Add a checkpoint of one of your runs"),
        Binding("g", "generations", "Generations", tooltip="Race a run against its younger selves"),
        Binding("x,delete", "remove", "Remove", tooltip="Take this car off the grid"),
        Binding("u", "move_up", "Up", False, tooltip="Move this car up the grid"),
        Binding("c", "app.go('tracks')", "Circuit", tooltip="Choose the track"),
        Binding("tab", "app.focus_next", "Rules", False, tooltip="Go to the rules and assists"),
    ]

    def compose(self) -> ComposeResult:
        preferences, bench = load_preferences(), self.bench
        plan = bench.race or replace(
            bench.time_trial(),
            entrants=[*reversed(GENERALISTS.values()), Player(preferences.name)],
            collisions=True,
        )
        self._entrants, self._car = list(plan.entrants), (plan.car_name, plan.car)
        rules = {"laps": plan.laps, "collisions": plan.collisions, "reverse": plan.is_reversed}
        self._grid, self._form = (
            OptionList(compact=True),
            Form(_Setup, rules | preferences.model_dump()),
        )
        self._grid.border_title = "Grid"
        yield TitleBar("Race")
        with Horizontal():
            with Vertical(id="entries"):
                yield self._grid.add_class("panel")
                yield self._form
            yield TrackView(None)
        yield Footer(compact=True, show_command_palette=False)

    def on_screen_resume(self) -> None:
        self._list(self._grid.highlighted or 0)

    def _list(self, highlighted: int) -> None:
        self._grid.set_options(
            Content.assemble(
                (f"{slot} ", "$secondary"),
                shortened(who.name, 22),
                (f" {who.run_name if isinstance(who, Learner) else who.KIND}", "dim"),
            )
            for slot, who in enumerate(checkpoints.told_apart(self._entrants), start=1)
        )
        self._grid.highlighted = (
            min(highlighted, len(self._entrants) - 1) if self._entrants else None
        )
        self.query_one(TitleBar).set(f"· {self.bench.track.name} · {self._car[0]}")
        view = self.query_one(TrackView)
        view.track = self.bench.track
        view.draw()

    def _add(self, entrant: Entrant) -> None:
        if len(self._entrants) == MAX_CARS:
            raise InputError(f"The grid holds {MAX_CARS} cars. x takes one off.")
        self._entrants.insert(slot := 0 if not isinstance(entrant, Player) else MAX_CARS, entrant)
        self._list(slot)

    def action_add(self) -> None:
        own: list[Entrant] = [Player(load_preferences().name), Ghost()]
        offered = [who for who in own if not any(type(who) is type(e) for e in self._entrants)]
        by_name = {
            f"{who.KIND}: {who.name}": who
            for who in [*offered, *GENERALISTS.values(), *BOTS.values()]
        }
        self.app.choose("Add", dict.fromkeys(by_name, ""), lambda name: self._add(by_name[name]))

    def _choose_run(self, then: Callable[[Run], object]) -> None:
        runs = {
            run.name: run for run, _, _ in family_tree()[0] if checkpoints.checkpoint_names(run)
        }
        about = {name: " · ".join(results_of(run)[:3]) for name, run in runs.items()}
        if runs:
            self.app.choose("Run", about, lambda name: then(runs[name]))
        else:
            self.notify("There are no trained models yet. Press t on Home to train one.")

    def action_add_model(self) -> None:
        def add(run: Run, name: str) -> None:
            self._car = run.record.car, run.record.handling
            self._add(checkpoints.load_learner(run, name))

        def choose_checkpoint(run: Run) -> None:
            names = {n: "steps" * n.isdecimal() for n in checkpoints.checkpoint_names(run)}
            self.app.choose("Checkpoint", names, lambda name: add(run, name))

        self._choose_run(choose_checkpoint)

    def action_generations(self) -> None:
        def fill(run: Run) -> None:
            self._entrants = [*checkpoints.generations(run)]
            self._car, self.bench.track = (run.record.car, run.record.handling), run.tracks[0]
            self._list(0)

        self._choose_run(fill)

    def action_remove(self) -> None:
        if (slot := self._grid.highlighted) is not None:
            del self._entrants[slot]
            self._list(slot)

    def action_move_up(self) -> None:
        if slot := self._grid.highlighted:
            self._entrants.insert(slot - 1, self._entrants.pop(slot))
            self._list(slot - 1)

    def action_start(self) -> None:
        given = {name: value for name, value in self._form.values().items() if value is not None}
        setup = _Setup(**given)
        entrants = [Player(setup.name) if isinstance(e, Player) else e for e in self._entrants]
        self.bench.race = plan = RacePlan(
            self.bench.track, *self._car, checkpoints.told_apart(entrants), setup.laps,
            setup.reverse, setup.collisions,
        )  # fmt: skip
        with self.app.complaining():
            change_preferences(**setup.model_dump(include=set(Preferences.model_fields)))
        self.app.start_race(plan)
