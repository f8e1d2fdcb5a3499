"""Garage: the model's actions, reward, settings and race."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer, TabbedContent, TabPane, TextArea

from agents.coach.probe import Question
from agents.deep.architecture import SHALLOW
from agents.deep.hyperparameters import Hyperparameters
from agents.garage.check import Verdict, add_result, inspect_model, start_trial_drive
from agents.garage.conditions import Conditions
from agents.garage.metadata import Algorithm, Network
from agents.garage.model import Model
from agents.garage.settings import Coaching
from agents.processes.job import Job
from agents.processes.news import Preparing, Printed
from agents.rewards.line_block import origin_of
from sim.race.cars import CARS, CarName
from sim.usercode.faults import REWARD_FILE
from tracks.errors import InputError
from tracks.racing_line import Recipe
from tui.background import Latest
from tui.garage.action_editor import ActionEditor
from tui.garage.design import DesignActions
from tui.garage.reward_editor import RewardEditor
from tui.screens.dialogs import Ask
from tui.screens.editor import Editor
from tui.sturdy_app import after_refresh
from tui.widgets.bars import TitleBar
from tui.widgets.code_editor import describe
from tui.widgets.form import Form

TABS = {
    "actions": ("f2", "DataTable"),
    "reward": ("f3", "CodeArea"),
    "settings": ("f4", "Dial"),
    "race": ("f5", "Dial"),
}
"""Each tab's key, and what takes the focus there."""


class _Build(BaseModel):
    """The choices that model_metadata.json holds."""

    car: CarName = Field(
        "v5",
        description="The version of DeepRacer's simulator whose car to drive. v4 steers slowly and "
        "reaches 45°; v6 has the most grip.",
    )
    sensor: Literal[
        "RAYS", "FRONT_FACING_CAMERA", "STEREO_CAMERAS", "LEFT_CAMERA", "OBSERVATION"
    ] = Field(
        "RAYS",
        description="What the car sees. Rays are distances to the edges: Hairpin's own, and by far "
        "the quickest to train. The cameras are DeepRacer's.",
    )
    lidar: Literal["none", "LIDAR", "SECTOR_LIDAR", "DISCRETIZED_SECTOR_LIDAR"] = Field(
        "none", description="A second sensor, for boxes and bots beside the car and behind it."
    )
    neural_network: Network = Field(
        SHALLOW, description="A camera's layers. Shallow has three convolutions, and is quickest."
    )
    training_algorithm: Algorithm = Field(
        "clipped_ppo", description="SAC learns from old steps again. It needs continuous actions."
    )


class _Setup(Coaching, Hyperparameters, _Build):
    pass


class Garage(Editor):
    HELP = """
    A model is DeepRacer's three files: its actions, its reward function and its settings.
    Saving writes only the files that you changed, and keeps any keys that Hairpin does not use.

    Check calls the reward through whole laps and crashes, in a process of its own, and says what
    would fail here or in DeepRacer. A setting left empty takes our tuned value or, in Race,
    that of a run.env beside the files.

    While the reward is on show, the probe runs it whenever you pause. Six scripted drivers are
    ranked by what it pays them, and the line under the editor says what it would teach.
    """
    AUTO_FOCUS = "DataTable"
    BINDINGS = [
        Binding("escape", "back", "Back", priority=True),
        Binding("ctrl+s", "save", "Save", tooltip="Save the model's files"),
        Binding("ctrl+t", "train", "Train", tooltip="Save, and train"),
        Binding("ctrl+r", "check", "Check", tooltip="Try the reward on the chosen track"),
        Binding("f1,question_mark", "app.help", "Help"),
        Binding(
            "f7",
            "line",
            "Line",
            False,
            priority=True,
            tooltip="Work out the racing line, and embed it in the reward",
        ),
        Binding("ctrl+o", "open", "Open", tooltip="Open another model's folder", show=False),
        *(
            Binding(
                f"{key},{number}", f"tab('{tab}')", tab.title(), False, tooltip=f"Edit the {tab}"
            )
            for number, (tab, (key, _)) in enumerate(TABS.items(), start=1)
        ),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(f"the model in {model.folder.resolve()}")
        self._actions = ActionEditor(model.actions, CARS[model.car])
        self._reward = RewardEditor(model.sources[REWARD_FILE], self._setting)
        sensor, lidar, *_ = *model.metadata.sensor, "none"
        build = model.metadata.model_dump(include={"neural_network", "training_algorithm"})
        build |= {"car": model.car, "sensor": sensor, "lidar": lidar}
        self._form = Form(_Setup, model.own_settings | build)
        self._race = Form(Conditions, model.own_settings, model.run_env.conditions)
        self._checking: Job | None = None
        self._corner_trial = Latest(self, lambda error: self.app.complain(error))
        self._tried: object = None
        self._as_saved = self._parts()

    def compose(self) -> ComposeResult:
        yield TitleBar("Garage")
        with TabbedContent():
            editors = self._actions, self._reward, self._form, self._race
            for (tab, (key, _)), editor in zip(TABS.items(), editors, strict=True):
                yield TabPane(f"{key.upper()} {tab.title()}", editor, id=tab)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.set_interval(0.1, self._follow_check)

    def on_unmount(self) -> None:
        if self._checking:
            self._checking.close()

    def _edited(self) -> Model:
        """Raises InputError while the form holds a bad value."""
        settings = self._form.values() | self._race.values()
        build = {name: settings.pop(name) for name in _Build.model_fields}
        sensor = [name for name in (build.pop("sensor"), build.pop("lidar")) if name != "none"]
        model = self.bench.model.with_car(build.pop("car")).with_settings(settings)
        model = model.with_metadata(action_space=self._actions.space, sensor=sensor, **build)
        _ = model.metadata
        return model.with_reward(self._reward.area.text)

    def _setting(self) -> Question:
        model = self._edited()
        return Question(model, self.bench.track, CARS[model.car])

    @on(ActionEditor.Changed)
    @on(TabbedContent.TabActivated)
    def _try_the_corners(self) -> None:
        try:
            model, track, car, *_ = self._setting()
        except InputError:
            return
        table, directions = model.space.table, model.settings.directions

        def attempt() -> list[str]:
            from agents.coach.designer import impossible_corners  # numba is slow to import

            return impossible_corners(track, car, table, directions)

        if (trial := (table.tobytes(), car, directions)) != self._tried:
            self._tried = trial
            self._corner_trial.run(attempt, self._actions.warn)

    def action_design(self) -> None:
        model, track, car, *_ = self._setting()
        self.app.push_screen(
            DesignActions(track, car, model.settings.directions, self._actions.replace)
        )

    def action_line(self) -> None:
        from tui.screens.line import Line

        def embed(recipe: Recipe) -> None:
            after_refresh(self, self.action_tab, "reward")
            self._reward.replace_fitted(self._reward.area.text, **recipe.model_dump())

        model = self._edited()
        origin = origin_of(model.sources[REWARD_FILE])
        route = self.bench.track.driven(model.settings.reverse_direction)
        self.app.push_screen(Line(route, model.car, origin, embed))

    def _parts(self) -> dict[str, Any]:
        return {
            "actions": self._actions.typed(),
            "reward": self._reward.area.text,
            "settings": self._form.typed(),
            "race": self._race.typed(),
        }

    def edits(self) -> dict[str, Any]:
        """Only the tabs that were changed, since the others' files may change meanwhile."""
        return {tab: part for tab, part in self._parts().items() if part != self._as_saved[tab]}

    def restore(self, edits: dict[str, Any]) -> None:
        fillers: list[Callable[[Any], None]] = [
            self._actions.fill,
            self._reward.replace,
            self._form.fill,
            self._race.fill,
        ]
        for tab, fill in zip(TABS, fillers, strict=True):
            if tab in edits:
                fill(edits[tab])
                after_refresh(self, self.action_tab, tab)

    @property
    def has_unsaved_edits(self) -> bool:
        try:
            return self._edited().files != self.bench.model.files
        except InputError:
            return True

    @on(ActionEditor.Changed)
    @on(Form.Changed)
    @on(TextArea.Changed)
    def _show_state(self) -> None:
        unsaved = ("● unsaved", "$accent") if self.has_unsaved_edits else None
        state = Content.assemble(unsaved or ("F7 racing line · ^o opens another", "$secondary"))
        self.query_one(TitleBar).set(f"· {self.bench.model.name} · {self.bench.path}", state)

    @on(Form.Changed)
    @on(TabbedContent.TabActivated)
    def _follow_the_build(self) -> None:
        with suppress(InputError):
            model = self._edited()
            self._actions.set_car(CARS[model.car])
            self._form.show_defaults(model.tuned_settings)

    def action_tab(self, tab: str) -> None:
        self.set_focus(None)
        self.query_one(TabbedContent).active = tab
        self._reward.remove_class("probing")
        self.query(f"#{tab} {TABS[tab][1]}").first().focus()

    def save_edits(self) -> bool:
        self.app.save_model(self._edited())
        self._as_saved = self._parts()
        self._show_state()
        return True

    def action_save(self) -> None:
        self.save_edits()
        self.notify(f"Saved in {self.bench.model.folder}", markup=False, timeout=2)

    def action_train(self) -> None:
        self.save_edits()
        if inspect_model(self.bench.model).errors:
            self.action_check()
        else:
            self.app.pop_screen()
            self.app.call_later(self.app.action_go, "train")

    def action_open(self) -> None:
        before = self.bench.model

        def reopen(_: None) -> None:
            if self.bench.model is not before:
                self.app.switch_screen(Garage(self.bench.model))

        ask = Ask("The path of a model's folder", lambda path: self.bench.open_model(Path(path)))
        self.after_settling_edits(lambda: self.app.push_screen(ask, reopen))

    def action_check(self) -> None:
        model = self._edited()
        self.action_tab("reward")
        if self._checking:
            self._checking.close()
        self._verdict, self._checking = inspect_model(model), None
        self._printed: list[str] = []
        if self._verdict.errors:
            self._show_verdict(self._verdict)
        else:
            self._checking = self.app.keep(start_trial_drive(model, self.bench.track))
            self._reward.show_findings(Content("Trying the reward…"))

    def _follow_check(self) -> None:
        if not (job := self._checking):
            return
        for message in job.poll():
            if isinstance(message, Preparing):
                self._reward.show_findings(Content(f"{message.stage} {message.share:.0%}"))
            elif isinstance(message, Printed):
                self._printed = message.lines[-5:]
            add_result(self._verdict, message)
        if job.over:
            self._checking = None
            self._show_verdict(self._verdict)

    def _show_verdict(self, verdict: Verdict) -> None:
        lines = [describe(fault, "$error") for fault in verdict.errors]
        if not lines:
            lines.append(Content.styled(f"✓ It runs on {self.bench.track.name}.", "$success"))
        lines += [describe(fault, "$warning") for fault in verdict.warnings]
        lines += [Content.assemble(("printed: ", "$secondary"), line) for line in self._printed]
        first = next(iter(verdict.errors + verdict.warnings), None)
        self._reward.show_findings(Content("\n").join(lines), first, jump=bool(verdict.errors))
