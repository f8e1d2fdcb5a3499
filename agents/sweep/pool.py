"""Run trials on this machine, each worker in a process of its own."""

import tempfile
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from queue import SimpleQueue

from agents.processes.job import Job
from agents.sweep.outcome import Outcome, Returned
from agents.sweep.spec import Trial
from sim.usercode.faults import RewardError
from tracks.errors import InputError

ATTEMPTS = 3


class Runner:
    """Its process is kept from one trial to the next, which spares each the import of torch."""

    def __init__(self) -> None:
        self._job: Job | None = None
        self._is_closed = False
        self._scratch = tempfile.TemporaryDirectory(prefix="hairpin-")

    def run(self, trial: Trial) -> Returned:
        """A trial whose process dies is run again, unless its reward is to blame."""
        for attempt in range(1, ATTEMPTS + 1):
            job = self._job = self._job or Job(
                {}, "agents.sweep.trial_process:serve", Path(self._scratch.name)
            )
            job.sources = trial.variant.model.sources
            job.send(trial)
            answer = next(iter(job), InputError("Its process ended with no result."))
            if isinstance(answer, Returned):
                answer.outcome.attempts = attempt
                return answer
            self._job = None  # whatever went wrong may have left its mark there
            job.close()
            if self._is_closed or not job.died or isinstance(answer, RewardError):
                break
        return Returned(Outcome(error=str(answer), attempts=attempt), {})

    def close(self) -> None:
        self._is_closed = True
        if self._job:
            self._job.close()
        self._scratch.cleanup()


def on_this_machine(
    trials: Sequence[Trial], workers: int
) -> Generator[tuple[Trial, Returned], None, None]:
    """As they finish."""
    runners = [Runner() for _ in range(min(workers, len(trials)))]
    idle: SimpleQueue[Runner] = SimpleQueue()
    for runner in runners:
        idle.put(runner)

    def run(trial: Trial) -> Returned:
        runner = idle.get()
        try:
            return runner.run(trial)
        finally:
            idle.put(runner)

    threads = ThreadPoolExecutor(len(runners))
    try:
        waiting = {threads.submit(run, trial): trial for trial in trials}
        for future in as_completed(waiting):
            yield waiting.pop(future), future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for runner in runners:
            runner.close()
