"""Edit a reward, and go back to the training or the analysis that uses it."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from agents.coach.probe import Question
from sim.usercode.faults import REWARD_FILE, Fault, RewardError
from sim.usercode.source import parse
from tui.garage.reward_editor import RewardEditor
from tui.screens.editor import Editor
from tui.sturdy_app import after_refresh
from tui.widgets.bars import TitleBar
from tui.widgets.code_editor import describe


class EditReward(Editor):
    HELP = """
    Training waits while you edit. Saving carries on from the same weights with the new reward.
    The run keeps the old reward too, in its earlier_rewards folder.

    The probe runs the reward whenever you pause, and says what it would teach.
    """
    AUTO_FOCUS = "CodeArea"
    BINDINGS = [
        Binding("escape", "back", "Back", priority=True),
        Binding("ctrl+s", "save", "Save and carry on", tooltip="Go on with this reward"),
    ]

    def __init__(
        self,
        setting: Question,
        state: str,
        apply: Callable[[str], None],
        fault: Fault | None = None,
    ) -> None:
        super().__init__(f"the reward of {setting.model.name} in Train or Analyse")
        self._text = setting.model.sources[REWARD_FILE]
        self._state, self._fault, self._apply = state, fault, apply
        self._editor = RewardEditor(self._text, lambda: setting)

    def compose(self) -> ComposeResult:
        yield TitleBar("Reward")
        yield self._editor
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self.query_one(TitleBar).set(f"· {self._state}")
        if self._fault:
            after_refresh(self, self._show, self._fault)

    def _show(self, fault: Fault) -> None:
        self._editor.show_findings(describe(fault, "$error"), fault, jump=True)

    def edits(self) -> str:
        return self._editor.area.text

    def restore(self, edits: str) -> None:
        self._editor.replace(edits)

    @property
    def has_unsaved_edits(self) -> bool:
        return self._editor.area.text != self._text

    def save_edits(self) -> bool:
        text = self._editor.area.text
        try:
            parse(REWARD_FILE, text)
            self._apply(text)
        except RewardError as error:
            self._show(error.fault)
            return False
        self._text = text
        return True

    def action_save(self) -> None:
        if self.save_edits():
            self.app.pop_screen()
