"""The probe: what a reward will teach, judged before any training. It runs in a worker."""

from typing import NamedTuple

from agents.coach.verdict import Pose
from agents.garage.model import Model
from agents.processes.job import Job
from sim.race.cars import Car
from tracks.track import Track


class Question(NamedTuple):
    model: Model
    track: Track
    car: Car
    pose: Pose | None = None
    """For a heat map, if one is wanted."""
    wants_ranking: bool = True


class Answered:
    """The last message about a Question."""


def usual_pose(model: Model) -> Pose:
    """Straight along the road, at the middle one of the model's speeds."""
    speeds = sorted(set(model.space.table[:, 1].tolist()))
    return Pose(speeds[len(speeds) // 2])


def start_probe(model: Model) -> Job:
    """Send the job a Question. It sends any Preparing, a Ranking and a HeatMap or else an
    InputError, and then Answered. A reward that never returns ends the job."""
    return Job(model.sources, "agents.coach.probe_process:serve")
