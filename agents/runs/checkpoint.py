"""A checkpoint: one safetensors file with a learner's state and the run's counters."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import safetensors
import safetensors.numpy

from agents.deep.experience import LearnerState
from tracks.errors import InputError

ADAM = "adam."


@dataclass
class Tally:
    steps: int = 0
    seconds: float = 0.0
    episodes: int = 0
    iterations: int = 0
    first_lap_seconds: float | None = None
    reward_digest: str = ""
    """Tells, on resuming, whether the reward has been edited."""


@dataclass
class Checkpoint:
    learner: LearnerState
    tally: Tally

    def for_driving(self) -> "Checkpoint":
        """Without the optimiser, which is two thirds of the size and serves only to carry on."""
        return replace(self, learner=replace(self.learner, adam={}))

    def content(self) -> bytes:
        learner = self.learner
        tensors = learner.weights | {ADAM + name: array for name, array in learner.adam.items()}
        facts = {
            "tally": asdict(self.tally),
            "reward_scale": learner.reward_scale,
            "schedule_steps": learner.schedule_steps,
        }
        return safetensors.numpy.save(tensors, {"hairpin": json.dumps(facts)})


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            names = sorted(file.keys())
            tensors = {name: file.get_tensor(name).copy() for name in names}
            facts = json.loads(file.metadata()["hairpin"])
        adam = {
            name.removeprefix(ADAM): tensors.pop(name) for name in names if name.startswith(ADAM)
        }
        learner = LearnerState(tensors, adam, facts["reward_scale"], facts["schedule_steps"])
        return Checkpoint(learner, Tally(**facts["tally"]))
    except FileNotFoundError:
        raise InputError(
            f"{path} does not exist: the run has not trained yet. "
            "Train it with `hairpin train --resume RUN`."
        ) from None
    except (safetensors.SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Copy another of the run's checkpoints over it."
        ) from None
