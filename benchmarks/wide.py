"""Every way in to Hairpin, on inputs that it was not tuned to."""

import shutil
import subprocess
import sys

import inputs
from common import HAIRPIN, Table, hairpin, home, median, model_with, ratio, seconds_of
from gymnasium_envs import rate_of
from speed import peer
from terminal import MOVING_CAR, SYNCHRONISED_OUTPUT_WORKS, Terminal

from agents.runs.run import latest_run
from tracks.library import load_track

SECONDS, STORED_RUNS = 3, 500


def models():
    rewards = inputs.rewards(load_track("Lakeside"))
    return {
        "The starter on Lakeside": model_with(),
        **{name: model_with("--track", file) for name, file in inputs.tracks().items()},
        **{name: model_with(action_space=space) for name, space in inputs.action_spaces().items()},
        **{name: model_with(reward=text) for name, text in rewards.items()},
    }


def in_the_app(model):
    """Flat out: the steps and the frames in a second."""
    terminal = Terminal((160, 48), ["--model", model])
    terminal.seconds_until("▀".encode())
    terminal.seconds_until(MOVING_CAR, SYNCHRONISED_OUTPUT_WORKS + b"tf")
    frames = terminal.frames_per_second(SECONDS, terminal.draws_the_circuit)
    terminal.close()
    standing = latest_run().record.standing
    return standing.steps / standing.seconds, frames


def training_on(setup):
    columns = "`train`", "Stable-Baselines3", "Lead", "The app", "Its frames", "Gymnasium, 256 cars"
    table = Table("Each second", *columns)
    for name, model in models().items():
        rows = [
            (
                hairpin("train", model, "--seed", seed, "--seconds", SECONDS)["steps_per_second"],
                peer(model, seed, SECONDS / 2),
                *in_the_app(model),
                rate_of(sys.executable, "hairpin", "Hairpin/Circuit-v0", 256, model=str(model)),
            )
            for seed in setup.seeds
        ]
        ours, theirs, *others = zip(*rows, strict=True)
        table.add(name, median(ours), median(theirs), ratio(ours, theirs), *map(median, others))
    return table


def commands_on(setup):
    commands = "check", "probe", "eval", "analyze", "line", "actions"
    table = Table("Seconds, with start-up", *(f"`{command}`" for command in commands))
    for name, model in models().items():
        run = hairpin("train", model, "--seconds", SECONDS)["run"]
        is_new_track = len(table.lines) < 3 + len(inputs.tracks())
        subjects = model, model, run, run, *[f"{run}/tracks/0.npy"] * 2 * is_new_track
        pairs = zip(commands, subjects, strict=False)
        table.add(
            name, *(median(seconds_of(hairpin, *pair) for _ in setup.seeds) for pair in pairs)
        )
    return table


def opening_runs():
    terminal = Terminal((160, 48), [])
    terminal.seconds_until("▀".encode())
    seconds = terminal.seconds_until(b"finished", b"r"), terminal.seconds_until("◆".encode(), b"m")
    terminal.close()
    return seconds


def start_up(setup):
    table = Table("", "Seconds")
    for words in (["--help"], ["train", "--help"], ["tracks", "list"]):
        times = (seconds_of(subprocess.check_output, HAIRPIN + words) for _ in [*setup.seeds] * 3)
        table.add(f"`hairpin {' '.join(words)}`", median(times))
    first = latest_run().folder
    for number in range(STORED_RUNS - 1):
        shutil.copytree(first, home() / "runs" / f"copy-{number}")
    hairpin("runs", "rename", first, "mine")
    for words in (["runs"], ["eval", "mine"], ["train", "--steps", "1"]):
        times = (seconds_of(hairpin, *words) for _ in setup.seeds)
        table.add(f"Among {STORED_RUNS} runs: `hairpin {' '.join(words)}`", median(times))
    opening, marking = zip(*(opening_runs() for _ in setup.seeds), strict=True)
    table.add("Opening their list in the app", median(opening))
    table.add("Marking one there", median(marking))
    return table
