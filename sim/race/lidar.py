"""DeepRacer's three lidars. They see boxes and bots; the road's edges are only paint."""

import math

import numpy as np

from sim.dice import uniform
from sim.jit import Records, kernel
from sim.race.sensors import LIDAR_ANGLES, LIDAR_SECTORS, Readings, Sensors

NEAREST, FARTHEST = 0.15, 12.0
SCAN_SECONDS = 0.1
NOISE = 0.01
LIDAR_CLIP, SECTOR_ALARM = 1.0, 0.5
BEAM_X, BEAM_Y = np.cos(LIDAR_ANGLES), np.sin(LIDAR_ANGLES)


@kernel
def scan(cars: Records, objects: Records, length: float, width: float, scans: Readings) -> None:
    """Renew the scans that are due: the metres along each beam from the car's centre."""
    for index in range(len(cars)):
        car, metres = cars[index], scans[index]
        if car.steps == 0:
            car.next_scan = car.sim_time
        if not car.is_unseen or car.sim_time < car.next_scan:
            continue
        car.next_scan += SCAN_SECONDS
        for beam in range(len(metres)):
            metres[beam] = FARTHEST
        for number in range(objects.shape[1]):
            thing = objects[index, number]
            # In the object's own frame, where its sides are square to the axes
            cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
            east, north = car.centre_x - thing.x, car.centre_y - thing.y
            x, y = east * cos + north * sin, north * cos - east * sin
            cos, sin = math.cos(car.yaw - thing.yaw), math.sin(car.yaw - thing.yaw)
            for beam in range(len(metres)):
                per_x = 1 / (BEAM_X[beam] * cos - BEAM_Y[beam] * sin)
                per_y = 1 / (BEAM_X[beam] * sin + BEAM_Y[beam] * cos)
                within_x, within_y = abs(per_x) * length / 2, abs(per_y) * width / 2
                enters = max(-x * per_x - within_x, -y * per_y - within_y, 0.0)
                leaves = min(-x * per_x + within_x, -y * per_y + within_y)
                metres[beam] = min(metres[beam], enters if enters < leaves else FARTHEST)
        for beam in range(len(metres)):
            if metres[beam] < FARTHEST:
                size = NOISE * math.sqrt(-2 * math.log(1 - uniform(car)))
                metres[beam] = max(metres[beam] + size * math.cos(math.tau * uniform(car)), NEAREST)


def lidar_readings(scans: Readings, sensors: Sensors) -> Readings:
    if sensors.lidar == "LIDAR":
        return np.minimum(scans, LIDAR_CLIP)
    sectors = LIDAR_SECTORS if sensors.lidar == "SECTOR_LIDAR" else sensors.num_sectors
    nearest = scans.reshape(len(scans), sectors, -1).min(axis=2)
    if sensors.lidar == "SECTOR_LIDAR":
        return np.asarray(nearest < SECTOR_ALARM, np.float32)
    # One-hot by distance in each sector, and all zeros where nothing is within range
    bands = nearest * (sensors.num_values_per_sector / sensors.clipping_dist)
    hot = bands.astype(np.int32)[..., None] == np.arange(sensors.num_values_per_sector)
    return np.asarray(hot, np.float32).reshape(len(scans), -1)
