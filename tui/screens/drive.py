"""Drive: a time trial with the keyboard."""

import time
from typing import TYPE_CHECKING

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Footer

from agents.garage.cars import load_car
from sim.race.rules import Status
from sim.render import palette
from sim.render.chase import Chase, Cockpit
from sim.render.overview import Overview
from sim.render.scene import Scene, Sprite
from tui.game import held_keys
from tui.game.controls import KEYS
from tui.screens.page import FRAME_SECONDS, Page
from tui.widgets.bars import Readout, TitleBar, gauge, steering_gauge
from tui.widgets.track_view import TrackView

if TYPE_CHECKING:
    from tui.game.time_trial import TimeTrial

LAP_NEWS_SECONDS = 3.0


class Drive(Page):
    HELP = """
    Steer with ← and →, or a and d. ↑ or w is faster, ↓ or s is slower, and space stops.
    Tyres have only so much grip, so slow down before a corner. Leaving the road costs 2 seconds.

    Most terminals cannot tell when a key is let go. There the throttle is latched: each press
    moves it a notch, and it stays. Tap to steer a little; hold to steer hard. In a terminal with
    the kitty keyboard protocol, and outside tmux, keys work for as long as you hold them.
    """
    BINDINGS = [
        Binding("r", "restart", "Restart", tooltip="Go back to the start line"),
        Binding("c", "camera", "Camera", tooltip="Chase the car, sit in it, or see the circuit"),
        Binding("v", "reverse", "Reverse", tooltip="Drive the other way round"),
        Binding("p", "pause", "Pause", tooltip="Pause, or carry on"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.trial: TimeTrial | None = None
        self._reverse = self._paused = False
        self._loading = "Starting the engine…"
        self._lap_news, self._laps_seen = Content(), 0
        self._last_frame = time.monotonic()

    def compose(self) -> ComposeResult:
        self._car, self._handling = self.bench.drive_car or load_car(self.bench.model.car)
        yield TitleBar("Drive")
        yield TrackView(self.bench.track, (Chase, Cockpit, Overview))
        yield Readout(id="dash")
        yield Readout(id="radio")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self._load()
        self.set_interval(FRAME_SECONDS, self._frame)

    @work(thread=True)
    def _load(self) -> None:
        from sim.race.warm_up import warm_up  # numba: too slow to import on the app's thread

        def show(stage: str, share: float) -> None:
            self._loading = f"{stage} {share:.0%}"

        warm_up(show)
        self.call_later(self.action_restart)

    def on_screen_resume(self) -> None:
        held_keys.report_releases(self.app, True)

    def on_screen_suspend(self) -> None:
        held_keys.report_releases(self.app, False)

    def on_key(self, event: events.Key) -> None:
        if self.trial and not self._paused and (key := event.key.lower()) in KEYS:
            self.trial.controls.press(key, not held_keys.releases_seen, time.monotonic())

    def action_restart(self) -> None:
        from tui.game.time_trial import TimeTrial

        self.trial = TimeTrial(self.bench.track, self._handling, self._reverse)
        self._paused, self._laps_seen = False, 0
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.trial is not None or action not in ("restart", "reverse")

    def action_reverse(self) -> None:
        self._reverse = not self._reverse
        self.action_restart()

    def action_camera(self) -> None:
        self.query_one(TrackView).next_camera()

    def action_pause(self) -> None:
        self._paused = not self._paused

    def _frame(self) -> None:
        elapsed, self._last_frame = time.monotonic() - self._last_frame, time.monotonic()
        if not self.is_active:
            return
        if not (trial := self.trial):
            self.query_one(TitleBar).set(f"· {self.bench.track.name} · {self._car}")
            self.query_one("#radio", Readout).show(Content(self._loading))
            return
        if not self.app.app_focus:
            held_keys.held.clear()  # their releases will go to another window
        if not self._paused:
            trial.advance(elapsed, held_keys.held.copy() if held_keys.releases_seen else None)
        x, y, yaw = trial.pose()
        self.query_one(TrackView).draw(Scene([Sprite(x, y, yaw, palette.HERO)]))
        self._show_times(trial)
        self._show_dash(trial)
        self.query_one("#radio", Readout).show(self._radio(trial))

    def _show_times(self, trial: "TimeTrial") -> None:
        best_laps, key = self.bench.best_laps, (self.bench.track.name, self._car, self._reverse)
        for lap in trial.lap_times[self._laps_seen :]:
            gap = lap - best_laps.get(key, lap)
            best_laps[key] = min(lap, best_laps.get(key, lap))
            verdict = (f"+{gap:.2f}", "$warning") if gap > 0 else ("★ best lap", "bold $success")
            self._lap_news = Content.assemble((f"{lap:.2f} s  ", "bold $foreground"), verdict)
        self._laps_seen = len(trial.lap_times)
        times = Content.assemble(
            "lap ",
            (f"{self._laps_seen + 1}  {trial.lap_clock:6.2f}", "bold"),
            "   last ",
            (f"{trial.lap_times[-1]:.2f}" if trial.lap_times else "–", "bold"),
            "   best ",
            (f"{best_laps[key]:.2f}" if key in best_laps else "–", "bold $accent"),
        )
        self.query_one(TitleBar).set(f"· {self.bench.track.name} · {self._car}", times)

    def _show_dash(self, trial: "TimeTrial") -> None:
        top, velocity = self._handling.max_speed, trial.car["velocity"]
        width = min(self.size.width // 4, 40)
        self.query_one("#dash", Readout).show(
            Content.assemble(
                (f"{velocity:.1f} m/s ", "bold"),
                gauge(velocity / top, width, "$primary", mark=trial.controls.speed / top),
                "   ",
                steering_gauge(trial.controls.wheel, width),
                (
                    "   held keys" if held_keys.releases_seen else "   latched throttle",
                    "$secondary",
                ),
            )
        )

    def _radio(self, trial: "TimeTrial") -> Content:
        if self._paused:
            return Content.styled("Paused", "bold $accent")
        if penalty := trial.car["penalty_left"]:
            cause = "Wrong way" if trial.mishap == Status.REVERSED else "Off the road"
            return Content.styled(f"{cause}! Back in {penalty:.1f} s", "bold $error")
        if trial.lap_times and trial.lap_clock < LAP_NEWS_SECONDS:
            return self._lap_news
        if not trial.started:
            how = "Hold ↑ to go" if held_keys.releases_seen else "Press ↑ two or three times to go"
            return Content.styled(f"{how} · ← → steer · ↓ slows", "bold $accent")
        return Content("↑ faster · ↓ slower · ← → steer · space stops")
