"""Training beside Stable-Baselines3, and what it has achieved after a given time."""

import sys
from pathlib import Path

from common import Table, first_lap, hairpin, median, model_with, printed_number, ratio, total

from agents.processes.worker import KEEP_MEMORY

CAMERA_SECONDS = 60


def peer(model, seed, seconds, settings="matched"):
    """Its steps a second. It gets our allocator settings too."""
    script = Path(__file__).with_name("sb3_peer.py")
    return printed_number(sys.executable, script, settings, model, seed, seconds, **KEEP_MEMORY)


def beside(setup, model, seconds, peers):
    runs, rates = [], {name: [] for name in peers}
    for seed in setup.seeds:  # in turns, so that a noisy minute falls on both sides
        runs.append(hairpin("train", model, "--seed", seed, "--seconds", seconds))
        for name, settings in peers.items():
            rates[name].append(peer(model, seed, 6, settings))
    table, ours = Table("", "", "Hairpin's lead"), [run["steps_per_second"] for run in runs]
    table.add("Hairpin, evaluations and saves included", median(ours, "steps/s"))
    for name, theirs in rates.items():
        table.add(f"Stable-Baselines3, {name}", median(theirs, "steps/s"), ratio(ours, theirs))
    table.add("First clean lap in an evaluation", median(map(first_lap, runs), "s"))
    table.add(f"Three laps after {seconds} s of training", median(map(total, runs), "s"))
    return table


def training(setup):
    model = model_with("--track", setup.track("Albert"), "--car", "v4")
    peers = {"same network, batch and epochs": "matched", "its defaults": "defaults"}
    return beside(setup, model, 10, peers)


def camera(setup):
    track = setup.track("Albert")
    actions = hairpin("actions", track, "--preset", "playbook")["action_space"]
    model = model_with("--track", track, "--car", "v4", "--sensor", "camera", action_space=actions)
    return beside(setup, model, CAMERA_SECONDS, {"same image, layers, batch and epochs": "matched"})
