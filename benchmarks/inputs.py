"""Inputs of the kinds that users bring, and that Hairpin was not tuned to."""

import os
from pathlib import Path

import numpy as np

from tracks.formats import npy_bytes
from tracks.track import from_centre_line

REBUILDS_A_TABLE = """import math


def reward_function(params):
    racing_line = [
{rows}
    ]
    x, y, nearest, least = params["x"], params["y"], 0, math.inf
    for index in range(len(racing_line)):
        distance = math.hypot(racing_line[index][0] - x, racing_line[index][1] - y)
        if distance < least:
            nearest, least = index, distance
    return max(1 - least, 0.001) * (1 - abs(racing_line[nearest][2] - params["speed"]) / 4)
"""
NUMPY_AND_SHAPELY = """import numpy as np
from shapely.geometry import LineString, Point


def reward_function(params):
    centre, nose = LineString(params["waypoints"]), Point(params["x"], params["y"])
    aim = centre.interpolate((centre.project(nose) + 1) % centre.length)
    error = np.arctan2(aim.y - nose.y, aim.x - nose.x) - np.radians(params["heading"])
    return float(np.clip(np.cos(error), 0.001, 1) * params["speed"])
"""
PRINTS = """def reward_function(params):
    reward = params["speed"] * params["all_wheels_on_track"] + 0.001
    print(f"step {params['steps']}: x {params['x']:.2f}, y {params['y']:.2f}, reward {reward}")
    return reward
"""
PASSES_PARAMS_ON = """class Car:
    def __init__(self, params):
        self.speed, self.is_on_the_road = params["speed"], params.get("all_wheels_on_track")


def reward_function(params):
    car = Car(params)
    return car.speed * car.is_on_the_road + 0.001
"""


def wavy_circuit(length, waypoints, lobes, width=1.0):
    """The file of a ring with so many bulges."""
    angles = np.linspace(0, 2 * np.pi, waypoints)
    ring = np.exp(1j * angles) * (1 + 0.8 / max(lobes, 1) * np.sin(lobes * angles))
    ring[-1] = ring[0]
    ring *= length / np.abs(np.diff(ring)).sum()
    track = from_centre_line("", np.column_stack([ring.real, ring.imag]), width / 2, width / 2)
    file = Path(os.environ["HAIRPIN_HOME"]) / f"{length}m-{waypoints}.npy"
    file.write_bytes(npy_bytes(track))
    return file


def tracks():
    return {
        "A 5 m track": wavy_circuit(5, 34, lobes=0, width=0.8),
        "A 900 m track": wavy_circuit(900, 3000, lobes=45),
        "5,000 waypoints in 50 m": wavy_circuit(50, 5000, lobes=4),
    }


def action_spaces():
    def grid(angles, speeds):
        return [{"steering_angle": a, "speed": speed} for a in angles for speed in speeds]

    return {
        "2 actions": grid((-20, 20), (1.5,)),
        "100 actions": grid(np.linspace(-30, 30, 10).tolist(), np.linspace(1, 4, 10).tolist()),
    }


def rewards(track):
    points = track.sample(track.centre, np.linspace(0, track.length, 300))
    rows = "\n".join(f"        [{x:.5f}, {y:.5f}, {2 + x % 1:.3f}, 0.04]," for x, y in points)
    return {
        "A reward that rebuilds a 300-row table": REBUILDS_A_TABLE.format(rows=rows),
        "A reward with numpy and shapely": NUMPY_AND_SHAPELY,
        "A reward that prints": PRINTS,
        "A reward that passes `params` on": PASSES_PARAMS_ON,
    }
