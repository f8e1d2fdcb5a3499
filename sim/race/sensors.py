"""What a policy is shown. `rays`, `camera` and `lidar` take the readings."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Images = NDArray[np.uint8]
Readings = NDArray[np.float32]

RAY_ANGLES = np.radians([-90, -65, -45, -30, -19, -11, -5, 0, 5, 11, 19, 30, 45, 65, 90])
"""From right to left, and closest together straight ahead, where the road is longest."""
RAY_RANGE = 6.0
RAY_COUNT = len(RAY_ANGLES)
RAYS_SIZE = RAY_COUNT + 4
"""The rays, then the car's speed, its yaw rate, and the steering and speed last commanded."""
RAY_MIDPOINT = 1.2
"""A ray of this many metres reads 0. The scale is finest near the car, where it matters."""
RAY_GAIN = 2.0
NOTHING_IN_RANGE = RAY_GAIN * (RAY_RANGE - RAY_MIDPOINT) / (RAY_RANGE + RAY_MIDPOINT)
"""An object reads as how far short of this it falls, so that an empty road reads 0."""

READING_LIMIT = 10.0
"""No reading is further from 0."""

CAMERA_AHEAD, CAMERA_HEIGHT, CAMERA_PITCH = 0.145, 0.13, math.radians(15)
CAMERA_HALF_WIDTH = math.tan(math.radians(64.7) / 2)
"""How far to each side the camera sees, at a depth of 1."""
EYES = {
    "RAYS": (),
    "FRONT_FACING_CAMERA": (0.0,),
    "OBSERVATION": (0.0,),
    "LEFT_CAMERA": (0.03,),
    "STEREO_CAMERAS": (0.03, -0.03),
}
"""How far to the left of the car's middle each of a sensor's cameras sits."""
IMAGE_SIZES = {"compact": (52, 39), "exact": (160, 120)}

LIDARS = ("LIDAR", "SECTOR_LIDAR", "DISCRETIZED_SECTOR_LIDAR")
LIDAR_ANGLES = np.radians(np.linspace(30, 330, 64))
LIDAR_SECTORS = 8


class Sensors(NamedTuple):
    main: str = "RAYS"
    """A key of EYES."""
    image: str = "compact"
    lidar: str | None = None
    num_sectors: int = LIDAR_SECTORS
    num_values_per_sector: int = 8
    clipping_dist: float = 2.0
    sees_objects: bool = False
    """Whether RAYS has a second reading along each ray, for boxes and bots."""

    @property
    def eyes(self) -> tuple[float, ...]:
        return EYES[self.main]

    @property
    def image_shape(self) -> tuple[int, int, int]:
        """Rows, columns and cameras."""
        width, height = IMAGE_SIZES[self.image] if self.eyes else (0, 0)
        return height, width, len(self.eyes)

    @property
    def lidar_size(self) -> int:
        sizes = len(LIDAR_ANGLES), LIDAR_SECTORS, self.num_sectors * self.num_values_per_sector
        return sizes[LIDARS.index(self.lidar)] if self.lidar else 0

    @property
    def rays_size(self) -> int:
        return 0 if self.eyes else RAYS_SIZE + RAY_COUNT * self.sees_objects

    @property
    def readings_size(self) -> int:
        return self.rays_size + self.lidar_size

    @property
    def bytes_a_step(self) -> int:
        return math.prod(self.image_shape) + 4 * self.readings_size

    def __str__(self) -> str:
        return " and ".join(filter(None, (self.main, self.lidar)))


class Observations(NamedTuple):
    """Both are indexed alike, by car or by [time, car]. Either may hold nothing for each."""

    images: Images
    readings: Readings
    """The rays' and then the lidar's."""

    def at(self, index: Any) -> "Observations":
        return Observations(self.images[index], self.readings[index])

    def copy(self) -> "Observations":
        return Observations(self.images.copy(), self.readings.copy())


def blank_observations(sensors: Sensors, *shape: int) -> Observations:
    return Observations(
        np.zeros((*shape, *sensors.image_shape), np.uint8),
        np.zeros((*shape, sensors.readings_size), np.float32),
    )


def ray_metres(readings: Readings, sees_objects: bool = False) -> Readings:
    """Turn the rays' readings back into distances, to the nearer of edge and object."""
    scaled = readings[..., :RAY_COUNT]
    if sees_objects:
        scaled = np.minimum(scaled, NOTHING_IN_RANGE - readings[..., RAYS_SIZE:][..., :RAY_COUNT])
    return np.asarray(RAY_MIDPOINT * (RAY_GAIN + scaled) / (RAY_GAIN - scaled))
