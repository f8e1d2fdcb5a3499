"""The training loop: drive, hand the batch to the learner, evaluate, and keep the results.

With a sliced fleet, the cars drive the next batch while the learner works on the last, so they
drive with weights that are one update old. PPO's ratio allows for that, and since the lag is
always exactly one, a seed still gives one result. Counted episodes wait for each update, as
DeepRacer's do.
"""

import hashlib
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from agents.deep.architecture import initial_weights
from agents.deep.experience import Diagnostics, LearnerState
from agents.deep.policy import Policy
from agents.processes import guard
from agents.processes.news import Preparing, Printed
from agents.processes.worker import Channel, Worker
from agents.rewards.line_block import without_block
from agents.runs.checkpoint import Checkpoint, Tally
from agents.runs.convergence import Convergence
from agents.runs.metrics import Metrics, Score
from agents.runs.reels import Recorder
from agents.runs.run import Run
from agents.runs.tensorboard_log import TensorBoardLog
from agents.training.broadcast import Broadcast
from agents.training.curriculum import Curriculum
from agents.training.demonstration import demonstration
from agents.training.endless import Supply
from agents.training.logbook import Logbook
from agents.training.messages import Driving, Exits, NewBest, Progress, Summary, Widened
from agents.training.qualifying import Qualifying
from agents.training.reward_crew import RewardCrew
from agents.training.rollout import Iteration, Rollout
from sim.race.fleet import Fleet
from sim.usercode.faults import Fault
from tracks.errors import InputError
from tracks.storage import write_atomically
from tracks.track import Floats

if TYPE_CHECKING:
    from agents.deep.learner import LocalLearner

SAVE_SECONDS = 2.0
SAVING_SHARE = 0.05
"""Saves come further apart where they would take more of the time than this."""
NEWS_SECONDS = 0.1
HISTORY_GROWTH = 1.5
"""A checkpoint joins the history when the run is this many times as long as at the one before."""


class Trainer:
    def __init__(
        self, run: Run, channel: Channel, broadcast: Broadcast, learner: "Worker | LocalLearner"
    ) -> None:
        self._run, self._channel, self._broadcast, self._learner = run, channel, broadcast, learner
        record, settings = run.record, run.record.settings
        self._last = _starting_point(run)
        self._tally = copy(self._last.tally)
        run.rewind_metrics(self._tally.steps)
        seeds = np.random.SeedSequence([record.seed, self._tally.steps]).generate_state(5).tolist()
        self._learner_seed = seeds[0]

        episodes = settings.num_episodes_between_training
        self._overlapped = episodes is None
        cars, sensors = episodes or settings.fleet_size, run.architecture.sensors
        self._supply = Supply(seeds[4]) if record.is_endless else None
        tracks = self._supply.first_tracks(run.tracks[0], cars) if self._supply else run.tracks
        self.fleet = Fleet(tracks, record.handling, settings.rules(), cars, seeds[1], sensors)
        self._crew = RewardCrew(run.model.sources, self.fleet, seeds[2])
        stride = len(tracks) if self._supply else 1  # only the first track lasts
        self._rollout = Rollout(
            self.fleet, self._crew.rewards, run.model.space, settings, seeds[3], stride
        )
        self._qualify = Qualifying(run)
        self._logbook = Logbook(run.model.space)
        self._tensorboard = (
            TensorBoardLog(run.folder / "tensorboard") if settings.tensorboard else None
        )
        self._recorder = Recorder(run.reels, self._tally.steps)
        self._curriculum = Curriculum(run, self._tally.iterations)
        self._convergence = Convergence(settings.converged_after)
        self._convergence.add(run.metrics())
        # A run that had converged is given as long again to prove otherwise.
        self._earliest_stop = self._tally.iterations + settings.converged_after
        self._device, self._has_learner = "cpu", False
        self._output = guard.capture_output()

        self._learning: tuple[Tally, Iteration] | None = None
        """The batch that the learner is working on, and the tally up to its end."""
        self._diagnostics: Diagnostics | None = None
        self._best: Score | None = None
        self._evaluated_at = self._next_evaluation = self._next_history = self._tally.steps
        self._unsaved_rows: list[Metrics] = []
        self._unsaved: dict[str, Checkpoint] = {}
        self._printed: deque[str] = deque(maxlen=1000)
        self._exits: deque[tuple[float, float]] = deque(maxlen=24)
        self._clock_zero: float | None = None
        self._next_news = 0.0
        self._finishing = threading.Lock()

    @contextmanager
    def guarded(self, on_stuck: Callable[[Fault], None]) -> Iterator[None]:
        """For all that may call the reward."""
        self._on_stuck = on_stuck
        with ExitStack() as stack:
            stack.callback(self._crew.close)
            for host in filter(None, (self._crew.host, self._qualify.host)):
                stack.enter_context(guard.watching(host, on_stuck))
            yield

    def load_rewards(self, cores: int, on_copy: Callable[[int], None] = lambda _: None) -> None:
        if cores > 1:
            self._crew.hire(self._crew.processes_worth_having(cores, self._on_stuck))
            self._output.take_lines()  # it was timed on cars that do not train
        self._load(on_copy)

    def connect_learner(self) -> None:
        run = self._run
        self._policy = self._policy_of(self._last)  # a camera's loads torch, as the learner does
        lessons = None
        if run.lessons.exists() and not run.checkpoint_path("last").exists():
            self._channel.send(Preparing("Learning from your laps", 0.9))
            lessons = demonstration(run)
        settings, seed = run.record.settings, self._learner_seed
        self._learner.send((self._last.learner, run.architecture, settings, seed, lessons))
        if isinstance(answer := self._learner.receive(), InputError):
            raise answer
        self._device, self._last.learner = answer
        self._has_learner = True
        if lessons:
            self._unsaved["history/0"] = self._unsaved["best"] = self._last.for_driving()
            if self._consider(self._last)[0].clean_share:
                self._tally.first_lap_seconds = self._last.tally.first_lap_seconds = 0.0
        if run.checkpoint_path("best").exists():
            best = run.checkpoint("best")
            if best.tally.reward_digest == self._tally.reward_digest:
                self._consider(best)
            else:  # or a quicker lap from the old reward would hide what the new one teaches
                self._unsaved[f"history/{best.tally.steps}"] = best

    def train(self) -> str:
        """Until the budget is spent. Returns which part of it was, or "converged"."""
        self._clock_zero = time.perf_counter() - self._tally.seconds
        next_save = self._seconds() + SAVE_SECONDS
        while not (spent := self._spent()):
            self._policy = self._policy_of(self._last)
            self._broadcast.driving = Driving(self._last.learner.weights, self._last.tally.steps)
            iteration = self._rollout.collect(self._policy, self._tally.steps, self._after_step)
            self._take_update()
            self._start_update(iteration)
            if not self._overlapped:
                self._take_update()
            if self._supply:
                for index in self._supply.renew(self.fleet, self._tally.steps):
                    self._rollout.abandon_episodes(index)
            is_due = self._diagnostics and self._last.tally.steps >= self._next_evaluation
            if is_due and (width := self._curriculum.advance(self._evaluate())):
                self._reload_reward()
                self._channel.send(Widened(width))
            if (now := self._seconds()) >= next_save:
                self._save()
                next_save = now + max(SAVE_SECONDS, (self._seconds() - now) / SAVING_SHARE)
        return spent

    def finish(self, reason: str) -> Summary:
        """Keep what was learned, however training ended. The guard's thread may call this."""
        self._finishing.acquire()  # for good: a stuck reward that wakes up must not drive on
        self._take_update()
        needs_a_broken_reward = reason == "reward error" and self._qualify.host
        if self._last.tally.steps > self._evaluated_at and not needs_a_broken_reward:
            self._evaluate()
        self._tally = tally = self._last.tally
        self._rollout.steps_in_hand = 0
        self._send_news()
        self._recorder.interrupt()
        self._save()
        self._run.note(stopped_because=reason)
        standing = self._convergence.standing
        return Summary(
            run=str(self._run.folder),
            steps=tally.steps,
            seconds=tally.seconds,
            steps_per_second=tally.steps / tally.seconds if tally.steps else 0.0,
            first_lap_seconds=tally.first_lap_seconds,
            stopped_because=reason,
            episodes=tally.episodes,
            best_progress=self._best.progress if self._best else None,
            best_lap_s=self._best.lap_s if self._best else None,
            best_steps_back=standing.best_steps_back,
            best_iterations_back=standing.best_iterations_back,
            converged=standing.converged,
            device=self._device,
        )

    def _policy_of(self, checkpoint: Checkpoint) -> Policy:
        return Policy(checkpoint.learner.weights, self._run.architecture, self._device)

    def _seconds(self) -> float:
        if self._clock_zero is None:
            return self._tally.seconds
        return time.perf_counter() - self._clock_zero - self._broadcast.paused_seconds

    def _spent(self) -> str | None:
        self._tally.seconds = self._seconds()
        record = self._run.record
        may_stop = (
            record.settings.stop_when_converged and self._tally.iterations >= self._earliest_stop
        )
        if may_stop and self._convergence.standing.converged:
            return "converged"
        shares = record.budget.shares(self._tally)
        return next((name for name, share in shares.items() if share >= 1), None)

    def _start_update(self, iteration: Iteration) -> None:
        batch, endings, recorded = iteration
        if self._run.architecture.image:  # the cars drive on while so much goes down the pipe
            self._learner.send_in_background(batch)
        else:
            self._learner.send(batch)
        self._tally.steps += int(batch.driving.sum())
        self._tally.episodes += len(endings)
        self._tally.iterations += 1
        self._learning = copy(self._tally), iteration
        self._recorder.add(recorded, self._tally.steps)
        self._exits.extend((ending.x, ending.y) for ending in endings if ending.is_shown_exit)

    def _take_update(self) -> None:
        if self._learning:
            (learned, (batch, endings, _)), self._learning = self._learning, None
            self._logbook.add(batch, endings)
            state, self._diagnostics = self._learner.receive()
            first_lap = self._tally.first_lap_seconds
            tally = replace(learned, seconds=self._seconds(), first_lap_seconds=first_lap)
            self._last = Checkpoint(state, tally)

    def _reload_reward(self) -> None:
        self._rollout.abandon_episodes()
        self._recorder.interrupt()
        self._load(lambda copies: None)

    def _load(self, on_copy: Callable[[int], None]) -> None:
        self._crew.load(self._run.model.sources, on_copy)
        if host := self._qualify.host:
            host.unload(self._run.model.sources)
            host.load()

    def _evaluate(self) -> Metrics:
        assert self._diagnostics
        tally = self._last.tally
        score, is_best = self._consider(self._last)
        if score.clean_share and tally.first_lap_seconds is None:
            tally.first_lap_seconds = self._tally.first_lap_seconds = self._seconds()
        row = self._logbook.close_line(tally, score, is_best, self._diagnostics)
        self._channel.send(row)
        self._unsaved_rows.append(row)
        self._convergence.add([row])
        if is_best:
            self._unsaved["best"] = self._last.for_driving()
        if tally.steps >= self._next_history:
            self._unsaved[f"history/{tally.steps}"] = self._last.for_driving()
            self._next_history = int(tally.steps * HISTORY_GROWTH)
        age = min(self._last.learner.schedule_steps, tally.steps)  # since the start, or an edit
        self._evaluated_at = tally.steps
        self._next_evaluation = tally.steps + self._qualify.steps_until_next(tally.steps, age)
        return row

    def _consider(self, checkpoint: Checkpoint) -> tuple[Score, bool]:
        score = self._qualify(self._policy_of(checkpoint))
        metric = self._run.record.settings.best_model_metric
        is_best = self._best is None or score.rank(metric) >= self._best.rank(metric)
        if is_best:
            self._best = score
            self._channel.send(NewBest(score, self._qualify.path))
        return score, is_best

    def _after_step(self, rewards: Floats) -> bool:
        """Whether time is up. With a slow reward, the iteration's end may be far off."""
        with self._finishing:
            self._broadcast.after_step(self.fleet, rewards, self._policy)
        self._logbook.add_components(self._crew.components.values())
        if (now := time.perf_counter()) >= self._next_news:
            self._next_news = now + NEWS_SECONDS
            self._tally.seconds = self._seconds()
            self._send_news()
        return self._tally.seconds >= (self._run.record.budget.seconds or math.inf)

    def _send_news(self) -> None:
        tally = replace(self._tally, steps=self._tally.steps + self._rollout.steps_in_hand)
        share = max(self._run.record.budget.shares(tally).values(), default=None)
        self._channel.send(Progress(tally.steps, tally.seconds, tally.episodes, share))
        if lines := self._output.take_lines():
            self._printed += lines
            self._channel.send(Printed(lines))
        if self._exits:
            self._channel.send(Exits(np.array(self._exits)))
            self._exits.clear()

    def _save(self) -> None:
        run = self._run
        run.append_metrics(self._unsaved_rows)
        if self._tensorboard:
            self._tensorboard.add(self._unsaved_rows)
        if self._has_learner or not run.lessons.exists():  # or it would never be taught
            self._unsaved["last"] = self._last
        for name, checkpoint in self._unsaved.items():
            write_atomically(run.checkpoint_path(name), checkpoint.content())
        self._unsaved_rows, self._unsaved = [], {}
        self._recorder.save()
        run.note(standing=self._convergence.standing)
        if self._printed:
            text = "".join(line + "\n" for line in self._printed)
            write_atomically(run.folder / "printed.log", text.encode())


def _starting_point(run: Run) -> Checkpoint:
    if run.checkpoint_path("last").exists():
        start = run.checkpoint("last")
    else:
        rng = np.random.default_rng(run.record.seed)
        weights = initial_weights(run.architecture, rng)
        start = Checkpoint(LearnerState(weights), Tally())
    logic = sorted((name, without_block(text)) for name, text in run.model.sources.items())
    digest = hashlib.sha256(repr(logic).encode()).hexdigest()
    if start.tally.reward_digest != digest:
        # A new reward has its own scale, and needs the full learning rate again.
        start.learner.reward_scale, start.learner.schedule_steps = 0.0, 0
        start.tally.reward_digest = digest
    return start
