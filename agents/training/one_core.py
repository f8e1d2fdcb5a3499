"""A trainer with its learner in the same process, and no watcher. A seed gives the same run."""

from agents.deep.learner import LocalLearner
from agents.processes.worker import Channel
from agents.runs.run import Run
from agents.training.broadcast import Broadcast
from agents.training.messages import FLAT_OUT
from agents.training.trainer import Trainer


class _Unheard(Channel):
    def __init__(self) -> None:
        """It has no pipes."""

    def send(self, message: object) -> None:
        """Nobody is watching."""


def lone_trainer(run: Run) -> Trainer:
    return Trainer(run, _Unheard(), Broadcast(_Unheard(), FLAT_OUT, film=False), LocalLearner())
