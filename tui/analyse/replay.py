"""Replay one episode, with a scrubber and each step's params."""

import math

import numpy as np
import pandas as pd
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content

from agents.analysis.log import Log
from sim.race.cars import NOSE
from sim.race.rules import STEP_SECONDS, Status
from sim.render import palette
from sim.render.scene import Sprite
from sim.render.wash import Wash
from tui.analyse.sheets import Report
from tui.background import Latest
from tui.widgets.bars import Readout, Scrubber, gauge, short
from tui.widgets.track_map import TrackMap

ORDERS = {
    "best": (["progress", "seconds"], [False, True]),
    "latest": (["iteration", "episode"], [False, False]),
    "best paid": (["reward"], [False]),
    "worst": (["progress"], [True]),
}
"""The columns that episodes are sorted by, and whether each rises."""
SHOWN_PARAMS = (
    *("steps", "progress", "x", "y", "heading", "speed", "steering_angle", "distance_from_center"),
    *("is_left_of_center", "all_wheels_on_track", "is_offtrack", "closest_waypoints"),
    *("track_width", "projection_distance", "is_crashed", "is_reversed", "track_length"),
)
PARAMS_WIDTH = 29


class ReplayPane(Vertical, can_focus=True):
    BINDINGS = [
        Binding("space", "play", "Play", tooltip="Play the episode, or pause"),
        Binding(
            "right", "step(1)", "Step", False, key_display="←→", tooltip="One step; ten with shift"
        ),
        Binding("left", "step(-1)", show=False),
        Binding("shift+right", "step(10)", show=False),
        Binding("shift+left", "step(-10)", show=False),
        Binding("home", "scrub(0)", show=False),
        Binding("end", "scrub(1)", "End", False, tooltip="The episode's last step"),
        Binding(
            "down", "episode(1)", "Episode", False, key_display="↑↓", tooltip="Another episode"
        ),
        Binding("up", "episode(-1)", show=False),
        Binding("o", "order", "Order", False, tooltip="Best, latest, best paid or worst first"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._map, self._scrubber = TrackMap(), Scrubber(self.action_scrub)
        self._report: Report | None = None
        self._order, self._place, self._step, self._is_playing = "best", 0, 0, False
        self._params: list[dict[str, object] | None] = []

    def compose(self) -> ComposeResult:
        yield Readout(id="episode")
        with Horizontal():
            yield Readout(id="episodes")
            yield self._map
            yield Readout(id="params")
        yield self._scrubber

    def on_mount(self) -> None:
        self._recaller = Latest(self, lambda error: self.notify(error, markup=False))
        self.set_interval(STEP_SECONDS, self._tick)

    def show(self, report: Report) -> None:
        self._report, self._rival = report, None
        if report.against:
            self._rival = _steps_of(report.against, _sorted(report.against, "best").index[0])
        self._sort()

    def on_resize(self) -> None:
        self._draw()

    def on_hide(self) -> None:
        self._is_playing = False

    def _sort(self) -> None:
        assert self._report
        self._episodes, self._place = _sorted(self._report.log, self._order), 0
        self.action_episode(0)

    def action_order(self) -> None:
        if self._report:
            self._order = [*ORDERS, "best"][list(ORDERS).index(self._order) + 1]
            self._sort()

    def action_episode(self, by: int) -> None:
        if not self._report:
            return
        log = self._report.log
        self._place = min(max(self._place + by, 0), len(self._episodes) - 1)
        steps = self._steps = _steps_of(log, self._episodes.index[self._place])
        self._step, self._params = min(1, len(steps) - 1), []
        between = np.linspace(0, len(steps) - 1, 4 * len(steps))
        x, y, speed = (
            np.interp(between, np.arange(len(steps)), steps[c]) for c in ("x", "y", "speed")
        )
        self._map.show(log.track, Wash("Speed, m/s", np.column_stack([x, y]), speed, "speed"))

        def recall() -> list[dict[str, object] | None]:
            from agents.analysis.recall import params_of  # numba is slow to import

            return params_of(log.track, steps)

        def recalled(params: list[dict[str, object] | None]) -> None:
            if steps is self._steps:
                self._params = params
                self._draw()

        if not log.is_guess:
            self._recaller.run(recall, recalled)
        self._draw()

    def action_step(self, by: int) -> None:
        if self._report:
            self._step = min(max(self._step + by, 0), len(self._steps) - 1)
            self._draw()

    def action_scrub(self, share: float) -> None:
        if self._report:
            self.action_step(round(share * (len(self._steps) - 1)) - self._step)

    def action_play(self) -> None:
        self._is_playing = not self._is_playing and self._report is not None
        if self._is_playing and self._step == len(self._steps) - 1:
            self._step = 0

    def _tick(self) -> None:
        if self._is_playing:
            self.action_step(1)
            self._is_playing = self._step < len(self._steps) - 1

    def _draw(self) -> None:
        if not self._report:
            return
        step, episode = self._steps.iloc[self._step], self._episodes.iloc[self._place]
        self._map.cars = [_sprite(step, palette.GHOST)]
        self._map.ring = np.array(self._map.cars[0][:2])
        if (rival := self._rival) is not None:
            abreast = min(np.searchsorted(rival["clock"], step["clock"]), len(rival) - 1)
            self._map.cars.insert(0, _sprite(rival.iloc[abreast], palette.SWARM[1]))
        self._map.draw()
        self.query_one("#episode", Readout).show(
            Content.assemble(
                (f"↑↓ {self._place + 1:,} of {len(self._episodes):,}", "bold $accent"),
                (f" · o {self._order} first", "$secondary"),
                f" · iteration {episode['iteration']} · {episode['outcome']}, "
                f"{episode['progress']:.0f}% in {episode['seconds']:.2f} s",
            )
        )
        share = self._step / max(len(self._steps) - 1, 1)
        self._scrubber.show(gauge(share, self.size.width, "$accent", mark=share))
        self.query_one("#params", Readout).show(self._facts(step))
        self.query_one("#episodes", Readout).show(self._neighbours())

    def _facts(self, step: pd.Series) -> Content:
        assert self._report
        params = self._params[self._step] if self._params else None
        logged = {key: step[key] for key in ("steps", "progress", "x", "y")}
        logged |= {
            "heading": step["yaw"],
            "speed": step["throttle"],
            "steering_angle": step["steer"],
        }
        status = Status(step["episode_status"]).name.lower().replace("_", " ")
        lines = [
            Content.styled(f"←→ {step['clock']:.2f} s, {status}", "bold"),
            _pair("reward", step["reward"], "$accent"),
            *(
                _pair(k, v)
                for k, v in ({k: params[k] for k in SHOWN_PARAMS} if params else logged).items()
            ),
            _pair("future reward", step["future_reward"], "$accent"),
            _pair("speed reached", step["speed"], "$accent"),
            *(
                _pair(name, step[f"component {name}"], "$success")
                for name in self._report.log.components
            ),
        ]
        return Content("\n").join(lines)

    def _neighbours(self) -> Content:
        rows = max(self.size.height - 3, 1)
        first = self._place // rows * rows
        lines = [Content.styled("Episode  Lap %  Seconds   Reward", "bold")]
        for place, episode in enumerate(
            self._episodes.iloc[first : first + rows].itertuples(), first
        ):
            text = f"{episode.episode:>7}{episode.progress:7.0f}{episode.seconds:9.2f}"
            text += f"{short(episode.reward):>9}"
            lines.append(Content.styled(text, "reverse" if place == self._place else ""))
        return Content("\n").join(lines)


def _sorted(log: Log, order: str) -> pd.DataFrame:
    columns, rising = ORDERS[order]
    return log.episodes.sort_values(columns, ascending=rising)


def _steps_of(log: Log, serial: int) -> pd.DataFrame:
    return log.steps.iloc[slice(*np.searchsorted(log.steps["serial"], [serial, serial + 1]))]


def _sprite(step: pd.Series, colour: palette.Colour) -> Sprite:
    yaw = math.radians(step["yaw"])
    return Sprite(step["x"] - NOSE * math.cos(yaw), step["y"] - NOSE * math.sin(yaw), yaw, colour)


def _pair(name: str, value: object, style: str = "$primary") -> Content:
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    return Content.assemble((name, style), f" {text}".rjust(PARAMS_WIDTH - len(name)))
