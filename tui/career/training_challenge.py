"""A challenge for a car: watch it train on a budget, then sit its exam."""

from collections.abc import Callable
from typing import Any

from textual.binding import Binding
from textual.content import Content

from agents.career.tasks import CAR, Challenge, Training
from agents.processes.job import Job
from agents.racing.messages import Finished
from agents.racing.starting import start_steward
from agents.runs.run import Budget, Run
from agents.training import messages
from agents.training.starting import plan_budget
from sim.race.cars import CARS
from tracks.errors import InputError
from tui.career.workshop import Workshop
from tui.garage.action_editor import ActionEditor
from tui.garage.design import DesignActions
from tui.screens.replay import Replay
from tui.screens.train import Train
from tui.train.pacing import Pacing, pace_for
from tui.widgets.bars import gauge

SHOW_SECONDS = 12.0
"""Training is paced to last about so long, unless the player hurries it."""


class Practice(Train):
    """It leaves when its budget is spent, or when its reward fails."""

    def __init__(self, run: Run, steps: int, then: Callable[[InputError | None], None]) -> None:
        super().__init__(run, is_bench_model=False)
        self._steps, self._then = steps, then
        self.pacing = Pacing(pace_for(steps / SHOW_SECONDS / run.record.settings.fleet_size))
        self._outcome: list[InputError | None] = []

    def budget(self) -> Budget:
        return plan_budget(self.run, self._steps)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_a_way_out = action in ("edit", "race", "generations", "analyse")
        return not is_a_way_out and super().check_action(action, parameters)

    def receive(self, message: object) -> None:
        if isinstance(message, InputError):
            self._outcome = [message]
        elif isinstance(message, messages.Summary) and message.stopped_because == "steps":
            self._outcome = [None]
        else:
            super().receive(message)

    def news(self) -> Content:
        return gauge(self.progress.share or 0, 12, "$accent") + " " + super().news()

    def on_mount(self) -> None:
        self.set_interval(0.1, self._leave_when_done)

    def _leave_when_done(self) -> None:
        if self._outcome and self.is_active:
            self.app.pop_screen()
            self._then(self._outcome.pop())


class TrainingChallenge(Workshop):
    BINDINGS = [Binding("f4", "watch", "Watch", tooltip="Watch the laps that it was judged on")]

    def __init__(self, challenge: Challenge, task: Training) -> None:
        super().__init__(challenge, task)
        self._training = task
        self._exam: Job | None = None
        self._finished: Finished | None = None

    def on_mount(self) -> None:
        self.set_interval(0.1, self._follow_the_exam)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "watch" or self._finished is not None

    def attempt(self, work: Any) -> None:
        def trained(error: InputError | None) -> None:
            if error:
                self.fail(error)
            else:
                self.say(Content("It is driving its test laps…"))
                self._exam = self.app.keep(
                    start_steward(self._training.exam(run), keeps_records=False)
                )

        if not self._exam:
            run = self._training.start_run(self.challenge.key, work)
            self.app.push_screen(Practice(run, self._training.steps, trained))

    def _follow_the_exam(self) -> None:
        if exam := self._exam:
            for message in exam.poll():
                if isinstance(message, Finished):
                    self._finished = message
                    self.conclude(self._training.score(message))
                    self.refresh_bindings()
                    exam.stop()
                elif isinstance(message, InputError):
                    self.fail(message)
            self._exam = None if exam.over else exam

    def on_unmount(self) -> None:
        if self._exam:
            self._exam.stop()

    def action_design(self) -> None:
        if isinstance(self.editor, ActionEditor):
            track = self._training.track
            self.app.push_screen(DesignActions(track, CARS[CAR], [False], self.editor.replace))

    def action_watch(self) -> None:
        assert self._finished
        self.app.push_screen(Replay(self._finished))
