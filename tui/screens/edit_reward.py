"""Edit a reward, and go back to the training or the analysis that uses it."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from agents.coach.probe import Question
from sim.usercode.faults import REWARD_FILE, Fault, RewardError
from sim.usercode.source import parse
from tracks.errors import InputError
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.code_editor import describe
from tui.widgets.reward_editor import RewardEditor


class EditReward(Page):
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
        super().__init__()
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
            self.call_after_refresh(self._show, self._fault)

    def _show(self, fault: Fault) -> None:
        self._editor.show_findings(describe(fault, "$error"), fault, jump=True)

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
        except (InputError, OSError) as error:
            self.app.complain(error)
        else:
            return True
        return False

    def action_save(self) -> None:
        if self.save_edits():
            self.app.pop_screen()
