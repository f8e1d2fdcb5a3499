"""The camera: a grey perspective image of the road, boxes and bots, from the real mounting.

Each pixel is the mean of all that it covers, as in DeepRacer's shrunken frames, so a corner three
metres off still shows in a small image. A polygon's edges note how the grey changes from each
pixel to the next on its right; summing along the rows then fills every polygon at once.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sim.jit import Record, Records, inlined, kernel
from sim.race.markings import GRASS, ROAD_SIGHT, SKY, markings_of
from sim.race.sensors import (
    CAMERA_AHEAD,
    CAMERA_HALF_WIDTH,
    CAMERA_HEIGHT,
    CAMERA_PITCH,
    IMAGE_SIZES,
    Images,
    Sensors,
)
from tracks.track import Floats, Track

Eye = tuple[float, float, float, float]
"""The camera's x and y, and the cosine and sine of its yaw."""

NEAR = 0.01
COMPACT_COLUMNS, COMPACT_SIGHT = IMAGE_SIZES["compact"][0], 0.55
"""In a compact image, the road is within a pixel of the horizon at this share of the distance."""
PITCH_COS, PITCH_SIN = math.cos(CAMERA_PITCH), math.sin(CAMERA_PITCH)
GROUND_HALF_WIDTH = CAMERA_HALF_WIDTH * 1.02
# A block's faces. Each has its corners anticlockwise from outside, as (along, across, is_top).
FACES = np.array(
    [
        [(-1, 1, 0), (-1, -1, 0), (-1, -1, 1), (-1, 1, 1)],
        [(1, -1, 0), (1, 1, 0), (1, 1, 1), (1, -1, 1)],
        [(1, 1, 0), (-1, 1, 0), (-1, 1, 1), (1, 1, 1)],
        [(-1, -1, 0), (1, -1, 0), (1, -1, 1), (-1, -1, 1)],
        [(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)],
    ]
)
FACE_LIGHT = np.array([1.0, 1.0, 0.75, 0.75, 1.1])


class Camera:
    def __init__(self, sensors: Sensors, tracks: Sequence[Track], blocks: Floats) -> None:
        self._eyes, self._markings, self._blocks = (
            np.array(sensors.eyes),
            markings_of(tracks),
            blocks,
        )
        self._sheets = np.zeros((3, *sensors.image_shape[:2]))
        self._points = np.zeros((3 * self._markings.polygons["count"].max(initial=4), 3))
        """A polygon's corners, and after them its clipped and projected ones."""

    def shoot(self, cars: Records, objects: Records, images: Images) -> None:
        """Renew the images of the cars that have moved."""
        _shoot(
            cars, objects, self._blocks, self._eyes, *self._markings, self._sheets,
            self._sheets[0].ravel(), self._points, images.reshape(len(images), -1),
        )  # fmt: skip


@kernel
def _shoot(
    cars: Records,
    objects: Records,
    blocks: Floats,
    eyes: Floats,
    starts: NDArray[np.intp],
    polygons: Records,
    corners: Floats,
    sheets: Floats,
    greys: Floats,
    points: Floats,
    pixels: Images,
) -> None:
    for index in range(len(cars)):
        car = cars[index]
        if not car.is_unseen:
            continue
        cos, sin = math.cos(car.yaw), math.sin(car.yaw)
        for channel in range(len(eyes)):
            x = car.centre_x + CAMERA_AHEAD * cos - eyes[channel] * sin
            y = car.centre_y + CAMERA_AHEAD * sin + eyes[channel] * cos
            eye = x, y, cos, sin
            own = polygons[starts[car.track] : starts[car.track + 1]]
            _draw_ground(eye, own, corners, sheets, points)
            _draw_objects(eye, objects[index], blocks, sheets, points)
            _develop(greys, car.light, pixels[index], channel, len(eyes))


@kernel
def _develop(greys: Floats, light: float, pixels: Images, channel: int, channels: int) -> None:
    if channels == 1:  # apart, so that it is compiled to vector instructions
        for pixel in range(len(greys)):
            pixels[pixel] = min(int(greys[pixel] * light + 0.5), 255)
    else:
        for pixel in range(len(greys)):
            pixels[pixel * channels + channel] = min(int(greys[pixel] * light + 0.5), 255)


@kernel
def _draw_ground(
    eye: Eye, polygons: Records, corners: Floats, sheets: Floats, points: Floats
) -> None:
    picture, changes = sheets[0], sheets[1]
    rows, columns = picture.shape
    keenness = 1.0 if columns > COMPACT_COLUMNS else COMPACT_SIGHT
    for index in range(len(polygons)):
        polygon = polygons[index]
        if _is_in_view(eye, polygon.x, polygon.y, polygon.radius, polygon.sight * keenness):
            for corner in range(polygon.count - 1):  # the last repeats the first
                x, y = corners[polygon.first + corner, 0], corners[polygon.first + corner, 1]
                _to_camera(eye, x, y, 0.0, points[corner])
            _add_polygon(points, polygon.count - 1, polygon.grey, changes)
    horizon = rows / 2 - columns / 2 / CAMERA_HALF_WIDTH * PITCH_SIN / PITCH_COS
    for row in range(rows):
        grey = GRASS + (SKY - GRASS) * min(max(horizon - row, 0.0), 1.0)
        for column in range(columns):
            grey += changes[row, column]
            picture[row, column], changes[row, column] = grey, 0.0


@kernel
def _draw_objects(
    eye: Eye, things: Records, blocks: Floats, sheets: Floats, points: Floats
) -> None:
    """From the farthest to the nearest."""
    drawn = math.inf
    for _ in range(len(things)):
        chosen, farthest = -1, -1.0
        for number in range(len(things)):
            thing = things[number]
            distance = (thing.x - eye[0]) ** 2 + (thing.y - eye[1]) ** 2
            if farthest < distance < drawn and _is_in_view(eye, thing.x, thing.y, 0.3, ROAD_SIGHT):
                chosen, farthest = number, distance
        if chosen < 0:
            return
        drawn = farthest
        for block in range(len(blocks)):
            _draw_block(eye, things[chosen], blocks[block], sheets, points)


@kernel
def _draw_block(eye: Eye, thing: Record, block: Floats, sheets: Floats, points: Floats) -> None:
    picture, greys, covers = sheets[0], sheets[1], sheets[2]
    cos, sin = math.cos(thing.yaw), math.sin(thing.yaw)
    top, bottom = len(picture), 0
    for face in range(len(FACES)):
        for corner in range(4):
            along = FACES[face, corner, 0] * block[0] / 2
            across = FACES[face, corner, 1] * block[1] / 2
            x, y = thing.x + along * cos - across * sin, thing.y + along * sin + across * cos
            _to_camera(eye, x, y, block[2 + FACES[face, corner, 2]], points[corner])
        a, b, c = points[0], points[1], points[2]
        facing = (
            a[0] * (b[1] * c[2] - b[2] * c[1])
            + a[1] * (b[2] * c[0] - b[0] * c[2])
            + a[2] * (b[0] * c[1] - b[1] * c[0])
        )
        if facing < 0:
            _add_polygon(points, 4, block[4] * FACE_LIGHT[face], greys)
            first, last = _add_polygon(points, 4, 1.0, covers)
            top, bottom = min(top, first), max(bottom, last)
    for row in range(top, bottom):
        grey = cover = 0.0
        for column in range(picture.shape[1]):
            grey, cover = grey + greys[row, column], cover + covers[row, column]
            picture[row, column] = picture[row, column] * (1 - cover) + grey
            greys[row, column] = covers[row, column] = 0.0


@inlined
def _is_in_view(eye: Eye, x: float, y: float, radius: float, sight: float) -> bool:
    east, north = x - eye[0], y - eye[1]
    ahead, left = east * eye[2] + north * eye[3], north * eye[2] - east * eye[3]
    within = abs(left) - radius < (ahead + radius + CAMERA_HEIGHT) * GROUND_HALF_WIDTH
    return -radius < ahead < sight and within


@inlined
def _to_camera(eye: Eye, x: float, y: float, height: float, point: Floats) -> None:
    """Write a place as metres to the right of the camera's axis, below it, and along it."""
    east, north, drop = x - eye[0], y - eye[1], CAMERA_HEIGHT - height
    ahead = east * eye[2] + north * eye[3]
    point[0] = east * eye[3] - north * eye[2]
    point[1] = drop * PITCH_COS - ahead * PITCH_SIN
    point[2] = drop * PITCH_SIN + ahead * PITCH_COS


@kernel
def _add_polygon(points: Floats, count: int, grey: float, changes: Floats) -> tuple[int, int]:
    """Clip it to what lies ahead of the lens, and add its edges. Returns the rows that it spans."""
    rows, columns = changes.shape
    focal = columns / 2 / CAMERA_HALF_WIDTH
    kept, spots = 0, points[count:]
    for corner in range(count):
        before, here = points[corner - 1 if corner else count - 1], points[corner]
        if (before[2] < NEAR) != (here[2] < NEAR):
            share = (NEAR - before[2]) / (here[2] - before[2])
            spots[kept, 0] = (before[0] + share * (here[0] - before[0])) * (focal / NEAR)
            spots[kept, 1] = (before[1] + share * (here[1] - before[1])) * (focal / NEAR)
            kept += 1
        if here[2] >= NEAR:
            scale = focal / here[2]
            spots[kept, 0], spots[kept, 1] = here[0] * scale, here[1] * scale
            kept += 1
    top, bottom = float(rows), 0.0
    for corner in range(kept):
        before, here = spots[corner - 1 if corner else kept - 1], spots[corner]
        x, y = here[0] + columns / 2, here[1] + rows / 2
        _add_edge(before[0] + columns / 2, before[1] + rows / 2, x, y, grey, changes)
        top, bottom = min(top, y), max(bottom, y)
    return int(max(top, 0.0)), int(min(bottom + 1, rows))


@inlined
def _add_edge(x0: float, y0: float, x1: float, y1: float, grey: float, changes: Floats) -> None:
    """Running down the image, it adds `grey` to all on its right; running up, it takes it."""
    rows, columns = changes.shape
    if y0 > y1:
        x0, y0, x1, y1, grey = x1, y1, x0, y0, -grey
    if y1 <= 0 or y0 >= rows or y1 - y0 < 1e-9 or min(x0, x1) >= columns:
        return
    slope = (x1 - x0) / (y1 - y0)
    for row in range(np.uint32(max(y0, 0.0)), np.uint32(min(y1 + 1, rows))):  # unsigned is quicker
        top, bottom = max(y0, float(row)), min(y1, row + 1.0)
        x_top, x_bottom = x0 + slope * (top - y0), x0 + slope * (bottom - y0)
        low, change = min(x_top, x_bottom), grey * (bottom - top)
        high = max(x_top, x_bottom, low + 1e-4)
        if high <= 0:
            changes[row, 0] += change
        elif low < columns:
            weight, so_far = change / (high - low), 0.0
            for column in range(np.uint32(max(low, 0.0)), np.uint32(min(high + 2, columns))):
                covered = weight * (_swept(column + 1 - low) - _swept(column + 1 - high))
                changes[row, column] += covered - so_far
                so_far = covered


@inlined
def _swept(distance: float) -> float:
    """The integral of a pixel's share right of an upright line, as that moves to the left."""
    within = min(max(distance, 0.0), 1.0)
    return within * within / 2 + max(distance - 1, 0.0)
