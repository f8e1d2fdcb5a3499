"""A race with a person in it. Its worker takes a step whenever the clock here needs one."""

import math
from dataclasses import replace

from agents.processes.job import Job
from agents.processes.news import Preparing
from agents.racing.choices import ASSISTS, Preferences, change_preferences
from agents.racing.messages import Finished, Order, Restart, RunOut, Started, Stepped, Unrecorded
from agents.racing.plan import Player, RacePlan
from sim.race.rules import Status
from sim.render.lettering import Captions, Line
from sim.render.palette import BAD, FAINT, GOOD, HERO, TEXT
from sim.render.road_marks import guide_arrows
from sim.render.scene import Scene
from tracks.errors import InputError
from tui.game.controls import KEYS, Controls, Grip
from tui.game.timing import Timing
from tui.game.viewing import CAMERA_KEY, Key, Viewing

BEAT_SECONDS, BEATS = 0.6, 3
SLOW_RATE, PENALTY_RATE = 0.6, 3.0
"""A penalty is served in full on the race's clock, and that clock hurries meanwhile."""
MAX_CATCH_UP, STEP_PATIENCE = 0.25, 0.02
COOL_DOWN_SECONDS = 1.5
REJOINING_SPEED = 1.2
MISHAPS = {
    Status.OFF_TRACK: "Off the road",
    Status.REVERSED: "Wrong way",
    Status.CRASHED: "Crashed",
}


class Session(Viewing):
    """`finished` is set when the race is over, and `failure` if its worker has died."""

    KEYS = (
        Key("r", "restart", "Restart", "Go back to the start, at once"),
        Key("p", "pause", "Pause", "Pause, or carry on"),
        CAMERA_KEY,
        Key("g", "guide", "Guide", "Show the racing line, red where you must brake"),
        Key("1", "steering_assist", "Steering", "Turn the steering assist on or off", False),
        Key("2", "braking_assist", "Braking", "Turn the braking assist on or off", False),
        Key("3", "slow_time", "Slow time", "Turn slow time on or off", False),
    )

    def __init__(self, plan: RacePlan, job: Job, preferences: Preferences) -> None:
        """`job` is a steward that has been sent the plan."""
        super().__init__(plan)
        self.job, self.preferences = job, preferences
        self.controls, self.is_latched = Controls(plan.car), True
        self.loading = "Starting the engine…"
        self.complaints: list[str] = []
        """For the owner to show, and clear."""
        self.finished: Finished | None = None
        self.failure: str | None = None
        self._complained: set[str] = set()
        self._starts_owed, self._awaits_answer, self.is_waiting = 1, False, True

    @property
    def followed(self) -> int:
        return next(i for i, who in enumerate(self.entrants) if isinstance(who, Player))

    @property
    def total(self) -> float | None:
        return self.shown.total(self.followed) if self.recording else None

    def change_plan(self, plan: RacePlan) -> None:
        self.plan, self.recording, self.is_waiting = plan, None, True
        self._start_again(plan)

    def wait_at_the_start(self) -> None:
        self.recording, self.is_waiting = None, True
        self._start_again(Restart())

    def press(self, key: str, now: float) -> None:
        if self.recording and not self.paused:
            self.controls.press(key, self.is_latched, now)
            self.is_waiting &= KEYS.get(key) != "up"

    def advance(self, seconds: float, grip: Grip | None) -> None:
        """`grip` is None if held keys cannot be known."""
        self.is_latched, seconds = grip is None, min(seconds, MAX_CATCH_UP)
        self._receive(wait=0)
        if self._starts_owed or self.paused or self.finished:
            return
        self.controls.advance(seconds, grip)
        self.is_waiting &= not (grip and grip.throttle)
        if self.is_waiting:
            return
        recording, rate = self.shown, 1.0
        if self.clock > 0 and self.car["penalty_left"] > BEAT_SECONDS * 2:
            rate = PENALTY_RATE
        elif self.clock > 0 and self.preferences.slow_time:
            rate = SLOW_RATE
        wanted = self.clock + seconds * rate
        while wanted > recording.end and not (self._awaits_answer or self.finished):
            self._awaits_answer = True
            if self.total and recording.end > self.total + COOL_DOWN_SECONDS:
                self.job.send(RunOut())
            else:
                command = self.controls.command(recording.table["velocity"][-1, self.followed])
                self.job.send(Order(*command, self.preferences.assists))
            self._receive(STEP_PATIENCE)
        self.clock = min(wanted, recording.end)

    def _receive(self, wait: float) -> None:
        for message in self.job.poll(wait):
            match message:
                case Preparing(stage, share):
                    self.loading = f"{stage} {share:.0%}"
                case Started():
                    self._starts_owed -= 1
                    if not self._starts_owed:
                        self._begin(message)
                case Stepped(moments, objects) if not self._starts_owed:
                    self._awaits_answer = False
                    if (
                        moments["resets"][self.followed]
                        > self.shown.table["resets"][-1, self.followed]
                    ):
                        self.controls.speed = min(self.controls.speed, REJOINING_SPEED)
                    self.shown.add(moments, objects)
                case Finished() if not self._starts_owed:
                    self.finished = message
                case Unrecorded(why):
                    self._complain(why)
                case InputError():
                    self.failure = str(message)

    def _complain(self, why: str) -> None:
        if why not in self._complained:
            self._complained.add(why)
            self.complaints.append(why)

    def _begin(self, started: Started) -> None:
        self._show(started.entrants, started.recording)
        self._line, self._timing = (
            started.line,
            Timing(started.recording, self.followed, started.best),
        )
        self.clock, self._awaits_answer = -BEATS * BEAT_SECONDS, False

    def _start_again(self, message: object) -> None:
        self._starts_owed, self.paused, self.finished = self._starts_owed + 1, False, None
        self.controls = Controls(self.plan.car)
        self.job.send(message)

    def _restart(self) -> None:
        if self.finished or not self.total:  # a result is never thrown away unseen
            self.is_waiting = False
            self._start_again(Restart())

    def act(self, action: str) -> None:
        if action not in Preferences.model_fields:
            super().act(action)
            return
        change = {action: not getattr(self.preferences, action)}
        self.preferences = self.preferences.model_copy(update=change)
        try:
            change_preferences(**change)
        except InputError as error:
            self._complain(str(error))

    def scene(self, seconds: float) -> Scene:
        scene, car = super().scene(seconds), self.car
        if self.preferences.guide and self._line:
            scene.marks = [*scene.marks, guide_arrows(self._line, car["station"], car["velocity"])]
        return replace(scene, banner=self._banner())

    def _banner(self) -> str:
        if self.paused:
            return "PAUSED"
        if self.total:
            return "FINISH"
        if self.is_waiting or self.clock > BEAT_SECONDS:
            return ""
        return str(math.ceil(-self.clock / BEAT_SECONDS - 1e-9)) if self.clock < 0 else "GO!"

    def times(self) -> Line:
        best = self._timing.best_seconds
        return [*super().times(), ("  best ", FAINT), (f"{best:.2f}" if best else "–", HERO)]

    def radio(self) -> Line:
        """What most needs saying, or else the sectors."""
        if self.is_waiting or (self.clock < 2 and not self.controls.speed):
            is_careful = self.is_latched and not self.preferences.braking_assist
            how = "Press ↑ three or four times" if is_careful else "Hold ↑"
            return [(f"{how} to go · ← → steer · ↓ slows", HERO)]
        if penalty := self.car["penalty_left"]:
            return [(f"{MISHAPS[Status(self.car['mishap'])]}! Back in {penalty:.1f} s", BAD)]
        return self._timing.line(*self.lap, self.clock)

    def switches(self) -> Line:
        labels = zip(ASSISTS, ("1 steer", "2 brake", "3 slow"), strict=True)
        return [
            (f" {label} ✓", GOOD) if getattr(self.preferences, name) else (f" {label} ·", FAINT)
            for name, label in labels
        ]

    def captions(self) -> Captions:
        assists = ", ".join(self.preferences.assists.words) or "no"
        dash = [
            (f"{self.car['velocity']:.1f} m/s", TEXT),
            (f"    {assists} assists · F1 help", FAINT),
        ]
        return super().captions()._replace(bottom=[self.radio(), dash])
