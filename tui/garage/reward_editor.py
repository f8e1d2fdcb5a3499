"""The editor for a car's reward: with templates, the list of params, and the probe."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agents.coach.probe import Question
from agents.garage.embedded_line import fitted
from agents.rewards import TEMPLATES, template_source
from sim.race.reference import REFERENCE
from sim.usercode.faults import REWARD_FILE
from tui.garage.probe_panel import ProbePanel
from tui.widgets.bars import Readout
from tui.widgets.code_editor import CodeEditor

if TYPE_CHECKING:
    from tui.app import HairpinApp


class RewardEditor(CodeEditor):
    app: "HairpinApp"

    BINDINGS = [
        Binding(
            "f6", "probe", "Probe", priority=True, tooltip="Go to the probe's heat map, and back"
        ),
        Binding(
            "ctrl+n", "template", "Template", tooltip="Start from a template; ctrl+z undoes it"
        ),
        Binding("ctrl+l", "reference", "params", tooltip="Show or hide the list of params"),
    ]

    def __init__(self, text: str, setting: Callable[[], Question]) -> None:
        """`setting` gives the model, track and car that the reward is for."""
        super().__init__(text, REWARD_FILE)
        self._setting = setting
        self._probe = ProbePanel(lambda: self._question(self.area.text))
        self._is_shown = False

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield Readout(id="verdict")

    def beside(self) -> ComposeResult:
        entries = [
            Content.assemble((key, "bold $primary"), (f" {kind}\n", "$secondary"), meaning)
            for key, (kind, meaning) in REFERENCE.items()
        ]
        yield VerticalScroll(Static(Content("\n").join(entries)), id="reference")
        yield self._probe

    def _question(self, text: str) -> Question:
        setting = self._setting()
        return setting._replace(model=setting.model.with_reward(text))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "probe" or not self.has_class("probing")

    def on_show(self) -> None:
        """The probe runs the reward, so it waits until the user has it in front of them."""
        self._is_shown = True
        self._probe.probe()

    def parsed(self) -> None:
        if self._is_shown:
            self._probe.probe()

    def on_probe_panel_judged(self, message: ProbePanel.Judged) -> None:
        self.query_one("#verdict", Readout).show(message.verdict)

    def replace_fitted(self, text: str, **recipe: Any) -> None:
        """With its racing line, if it has one or there is a `recipe`, made for the setting."""
        with self.app.complaining():
            model, track, car, *_ = self._question(text)
            self.replace(fitted(model, [track], car, model.settings, **recipe).sources[REWARD_FILE])

    def action_template(self) -> None:
        question = "Replace the reward with a template"
        self.app.choose(
            question, TEMPLATES, lambda name: self.replace_fitted(template_source(name))
        )

    def action_reference(self) -> None:
        self.toggle_class("reference-toggled")

    def action_probe(self) -> None:
        self.remove_class("reference-toggled")
        self.set_class(wanted := not self.has_class("probing"), "probing")
        self.screen.set_focus(self._probe if wanted else self.area)

    def on_descendant_focus(self) -> None:
        self.set_class(self._probe.has_focus, "probing")
