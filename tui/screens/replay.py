"""Replay: watch a race, and save it as a GIF."""

from itertools import count
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.processes.job import Job
from agents.processes.news import Preparing
from agents.racing.messages import Finished, Unrecorded
from agents.racing.plan import RacePlan
from agents.racing.starting import start_steward
from tracks.errors import InputError
from tui.game.gif import gif_path, start_gif
from tui.game.playback import Playback
from tui.screens.dialogs import Ask
from tui.screens.race_page import IN_THE_WINDOW, RacePage, bindings_for
from tui.screens.results import Results
from tui.widgets.bars import Readout, Scrubber, TitleBar, gauge
from tui.widgets.race_view import RaceView, content_of


class Replay(RacePage):
    HELP = """
    The GIF shows the whole race as you see it now: through this camera, after this car, and at this
    speed. A race that would last over 50 seconds is sped up to fit.
    """
    BINDINGS = [
        *bindings_for(Playback.KEYS),
        Binding("g", "gif", "GIF", tooltip="Save the race as a GIF"),
        Binding("enter", "results", "Results", tooltip="Go to the results"),
    ]

    def __init__(self, race: RacePlan | Finished) -> None:
        """A plan is raced first, and its results follow when it has been watched."""
        super().__init__()
        self._race, self._frames, self._news = race, 0, ""
        self.playback = Playback(race) if isinstance(race, Finished) else None
        self._job: Job | None = None
        self._title, self._view, self._radio = TitleBar("Replay"), RaceView(), Readout(id="radio")
        self._scrubber = Scrubber(self._scrub)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._view, self._scrubber, self._radio)
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        if isinstance(self._race, RacePlan):
            self._job, self._news = self.app.keep(start_steward(self._race)), "Racing…"

    def on_unmount(self) -> None:
        if self._job:
            self._job.close() if self.playback is None else self._job.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return True if self.playback or action == "back" else None

    def _scrub(self, share: float) -> None:
        if self.playback:
            self.playback.go_to(share * self.playback.shown.end)

    def action_act(self, action: str) -> None:
        assert self.playback
        self.playback.act(action)

    def action_window(self) -> None:
        assert self.playback
        self.toggle_window(self.playback.finished)

    def action_results(self) -> None:
        assert self.playback
        if isinstance(self._race, RacePlan):
            self.app.switch_screen(Results(self.playback.finished))
        else:
            self.app.pop_screen()

    def action_gif(self) -> None:
        def accept(text: str) -> None:
            assert self.playback
            self._job = self.app.keep(start_gif(self.playback, gif_path(text)))

        if not self._job:
            names = (Path(f"race-{number}.gif").absolute() for number in count(1))
            free = next(name for name in names if not name.exists())
            self.app.push_screen(Ask("A new file for the GIF", accept, str(free)))

    def _follow_the_job(self, job: Job) -> None:
        for message in job.poll():
            match message:
                case Preparing(stage, share):
                    self._news = f"{stage} {share:.0%}"
                case Finished():
                    self.playback = Playback(message)
                    self.refresh_bindings()
                    job.stop()
                case Path():
                    self.notify(f"Saved {message}", markup=False)
                case InputError() | Unrecorded():
                    self.app.complain(message)
        if job.over:
            self._job, self._news = None, ""

    def frame(self, seconds: float) -> None:
        if self._job:
            self._follow_the_job(self._job)
        if self.window or not (playback := self.playback):
            self._radio.show(Content(IN_THE_WINDOW if self.window else self._news))
            return
        playback.advance(seconds)
        self._view.draw(playback, seconds)
        self._frames += 1
        if self._frames % 3 == 0:
            self._title.set(f"· {playback.plan.board}", content_of(playback.times()))
        elif self._frames % 3 == 1:
            share = playback.clock / playback.shown.end
            self._scrubber.show(gauge(share, self.size.width, "$accent", mark=share))
        else:
            news = f"   {self._news or '← → skip · + - speed'}"
            self._radio.show(content_of(playback.state()) + news)
        if playback.has_ended and isinstance(self._race, RacePlan) and not self._job:
            self.action_results()
