"""Drive: a race, or a time trial, with the keyboard."""

import time
from collections.abc import Callable
from dataclasses import replace

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.racing.choices import load_preferences
from agents.racing.messages import Finished
from agents.racing.plan import RacePlan
from agents.racing.starting import start_steward
from tui.game import held_keys
from tui.game.controls import Grip
from tui.game.session import Session
from tui.screens.race_page import IN_THE_WINDOW, RacePage, bindings_for
from tui.screens.results import Results
from tui.widgets.bars import Readout, TitleBar, gauge, steering_gauge
from tui.widgets.race_view import RaceView, content_of


class Drive(RacePage):
    HELP = """
    Steer with ← and →, or a and d. ↑ or w is faster, ↓ or s is slower, and space stops.
    Tyres have only so much grip, so slow down before a corner. Leaving the road costs 5 seconds.

    Most terminals cannot tell when a key is let go. There the throttle is latched: each press
    moves it a notch, and it stays. Tap to steer a little; tap quickly, or hold, to steer hard. In
    the window, or a terminal with the kitty keyboard protocol, keys work while you hold them.

    The steering assist saves you from the edge, and slows you whenever it has to. The braking
    assist slows you for corners. The records note which you used. The white car is your own best.
    """
    BINDINGS = [
        *bindings_for(Session.KEYS),
        Binding("v", "reverse", "Reverse", False, tooltip="Drive the other way round"),
    ]

    def __init__(self, plan: RacePlan, judge: Callable[[Finished], Content] | None = None) -> None:
        """A `judge` gives its verdict on each race, whose plan is then fixed."""
        super().__init__()
        self._plan, self._judge, self._frames = plan, judge, 0
        self._title, self._view = TitleBar("Drive"), RaceView()
        self._dash, self._radio = Readout(id="dash"), Readout(id="radio")

    def compose(self) -> ComposeResult:
        job = self.app.keep(start_steward(self._plan))
        self.session = Session(self._plan, job, load_preferences())
        yield from (self._title, self._view, self._dash, self._radio)
        yield Footer(compact=True, show_command_palette=False)

    def on_unmount(self) -> None:
        self.session.job.stop()

    def on_screen_resume(self) -> None:
        held_keys.report_releases(self.app, True)

    def on_screen_suspend(self) -> None:
        held_keys.report_releases(self.app, False)

    def on_key(self, event: events.Key) -> None:
        if not self.window:
            self.session.press(event.key.lower(), time.monotonic())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "reverse" or self._judge is None

    def action_act(self, action: str) -> None:
        self.session.act(action)

    def action_reverse(self) -> None:
        self.session.change_plan(
            replace(self.session.plan, is_reversed=not self.session.plan.is_reversed)
        )

    def action_window(self) -> None:
        self.session.paused = not self.session.is_waiting
        self.toggle_window(self.session.plan)

    def action_back(self) -> None:
        if not self.session.total or self.session.failure:  # or the results are about to show
            super().action_back()

    def finish(self, finished: Finished) -> None:
        self.session.wait_at_the_start()
        results = Results(finished, self._judge(finished) if self._judge else None, came_from=self)
        if self.is_active:
            self.app.push_screen(results)
        elif isinstance(self.app.screen, Results):  # of the window's race before this one
            self.app.switch_screen(results)

    def frame(self, seconds: float) -> None:
        session, self._frames = self.session, self._frames + 1
        if not self.app.app_focus:
            held_keys.held.clear()  # their releases will go to another window
        session.advance(
            seconds, Grip.on(held_keys.held.copy()) if held_keys.releases_seen else None
        )
        while session.complaints:
            self.app.complain(session.complaints.pop())
        if session.failure:
            self.app.complain(session.failure)
            self.app.pop_screen()
        elif session.finished:
            self.finish(session.finished)
        elif self.window or not session.recording:
            self._title.set(f"· {session.plan.board}")
            self._radio.show(Content(IN_THE_WINDOW if self.window else session.loading))
        else:
            self._view.draw(session, seconds)
            # The lines of text take turns, since each costs as much as a tenth of the picture.
            if self._frames % 3 == 0:
                self._title.set(f"· {session.plan.board}", content_of(session.times()))
            elif self._frames % 3 == 1:
                self._show_dash()
            else:
                self._radio.show(content_of(session.radio()))

    def _show_dash(self) -> None:
        session, width = self.session, min(self.size.width // 6, 32)
        top, velocity = session.plan.car.max_speed, abs(session.car["velocity"])
        self._dash.show(
            Content.assemble(
                (f"{velocity:.1f} m/s ", "bold"),
                gauge(velocity / top, width, "$primary", mark=session.controls.speed / top),
                "  ",
                steering_gauge(session.controls.wheel, width),
                ("  latched  " if session.is_latched else "  held keys  ", "$secondary"),
                content_of(session.switches()),
            )
        )
