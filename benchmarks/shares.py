"""Where a training step's time goes, and the least that this machine could take."""

import gc
import json
import os
import subprocess
import sys
import time
import timeit
from collections import Counter

from common import Table, median, model_with

from agents.processes.worker import KEEP_MEMORY, ONE_THREAD

SECONDS = 5
PARTS = "Simulator and sensors", "Reward and `params`", "Inference", "Update", "Evaluation"
PASSES_IN_AN_UPDATE = 3
"""Forwards, then backwards for the inputs and for the weights."""


def timed_training(folder):
    """Microseconds a step for each part, with trainer and learner on one core."""
    from agents.deep.learner import LocalLearner
    from agents.deep.policy import Policy
    from agents.garage.loading import load_model
    from agents.processes.guard import GARBAGE_THRESHOLD
    from agents.runs.new_run import create_run
    from agents.runs.run import Budget
    from agents.training.one_core import lone_trainer
    from agents.training.qualifying import Qualifying
    from agents.training.reward_crew import RewardCrew
    from sim.race.fleet import Fleet

    spent, running = Counter(), []

    def clock(part, owner, name):
        function = getattr(owner, name)

        def timed(*arguments):
            running.append(time.perf_counter())
            result = function(*arguments)
            seconds = time.perf_counter() - running.pop()
            spent[part] += 0 if running else seconds
            return result

        setattr(owner, name, timed)

    clock(PARTS[0], Fleet, "restart")
    methods = (Fleet, "step"), (RewardCrew, "rewards"), (Policy, "sample"), (LocalLearner, "send")
    for part, method in zip(PARTS, (*methods, (Qualifying, "__call__")), strict=True):
        clock(part, *method)
    LocalLearner.send_in_background = LocalLearner.send

    model = load_model(folder)
    run = create_run(model, [model.home_track()])
    run.note(budget=Budget(seconds=SECONDS))
    trainer = lone_trainer(run)
    trainer.load_rewards(cores=1)
    trainer.connect_learner()
    gc.set_threshold(GARBAGE_THRESHOLD)
    spent.clear()
    reason = trainer.train()
    parts = dict(spent)
    summary = trainer.finish(reason)
    parts["The rest"] = summary.seconds - sum(parts.values())
    micros = {part: 1e6 * seconds / summary.steps for part, seconds in parts.items()}
    return micros | {"floor": 1e6 * arithmetic_seconds(run)}


def arithmetic_seconds(run):
    """For a step's multiplications alone, at the rate of the processor's best matrix product."""
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from agents.deep.architecture import HINTS
    from agents.deep.network import Network
    from sim.race.sensors import blank_observations

    weights, architecture = run.checkpoint("last").learner.weights, run.architecture
    actor, critic = (Network(name, weights, architecture, "cpu") for name in ("actor", "critic"))
    inputs = actor.inputs(blank_observations(architecture.sensors, 1))
    with FlopCounterMode(display=False) as counter:
        seen = actor.embed(inputs)
        actor.conclude(seen)
        critic.conclude(seen, torch.zeros(HINTS, 1))
    passes = 1 + PASSES_IN_AN_UPDATE * run.record.settings.num_epochs
    square = torch.ones(1024, 1024, dtype=seen.dtype)
    rate = 2 * 1024**3 / min(timeit.repeat(lambda: square @ square, number=1, repeat=20))
    return counter.get_total_flops() * passes / rate


def shares(setup):
    found = []
    for sensor in ("rays", "camera"):
        model = model_with("--track", setup.track("Albert"), "--car", "v4", "--sensor", sensor)
        command, variables = (
            [sys.executable, __file__, model],
            os.environ | ONE_THREAD | KEEP_MEMORY,
        )
        runs = [json.loads(subprocess.check_output(command, env=variables)) for _ in setup.seeds]
        runs.sort(key=lambda run: sum(run.values()))
        found.append(runs[len(runs) // 2])
    floors = [micros.pop("floor") for micros in found]
    wholes = [sum(micros.values()) for micros in found]

    table = Table("A step, on one core", "Rays", "Camera")
    for part in (*PARTS, "The rest"):
        cells = zip((micros[part] for micros in found), wholes, strict=True)
        table.add(part, *(f"{own:.2f} µs, {own / whole:.0%}" for own, whole in cells))
    table.add("Limit of this code, with two cores evenly used", *(per_second(w) for w in wholes))
    table.add("The networks' arithmetic at the core's peak", *(f"{f:.2f} µs" for f in floors))
    least = (f + m[PARTS[0]] + m[PARTS[1]] for f, m in zip(floors, found, strict=True))
    table.add("Limit of the machine: that, simulator and reward alone", *map(per_second, least))
    return table


def per_second(micros):
    return median([2e6 / micros], "steps/s")


if __name__ == "__main__":
    from pathlib import Path

    print(json.dumps(timed_training(Path(sys.argv[1]))), file=sys.__stdout__)
