"""Train: watch a run learn."""

import time
from collections import deque

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.widgets import Footer

from agents.coach.probe import Question
from agents.garage.check import has_a_quicker_way, substitutions
from agents.garage.embedded_line import fitted
from agents.processes.job import Job
from agents.processes.news import Preparing, Printed
from agents.racing import checkpoints
from agents.racing.choices import load_preferences
from agents.racing.plan import Learner, Player
from agents.runs.convergence import Convergence
from agents.runs.metrics import Metrics, Score
from agents.runs.new_run import create_run
from agents.runs.run import Budget, Run
from agents.training import messages
from agents.training.starting import plan_budget, start_training
from sim.usercode.faults import Fault, RewardError
from tracks.errors import InputError, in_words
from tui.screens.page import FRAME_SECONDS, Page
from tui.train.film import Film, cameras_for
from tui.train.followed_car import FollowedCar
from tui.train.learning_charts import LearningCharts
from tui.train.pacing import Pacing
from tui.widgets.bars import Readout, TitleBar, clock, gauge, short
from tui.widgets.track_view import TrackView
from tui.window.opening import NoDisplay, open_training_window

VIEWS = ("laps-view", "car-view", "reward-view")
"""What lies beside the circuit when there is no room for everything."""
QUIET_SECONDS = 1.5


class Train(Page):
    HELP = """
    Hundreds of cars try the track at once, and some of them are shown. Yellow is the followed
    car, white is the best checkpoint so far, and red marks are where cars left the road.

    A car with a camera shows its image, orange where a pixel most sways its choice. The boxes or
    bots on show are the followed car's: each car has its own.

    In the charts, blue is training, where cars try random actions to explore. Yellow is
    evaluation, where they do their best. Entropy falls as the policy makes up its mind, KL is the
    size of an update, and explained variance is how well it foresees its reward.

    Pace never changes what is learned. Above 3×, the picture plays short clips of the training.
    The run is saved as it goes, and u on Home resumes it.
    """
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("space", "pause", "Pause", tooltip="Pause, or carry on"),
        Binding(
            "plus,equals_sign",
            "pace('faster')",
            "Pace",
            key_display="+/-/f",
            tooltip="Change the pace",
        ),
        Binding("minus", "pace('slower')", "Slower", show=False),
        Binding(
            "f",
            "pace('flat_out')",
            "Flat out",
            False,
            tooltip="Train flat out, or go back to watching",
        ),
        Binding("e", "edit", "Edit", tooltip="Edit the reward, and carry on from these weights"),
        Binding("d", "race", "Race", tooltip="Race the model as it is now"),
        Binding("g", "generations", "Generations", False, tooltip="Race its checkpoints so far"),
        Binding("o", "window", "Window", False, tooltip="Watch in a real window, or close that"),
        Binding("a", "analyse", "Analyse", tooltip="Analyse the episodes so far"),
        Binding(
            "c", "camera", "Cam", False, tooltip="The whole circuit, behind a car, or its camera"
        ),
        Binding("n", "next_car", "Next car", show=False, tooltip="Follow another car"),
        Binding("v", "view", "View", tooltip="Show the other panels"),
        Binding("u", "tuned", "Tuned", tooltip="Start again with rays and our tuned values"),
    ]

    def __init__(self, run: Run, is_bench_model: bool = True, tuned: bool = False) -> None:
        super().__init__(classes=VIEWS[0])
        self.run, self._is_bench_model, self._tuned = run, is_bench_model, tuned
        sensors = run.architecture.sensors
        self.film, self.pacing = Film(run), Pacing()
        self._window: Job | None = None
        self.progress = messages.Progress(0, 0.0, 0, None)
        self._job: Job | None = None
        self._pace_sent: float | None = None
        self._restart_wanted = True
        self._fault: Fault | None = None
        self._notice: Content | None = Content("Starting…")
        self._best: Score | None = None
        self._first_lap: float | None = None
        self._convergence = Convergence(run.record.settings.converged_after)
        self._recent: deque[messages.Progress] = deque(maxlen=15)
        self._frames = 0
        self._last_frame = self._last_heard = time.monotonic()
        self._circuit = TrackView(run.tracks[0], cameras_for(run))
        self._followed = FollowedCar(run.record.handling, sensors)
        self._charts = LearningCharts(run.model.space.landmarks)

    def compose(self) -> ComposeResult:
        yield TitleBar("Train")
        with Horizontal():
            with Container(id="stage"):
                yield self._circuit
                yield self._followed
            yield self._charts
        yield Readout(id="news")
        yield Footer(compact=True, show_command_palette=False)

    def on_mount(self) -> None:
        self._start()
        self._add_metrics(self.run.metrics())
        for note in filter(None, (*substitutions(self.run.model), self.run.tracks[0].note)):
            self.notify(str(note), severity="warning", markup=False, timeout=8)
        self.set_interval(FRAME_SECONDS, self._frame)

    def on_unmount(self) -> None:
        for job in filter(None, (self._job, self._window)):
            job.stop()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "tuned":
            return self._is_bench_model and not self._tuned and has_a_quicker_way(self.run.model)
        return action != "view" or self.has_class("compact")

    def budget(self) -> Budget:
        return plan_budget(self.run, open_ended=True)

    def _start(self) -> None:
        self._restart_wanted, self._fault, self._pace_sent = False, None, self.pacing.pace
        self._followed_sent = 0
        self._recent.clear()
        try:
            job = start_training(self.run, self.budget(), self.pacing.pace, film=True)
            self._job = self.app.keep(job)
        except (InputError, OSError) as error:
            self.receive(InputError(in_words(error)))

    def _frame(self) -> None:
        elapsed, self._last_frame = time.monotonic() - self._last_frame, time.monotonic()
        if self._window:
            self._hear_the_window(self._window)
        pace = self.pacing.now if self.is_active else 0.0
        if job := self._job:
            for message in job.poll():
                self.receive(message)
                if self._window and not isinstance(message, InputError):
                    self._window.send(message)
            if pace != self._pace_sent:
                self._tell_both(messages.Pace(pace))
                self._pace_sent = pace
            if self.film.followed != self._followed_sent:
                self._tell_both(messages.Follow(self.film.followed))
                self._followed_sent = self.film.followed
                if self.run.architecture.image:
                    self.film.skip_ahead()
        if self._restart_wanted and (job is None or job.over):
            self._start()
        if not self.is_active:
            return
        self._frames += 1
        self.film.advance(elapsed, pace)
        if self.film.has_begun:
            self._circuit.draw(self.film.scene(elapsed))
        # The panels take turns, and are slower than the circuit, to leave the cores to training.
        if self._frames % 3 == 0 and self.film.has_begun:
            self._followed.draw(self.film)
        elif self._frames % 6 == 1:
            self._show_status()
        elif self._frames % 6 == 5:
            self._charts.paint_next()

    def _tell_both(self, message: object) -> None:
        for job in filter(None, (self._job, self._window)):
            job.send(message)

    def _hear_the_window(self, window: Job) -> None:
        for message in window.poll():
            match message:
                case messages.Pace(times):
                    self.pacing.follow(times)
                case messages.Follow(car):
                    self.film.followed = car
                case NoDisplay() | InputError():
                    self.notify(str(message), severity="warning", markup=False)
        self._window = None if window.over else window

    def receive(self, message: object) -> None:
        self.film.receive(message)
        match message:
            case messages.Driving(weights, steps) if self.is_active:
                self._race_against(checkpoints.learner_of(self.run, weights, steps))
            case messages.Progress():
                self.progress, self._notice = message, None
                self._recent.append(message)
                self._last_heard = time.monotonic()
            case Metrics():
                self._add_metrics([message])
            case messages.NewBest(score):
                self._best = score
                if score.clean_share and not self._charts.latest and self.run.lessons.exists():
                    self._first_lap = 0.0
            case Printed(lines):
                self._followed.print(lines)
            case Preparing(stage, share):
                self._notice = Content.assemble(gauge(share, 20, "$accent"), f" {stage}…")
            case messages.Summary(stopped_because="episodes"):
                self._notice = Content(
                    "Reached term_cond_max_episodes. Space trains as many again."
                )
            case messages.Summary(stopped_because="converged"):
                self._notice = Content(f"Converged, at {self._best}. Space trains on.")
            case messages.Widened(width):
                self.run = Run(self.run.folder, self.run.record)  # its reward has changed
                self.notify(f"The line now has {width:.0%} of the road.", timeout=3)
            case RewardError(fault=fault) if not self._restart_wanted:
                self._fault = fault
                self._notice = Content.styled(
                    f"e mends it · {fault.place}: {fault.cause}", "$error"
                )
                if self.is_active:
                    self.action_edit()
            case InputError() if not self._restart_wanted:
                self._notice = Content.styled("Training stopped. Space tries again.", "$error")
                self.app.complain(message)

    def _add_metrics(self, rows: list[Metrics]) -> None:
        self._charts.add(rows)
        self._convergence.add(rows)
        if self._first_lap is None:
            self._first_lap = next((row.seconds for row in rows if row.eval_clean_share), None)

    def _show_status(self) -> None:
        record, now = self.run.record, self.progress
        then = self._recent[0] if self._recent else now
        rate = (now.steps - then.steps) / max(now.seconds - then.seconds, 1e-9)
        self.query_one(TitleBar).set(
            f"· {record.model} on {record.tracks[0]} · {record.car}{' · tuned' * self._tuned}",
            Content.assemble(
                f"{clock(now.seconds)}  {short(now.steps)} steps  {short(round(rate, -2))}/s  ",
                (str(self.pacing), "bold $accent"),
            ),
        )
        self.query_one("#news", Readout).show(self._notice or self.news())

    def news(self) -> Content:
        if self.pacing.paused:
            self._last_heard = time.monotonic()
        elif time.monotonic() - self._last_heard > QUIET_SECONDS:
            return Content("The cars wait while the networks learn from their last drive…")
        first, latest = self._first_lap, self._charts.latest
        items = ["No clean lap yet" if first is None else f"First clean lap at {clock(first)}"]
        if (standing := self._convergence.standing).converged:
            items = ["Converged"]
        if self._best:
            back = standing.best_steps_back
            items.append(f"best {self._best}" + f", {short(back)} steps ago" * bool(back))
        if latest and latest.most_exits_waypoint is not None:
            items.append(f"exits near waypoint {latest.most_exits_waypoint}")
        return Content(" · ".join(items))

    def action_pause(self) -> None:
        if self._job is None or self._job.over:
            self._restart_wanted = True
        else:
            self.pacing.act("pause")
        self._show_status()

    def action_pace(self, action: str) -> None:
        self.pacing.act(action)
        self.film.skip_ahead()
        self._show_status()

    def action_window(self) -> None:
        if self._window:
            self._window.stop()
        else:
            self._window = self.app.keep(open_training_window(self.run, self.pacing.now))

    def action_race(self) -> None:
        try:
            if self._job and not self._job.over and self._recent:
                self._job.send(messages.WhoDrives())
            else:
                self._race_against(checkpoints.load_learner(self.run, "last"))
        except InputError:
            self.notify("It has not started to drive yet.")

    def _race_against(self, learner: Learner) -> None:
        entrants = learner, Player(load_preferences().name)
        self.app.start_race(checkpoints.home_race(self.run, entrants))

    def action_generations(self) -> None:
        try:
            self.app.start_race(checkpoints.home_race(self.run, checkpoints.generations(self.run)))
        except InputError:
            self.notify("It has no checkpoints yet. They come every few seconds.")

    def action_camera(self) -> None:
        self._circuit.next_camera()

    def action_next_car(self) -> None:
        self.film.follow_next()

    def action_view(self) -> None:
        shown = next(index for index, view in enumerate(VIEWS) if self.has_class(view))
        self.remove_class(VIEWS[shown]).add_class(VIEWS[(shown + 1) % len(VIEWS)])
        self._charts.on_resize()

    def action_tuned(self) -> None:
        run = create_run(self.run.model, self.run.tracks, sensor="rays", tuned=True)
        self.app.switch_screen(Train(run, tuned=True))

    def action_edit(self) -> None:
        from tui.screens.edit_reward import EditReward

        run = self.run
        as_trained = run.model.with_settings(run.record.settings.model_dump(exclude_none=True))
        setting = Question(as_trained, run.tracks[0], run.record.handling)
        state = "it failed, and the run is kept" if self._fault else "training is paused"
        self.app.push_screen(EditReward(setting, state, self._apply, self._fault))

    def action_analyse(self) -> None:
        from tui.screens.analyse import Analyse

        self.app.push_screen(Analyse(None, self.run.folder))

    def _apply(self, reward: str) -> None:
        run = self.run
        edited = fitted(
            run.model.with_reward(reward), run.tracks, run.record.handling, run.record.settings
        )
        if self._is_bench_model:
            self.app.save_model(self.bench.model.with_reward(reward))
        run.replace_reward(edited)
        self._restart_wanted, self.pacing.paused = True, False
        if self._job:
            self._job.stop()
