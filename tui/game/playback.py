"""A finished race, played again."""

from agents.racing.messages import Finished
from agents.racing.results import own_result
from sim.render.lettering import Captions, Line
from sim.render.palette import FAINT, HERO
from tui.game.controls import Grip
from tui.game.viewing import CAMERA_KEY, CAMERAS, Key, Viewing

SLOWEST, FASTEST = 0.25, 8.0
SKIP_SECONDS = 3.0


class Playback(Viewing):
    KEYS = (
        Key("space,p", "pause", "Pause", "Pause, or play"),
        Key("left", "rewind", "Rewind", "Go back three seconds", False),
        Key("right", "skip", "Skip", "Go on three seconds", False),
        Key("+,=", "faster", "Faster", "Play faster", False),
        Key("-", "slower", "Slower", "Play slower", False),
        Key("r", "restart", "Restart", "Play it from the start", False),
        Key("n", "next_car", "Next car", "Follow the next car"),
        CAMERA_KEY,
    )

    def __init__(self, finished: Finished) -> None:
        super().__init__(finished.plan)
        self._show(finished.plan.entrants, finished.recording)
        self.finished, self.rate = finished, 1.0
        self._followed = own_result(self.plan, finished.results).grid
        self.camera = CAMERAS[-1 if self.plan.player is None and len(self.entrants) > 1 else 0]

    @property
    def followed(self) -> int:
        return self._followed

    @property
    def has_ended(self) -> bool:
        return self.clock >= self.shown.end

    def advance(self, seconds: float, grip: Grip | None = None) -> None:
        self.go_to(self.clock + seconds * self.rate * (not self.paused))

    def go_to(self, time: float) -> None:
        self.clock = min(max(time, 0.0), self.shown.end)

    def state(self) -> Line:
        return [
            (f"{self.clock:.1f} of {self.shown.end:.1f} s  ", FAINT),
            ("paused" if self.paused else f"{self.rate:g}×", HERO),
        ]

    def captions(self) -> Captions:
        return super().captions()._replace(bottom=[self.state()])

    def _restart(self) -> None:
        self.clock, self.paused = 0.0, False

    def _rewind(self) -> None:
        self.go_to(self.clock - SKIP_SECONDS)

    def _skip(self) -> None:
        self.go_to(self.clock + SKIP_SECONDS)

    def _faster(self) -> None:
        self.rate = min(2 * self.rate, FASTEST)

    def _slower(self) -> None:
        self.rate = max(self.rate / 2, SLOWEST)

    def _next_car(self) -> None:
        self._followed = (self._followed + 1) % len(self.entrants)
