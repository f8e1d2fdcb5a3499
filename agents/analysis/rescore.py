"""Pay a log's episodes again with another reward. The reward runs in a worker."""

from typing import NamedTuple

import numpy as np

from agents.analysis.log import Log
from agents.garage.embedded_line import fitted
from agents.garage.model import Model
from agents.processes.job import Job
from tracks.errors import InputError
from tracks.track import Floats


class Rescored(NamedTuple):
    rewards: Floats
    components: dict[str, Floats]


def start_rescoring(log: Log, model: Model) -> Job:
    """The job sends Preparing, then Rescored or an InputError."""
    from agents.analysis.recall import table_of  # numba is slow to import

    if log.is_guess:
        raise InputError(f"Re-scoring needs the track. {log.notes[-1]}")
    if log.has_objects and any("objects_" in text for text in model.sources.values()):
        raise InputError("This reward reads where the objects were, which no log records.")
    ways = log.episodes["is_reversed"]
    directions = {
        "reverse_direction": bool(ways.all()),
        "alternate_driving_direction": ways.nunique() > 1,
    }
    sources = fitted(
        model, [log.track], log.car[1], model.settings.model_copy(update=directions)
    ).sources
    firsts = np.r_[0, log.episodes["steps"].cumsum()]
    function = "agents.analysis.rescore_process:serve"
    return Job(sources, function, sources, log.track, table_of(log.steps), firsts)
