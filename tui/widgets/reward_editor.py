"""The editor for a car's reward: with templates, and the list of params."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agents.rewards import TEMPLATES, template_source
from sim.race.reference import REFERENCE
from sim.usercode.faults import REWARD_FILE
from tui.screens.dialogs import Choose
from tui.widgets.code_editor import CodeEditor


class RewardEditor(CodeEditor):
    BINDINGS = [
        Binding(
            "ctrl+n", "template", "Template", tooltip="Start from a template; ctrl+z undoes it"
        ),
        Binding("ctrl+l", "reference", "params", tooltip="Show or hide the list of params"),
    ]

    def __init__(self, text: str) -> None:
        super().__init__(text, REWARD_FILE)

    def beside(self) -> ComposeResult:
        entries = [
            Content.assemble((key, "bold $primary"), (f" {kind}\n", "$secondary"), meaning)
            for key, (kind, meaning) in REFERENCE.items()
        ]
        yield VerticalScroll(Static(Content("\n").join(entries)), id="reference")

    def action_template(self) -> None:
        def chosen(name: str | None) -> None:
            if name:
                self._replace(template_source(name))

        self.app.push_screen(Choose("Replace the reward with a template", TEMPLATES), chosen)

    def action_reference(self) -> None:
        self.toggle_class("reference-toggled")
