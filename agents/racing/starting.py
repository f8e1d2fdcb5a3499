"""Start a race in its worker. The app, the window and the command line all come through here."""

from agents.processes.job import Job
from agents.racing.messages import RunOut
from agents.racing.plan import RacePlan


def start_steward(plan: RacePlan, keeps_records: bool = True) -> Job:
    """The job speaks `agents.racing.messages`. A race with no player runs to its end at once."""
    job = Job({}, "agents.racing.steward:serve", keeps_records, saves=plan.player is not None)
    job.send(plan)
    if plan.player is None:
        job.send(RunOut())
    return job
