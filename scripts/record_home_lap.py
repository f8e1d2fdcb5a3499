"""Record the generalist's flying lap, which Home replays."""

from pathlib import Path

import numpy as np

from agents.deep.policy import Policy
from agents.runs.run import SHIPPED, open_run
from sim.race.fleet import Fleet
from sim.race.rules import Rules
from tracks.library import DEFAULT_TRACK, load_track

run, track = open_run(SHIPPED / "generalist"), load_track(DEFAULT_TRACK)
policy = Policy(run.checkpoint("best").learner.weights, run.architecture)

fleet = Fleet([track], run.record.handling, Rules(laps=2, jitter=0.0), size=1)
car, poses = fleet.cars[0], []
while not car["done"]:
    if car["laps"] == 1:
        poses.append((car["centre_x"], car["centre_y"], car["yaw"]))
    fleet.step(run.model.space.commands(policy.best(fleet.observations)))
assert car["laps"] == 2, "the car left the road"

# Spread the gap between the lap's two ends over its length, so that it loops without a jump.
lap = np.array([*poses, (car["centre_x"], car["centre_y"], car["yaw"])])
lap[:, 2] = np.unwrap(lap[:, 2])
gap = lap[-1] - lap[0]
gap[2] = (gap[2] + np.pi) % (2 * np.pi) - np.pi
lap -= np.linspace(0, 1, len(lap))[:, None] * gap
target = Path(__file__).parents[1] / "tui" / "data" / "home_lap.csv"
np.savetxt(target, lap, fmt="%.3f", delimiter=",", header="x,y,yaw")
