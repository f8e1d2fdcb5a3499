"""How a box and a bot look to the camera and the lidar."""

import numpy as np

from sim.race.cars import LENGTH, WIDTH
from sim.race.rules import Traffic
from tracks.track import Floats

# Blocks from the ground up: the length, width, bottom and top, and the grey
BOX = np.array([(0.3, 0.4, 0.0, 0.25, 205.0)])
BOT = np.array(
    [
        (0.26, WIDTH, 0.0, 0.05, 20.0),
        (LENGTH, WIDTH, 0.05, 0.11, 225.0),
        (0.15, 0.13, 0.11, 0.17, 45.0),
    ]
)


def blocks_of(traffic: Traffic) -> Floats:
    return BOT if traffic.are_car_sized else BOX
