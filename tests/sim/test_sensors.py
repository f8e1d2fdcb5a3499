import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.ndimage import binary_opening

from sim.race import markings
from sim.race.cars import CARS
from sim.race.fleet import Fleet
from sim.race.rules import Rules, Traffic
from sim.race.sensors import LIDAR_ANGLES, Sensors
from tracks.generator import generate
from tracks.library import load_track

EXACT = Sensors("FRONT_FACING_CAMERA", "exact")
FOCAL, PITCH = 80 / np.tan(np.radians(64.7 / 2)), np.radians(15)
BOX = Rules(traffic=Traffic(1, places=np.array([[0.25, 1]])))
"""On the straight, its near face is at x = 9.85, from y = 0.05 to 0.45."""


def pixel_of(ahead, left, height):
    """The column and row of a point, measured from the ground under the lens."""
    depth = ahead * np.cos(PITCH) + (0.13 - height) * np.sin(PITCH)
    down = (0.13 - height) * np.cos(PITCH) - ahead * np.sin(PITCH)
    return 80 - FOCAL * left / depth, 60 + FOCAL * down / depth


def traced(track, x, y, yaw):
    """The road's grey under the middle of each pixel of the lower image, by ray and by shapely."""
    rows, columns = np.mgrid[40:120, 0:160] + 0.5
    right, down = (columns - 80) / FOCAL, (rows - 60) / FOCAL
    reach = 0.13 / (np.sin(PITCH) + down * np.cos(PITCH))
    local = 0.145 + reach * (np.cos(PITCH) - down * np.sin(PITCH)) - 1j * reach * right
    spots = x + 1j * y + local * np.exp(1j * yaw)
    road = shapely.Polygon(track.left).symmetric_difference(shapely.Polygon(track.right))
    inside = [shapely.contains_xy(road.buffer(-w), spots.real, spots.imag) for w in (0.06, 0)]
    return np.select(inside, [markings.ASPHALT, markings.EDGE_LINE], markings.GRASS)


def share_unlike_the_tracing(put, track, share, across, turn):
    fleet = Fleet([track], CARS["v5"], Rules(start_offset=share), 1, sensors=EXACT)
    x, y, yaw = fleet.cars[["centre_x", "centre_y", "yaw"]][0].tolist()
    pose = x - across * np.sin(yaw), y + across * np.cos(yaw), yaw + turn
    put(fleet, *pose)
    image, truth = fleet.observations.images[0, 40:, :, 0], traced(track, *pose)
    is_dash = (truth == markings.ASPHALT) & (image <= markings.DASH)
    return ((np.abs(image - truth) > 20) & ~is_dash).mean()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 5), st.floats(0, 0.99), st.floats(-0.6, 0.6), st.floats(-1.5, 1.5))
def test_the_image_agrees_with_ray_tracing_but_at_edges(put, seed, share, across, turn):
    assert share_unlike_the_tracing(put, generate(seed), share, across, turn) < 0.04


@pytest.mark.parametrize("name", ["AWS_track", "Tokyo_Training_track", "hamption_pro", "Albert"])
def test_it_agrees_on_skewed_and_sparse_real_tracks(real_data, put, name):
    track = load_track(real_data / "tracks" / f"{name}.npy")
    for share in np.linspace(0, 0.99, 8):
        assert share_unlike_the_tracing(put, track, share, 0.2, 0.2) < 0.04


def test_the_horizon_dashes_and_a_box_lie_where_the_mounting_puts_them(straight, put):
    fleet = Fleet([straight], CARS["v5"], BOX, 1, sensors=EXACT)
    put(fleet, 8.85 - 0.145, 0, 0)
    image = fleet.observations.images[0, ..., 0]
    horizon = int(pixel_of(1e9, 0, 0)[1])
    assert image[horizon - 1, -1] == markings.SKY and image[horizon + 2, -1] == markings.GRASS
    assert {markings.DASH, markings.ASPHALT} <= set(image[:, 80])
    rows, columns = binary_opening(image == 205).nonzero()
    (left, top), (_, foot) = pixel_of(1, 0.45, 0.25), pixel_of(1, 0.05, 0)
    assert (columns.min(), rows.min(), rows.max() + 1) == pytest.approx((left, top, foot), abs=1.1)


def test_each_pixel_is_the_mean_of_what_it_covers(straight, put):
    images = []
    for image in ("exact", "compact"):
        fleet = Fleet([straight], CARS["v5"], BOX, 1, sensors=EXACT._replace(image=image))
        put(fleet, 8.5, -0.2, 0.2)
        images.append(fleet.observations.images[0, ..., 0])
    exact = images[0].reshape(3, 40, 4, 40).mean(axis=(1, 3))
    assert images[1].reshape(3, 13, 4, 13).mean(axis=(1, 3)) == pytest.approx(exact, abs=0.7)


def test_stereo_is_two_cameras_six_centimetres_apart(straight, put):
    def images(main, y):
        fleet = Fleet([straight], CARS["v5"], BOX, 1, sensors=Sensors(main))
        put(fleet, 9, y, 0)
        return fleet.observations.images[0].astype(int)

    pair = np.dstack([images("FRONT_FACING_CAMERA", y) for y in (0.03, -0.03)])
    assert np.abs(images("STEREO_CAMERAS", 0) - pair).max() <= 1
    assert np.abs(pair[..., 0] - pair[..., 1]).max() > 50


def test_varied_light_differs_by_episode(straight):
    fleet = Fleet(
        [straight], CARS["v5"], Rules(varied_light=True), 50, sensors=Sensors("OBSERVATION")
    )
    skies = fleet.observations.images[:, 0, 0, 0] / markings.SKY
    assert 0.49 < skies.min() < 0.6 and 1.2 < skies.max() < 1.31


def lidar_beside_the_box(straight, put, **options):
    fleet = Fleet([straight], CARS["v5"], BOX, 1, sensors=Sensors("LEFT_CAMERA", **options))
    fleet.cars["next_scan"] = 0
    put(fleet, 10, -0.35, 0)
    return fleet


def test_the_lidar_agrees_with_shapely_and_scans_ten_times_a_second(straight, put):
    fleet = lidar_beside_the_box(straight, put, lidar="LIDAR")
    car, box = np.array([10, -0.35]), shapely.box(9.85, 0.05, 10.15, 0.45)
    tips = car + np.column_stack([np.cos(LIDAR_ANGLES), np.sin(LIDAR_ANGLES)])
    hits = [shapely.LineString([car, tip]).intersection(box) for tip in tips]
    truth = np.nan_to_num(shapely.distance(hits, shapely.Point(car)), nan=1)
    assert fleet.observations.readings[0] == pytest.approx(truth, abs=0.04)
    assert (truth < 1).sum() > 5
    scans = set()
    for _ in range(30):
        fleet.step(np.zeros((1, 2)))
        scans.add(fleet.scans.tobytes())
    assert len(scans) == pytest.approx(20, abs=2)


def test_the_sector_lidars(straight, put):
    alarms = lidar_beside_the_box(straight, put, lidar="SECTOR_LIDAR").observations.readings[0]
    assert alarms.tolist() == [0, 1, 1, 0, 0, 0, 0, 0]
    options = {"num_sectors": 2, "num_values_per_sector": 4, "clipping_dist": 1.0}
    fleet = lidar_beside_the_box(straight, put, lidar="DISCRETIZED_SECTOR_LIDAR", **options)
    assert fleet.observations.readings[0].tolist() == [0, 1, 0, 0, 0, 0, 0, 0]
