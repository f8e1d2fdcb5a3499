"""A challenge's page: its brief, the one thing that may be changed, and the verdict."""

from collections.abc import Mapping
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Footer, Static, TextArea

from agents.career import progress
from agents.career.tasks import CAR, Challenge, GridWorld, Training
from agents.garage.actions import Action
from sim.race.cars import CARS
from sim.usercode.faults import REWARD_FILE, SNIPPET_FILE, RewardError
from tracks.errors import InputError
from tui.career.medals import judge, targets
from tui.garage.action_editor import ActionEditor
from tui.screens.dialogs import Choose
from tui.screens.editor import DRAFT_SECONDS
from tui.screens.page import Page
from tui.widgets.bars import TitleBar
from tui.widgets.code_editor import CodeEditor, describe
from tui.widgets.form import Form


class Workshop(Page):
    HELP = """
    Change what is in the middle of the page, then press ctrl+t to try it. Every try starts a new
    learner that knows nothing. Your work is kept as you type.
    """
    AUTO_FOCUS = "CodeArea, DataTable, Input, Dial"
    BINDINGS = [
        Binding("escape", "back", "Back", priority=True),
        Binding(
            "ctrl+t,ctrl+s", "try", "Try it", priority=True, tooltip="Let it learn, and be judged"
        ),
        Binding("f2", "hint", "Hint", tooltip="Show the hint"),
        Binding("f3", "reset", "Start over", tooltip="Go back to how the challenge began"),
        Binding("f1,question_mark", "app.help", "Help"),
    ]

    def __init__(self, challenge: Challenge, task: GridWorld | Training) -> None:
        super().__init__()
        self.challenge, self._challenges_task = challenge, task
        self._saving: Timer | None = None
        self._verdict = Static(Content("   ").join(targets(challenge)), id="outcome")

    def compose(self) -> ComposeResult:
        try:
            self._saved = progress.saved_work(self.challenge)
        except InputError:
            self._saved = self._challenges_task.start  # the list of challenges has said why
        self.editor = self._editor_of(self._saved)
        yield TitleBar("Career")
        yield Static(self.challenge.brief, id="brief", markup=False)
        with Horizontal(id="work"):
            yield self.editor
            yield from self.beside()
        yield self._verdict
        yield Footer(compact=True, show_command_palette=False)

    def beside(self) -> ComposeResult:
        return ()

    def on_mount(self) -> None:
        self.query_one(TitleBar).set(f"· {self.challenge.title}")

    def _editor_of(self, work: Any) -> Widget:
        task = self._challenges_task
        if task.form:
            assert isinstance(work, Mapping)
            usual = {name: field.default for name, field in task.form.model_fields.items()}
            return Form(task.form, usual | dict(work))
        if isinstance(work, list):
            return ActionEditor([Action(**action) for action in work], CARS[CAR])
        return CodeEditor(work, SNIPPET_FILE if isinstance(task, GridWorld) else REWARD_FILE)

    def work(self) -> Any:
        """Raises InputError while it is not fit to keep."""
        if isinstance(self.editor, Form):
            return {
                name: value for name, value in self.editor.values().items() if value is not None
            }
        if isinstance(self.editor, ActionEditor):
            if not isinstance(self.editor.space, list):
                raise InputError(
                    "This challenge needs a list of actions. Press c to go back to one."
                )
            return [action.model_dump() for action in self.editor.space]
        assert isinstance(self.editor, CodeEditor)
        return self.editor.area.text

    @on(TextArea.Changed)
    @on(Form.Changed)
    @on(ActionEditor.Changed)
    def _save_soon(self) -> None:
        self._saving = self._saving or self.set_timer(DRAFT_SECONDS, self._save)

    def _save(self) -> None:
        self._saving = None
        try:
            work = self.work()
        except InputError:
            return
        with self.app.complaining():
            if work != self._saved:
                progress.save_work(self.challenge, work)
        self._saved = work

    def on_unmount(self) -> None:
        self._save()

    def say(self, text: Content) -> None:
        self._verdict.update(text)

    def conclude(self, score: float | None) -> None:
        self.say(judge(self.app, self.challenge, score))

    def fail(self, error: InputError) -> None:
        if isinstance(error, RewardError) and isinstance(self.editor, CodeEditor):
            self.editor.show_findings(describe(error.fault, "$error"), error.fault, jump=True)
            self.say(Content.styled("That does not run. The line above says why.", "$error"))
        else:
            self.say(Content.styled(str(error), "$error"))

    def attempt(self, work: Any) -> None:
        raise NotImplementedError

    def action_try(self) -> None:
        self._save()
        try:
            self.attempt(self.work())
        except InputError as error:
            self.fail(error)

    def action_hint(self) -> None:
        self.say(Content.styled(self.challenge.hint, "$accent"))

    def action_reset(self) -> None:
        async def answered(choice: str | None) -> None:
            if choice == "Start over":
                await self.editor.remove()
                self.editor = self._editor_of(self._challenges_task.start)
                await self.query_one("#work").mount(self.editor, before=0)
                self.query(str(self.AUTO_FOCUS)).first().focus()
                self._save()

        choices = {"Keep my work": "", "Start over": "Your medal stays"}
        self.app.push_screen(Choose("Throw your changes away?", choices), answered)
