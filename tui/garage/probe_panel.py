"""The probe, beside the reward's editor: a heat map, and the scripted drivers' ranking."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.message import Message

from agents.coach.probe import Answered, Question, start_probe, usual_pose
from agents.coach.verdict import HeatMap, Pose, Ranking
from agents.coach.washes import heat_wash
from agents.processes.job import Job
from agents.processes.news import Preparing
from sim.usercode.faults import RewardError
from tracks.errors import InputError
from tui.widgets.bars import Readout, gauge, short
from tui.widgets.track_map import TrackMap

if TYPE_CHECKING:
    from tui.app import HairpinApp

STALE_SECONDS = 2.0
"""A newer edit waits no longer than this for the probe of an older one."""
HEADING_STEP = 10


class ProbePanel(Container, can_focus=True):
    app: "HairpinApp"

    BINDINGS = [
        Binding(
            "up", "turn('speed', 1)", "Speed", key_display="↑↓", tooltip="The heat map's speed"
        ),
        Binding("down", "turn('speed', -1)", show=False),
        Binding(
            "left", "head(1)", "Head", key_display="←→", tooltip="Its heading, from the road's"
        ),
        Binding("right", "head(-1)", show=False),
        Binding("comma", "turn('steering', 1)", "Steer", key_display=",.", tooltip="Its steering"),
        Binding("full_stop", "turn('steering', -1)", show=False),
    ]

    class Judged(Message):
        def __init__(self, verdict: Content) -> None:
            super().__init__()
            self.verdict = verdict

    def __init__(self, question: Callable[[], Question]) -> None:
        """`question` is about the reward as it now stands, and may raise InputError."""
        super().__init__()
        self._question = question
        self._map = TrackMap(numbered=False)
        self._pose: Pose | None = None
        self._job: Job | None = None
        self._asked: Question | None = None
        self._asked_at: float | None = None
        """None once it has been answered."""
        self._waiting: Question | None = None

    def compose(self) -> ComposeResult:
        with Vertical(id="heat"):
            yield self._map
            yield Readout(id="pose")
        yield Readout(id="ranking")

    def on_mount(self) -> None:
        self.set_interval(0.05, self._follow)

    def on_unmount(self) -> None:
        if self._job:
            self._job.close()

    def probe(self) -> None:
        try:
            question = self._question()
        except InputError as error:
            self._say(str(error), "$error")
            return
        self._pose = self._pose or usual_pose(question.model)
        self.query_one("#pose", Readout).show(Content(f"At {self._pose}"))
        asked = self._asked
        is_new = asked is None or question[:3] != asked[:3]
        question = question._replace(pose=self._pose, wants_ranking=is_new)
        self._waiting = question if is_new or (asked and asked.pose != self._pose) else None

    def _follow(self) -> None:
        if job := self._job:
            for message in job.poll():
                self._receive(message)
            is_stale = self._asked_at and time.monotonic() - self._asked_at > STALE_SECONDS
            if job.over or (self._waiting and is_stale and self._waiting.wants_ranking):
                job.close()
                self._job = self._asked_at = None
        if self._waiting and self._asked_at is None:
            self._asked, self._asked_at, self._waiting = self._waiting, time.monotonic(), None
            self._job = self._job or self.app.keep(start_probe(self._asked.model))
            self._job.send(self._asked)
            if self._asked.wants_ranking:
                self._say("Probing…", "$secondary")

    def _receive(self, message: object) -> None:
        assert self._asked
        match message:
            case Preparing(stage, share):
                self._asked_at = time.monotonic()
                self._say(f"{stage} {share:.0%}", "$secondary")
            case Ranking():
                self.query_one("#ranking", Readout).show(_table(message))
                self._say(message.verdict, "$success" if message.outlook == "races" else "$warning")
            case HeatMap():
                self._map.show(self._asked.track, heat_wash(self._asked.track, message))
            case InputError():
                fault = message.fault if isinstance(message, RewardError) else None
                self._say(f"{fault.place}: {fault.cause}" if fault else str(message), "$error")
                self._map.show(self._asked.track, None)
                if self._asked.wants_ranking:
                    self.query_one("#ranking", Readout).show(Content())
            case Answered():
                self._asked_at = None

    def _say(self, text: str, style: str) -> None:
        self.post_message(self.Judged(Content.styled(text, style)))

    def action_turn(self, name: str, by: int) -> None:
        """To the next value that the model's actions have."""
        if self._pose and self._asked:
            now, column = (
                getattr(self._pose, name),
                self._asked.model.space.table[:, int(name == "speed")],
            )
            beyond = [value for value in column.round(2).tolist() if (value - now) * by > 0.006]
            nearest = min(beyond, key=lambda value: abs(value - now), default=now)
            self._pose = self._pose._replace(**{name: nearest})
            self.probe()

    def action_head(self, by: int) -> None:
        if self._pose:
            heading = (self._pose.heading + by * HEADING_STEP + 180) % 360 - 180
            self._pose = self._pose._replace(heading=heading)
            self.probe()


def _table(ranking: Ranking) -> Content:
    returns = [earned.discounted_return for earned in ranking.earnings]
    low = min(*returns, 0)
    span = max(*returns, 0) - low or 1
    lines = [Content.styled(f"{f'Return at γ {ranking.gamma:g}':<29} Lap s", "bold")]
    for place, earned in enumerate(ranking.earnings):
        lines.append(
            Content.assemble(
                f"{earned.driver.removeprefix('the ').capitalize():<16}",
                gauge(
                    (earned.discounted_return - low) / span, 6, "$primary" if place else "$accent"
                ),
                f"{short(earned.discounted_return):>7}",
                (f"{earned.lap_s:6.1f}" if earned.lap_s else f"{'–':>6}", "$secondary"),
            )
        )
    best = ranking.earnings[0]
    if best.components:
        lines += [Content(), Content.styled(f"A step of {best.driver}", "bold")]
        lines += [Content(f"{name:<22}{short(mean):>7}") for name, mean in best.components.items()]
    return Content("\n").join(lines)
