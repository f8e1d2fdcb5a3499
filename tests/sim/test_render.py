import numpy as np
import pytest

from sim.render import palette
from sim.render.chase import Chase, Cockpit
from sim.render.lens import Lens, draw_sight
from sim.render.logo import stamp_logo
from sim.render.overview import Overview
from sim.render.scene import Scene, Sprite, between
from tracks.library import load_track


def is_colour(pixels, colour):
    channels = np.stack([pixels >> 16, pixels >> 8 & 255, pixels & 255], axis=-1).astype(int)
    return np.abs(channels - colour).max(axis=-1) < 12


def test_the_overview_puts_road_and_car_where_they_are():
    track = load_track("Lakeside")
    view = Overview(track, (120, 80))
    pixels = view.draw(Scene([Sprite(*track.centre[40], 0, palette.HERO)]))
    x, y = view.project(track.centre).astype(int).T
    assert pixels.shape == (80, 120)
    assert is_colour(pixels[y, x], palette.ASPHALT[0]).mean() > 0.9
    assert is_colour(pixels[y[40], x[40]], palette.HERO)
    assert y[track.centre[:, 1].argmax()] == y.min()


def test_from_behind_a_left_turn_bends_left():
    oval = load_track("Oval")
    pixels = Chase(oval, (120, 80), minimap=False).draw(Scene([Sprite(6, 0, 0, palette.HERO)]))
    _, far_road = np.nonzero(is_colour(pixels[20:40], palette.ASPHALT[0]))
    _, car = np.nonzero(is_colour(pixels, palette.HERO))
    assert far_road.mean() < 45
    assert car.mean() == pytest.approx(59.5, abs=1)


@pytest.mark.parametrize("camera", [Overview, Chase, Cockpit, Lens])
@pytest.mark.parametrize("size", [(4, 4), (5, 300), (400, 4)])
def test_any_size_draws(camera, size, straight):
    scene = Scene([Sprite(3, 0, 0, palette.HERO)], exits=np.array([[900.0, -900, 1]]))
    assert stamp_logo(camera(straight, size).draw(scene)).shape == size[::-1]


@pytest.mark.parametrize("camera", [Chase, Cockpit])
def test_a_box_in_the_left_lane_is_drawn_on_the_left(camera, straight):
    box = Sprite(4.5, 0.25, 0, palette.BOX, is_box=True)
    pixels = camera(straight, (120, 80)).draw(Scene([Sprite(3, 0, 0, palette.HERO)], objects=[box]))
    _, near_face = np.nonzero(is_colour(pixels, palette.mix(palette.BOX, (0, 0, 0), 0.3)))
    assert len(near_face) > 30 and near_face.max() < 60


def test_the_glow_lies_where_the_saliency_does():
    image, saliency = np.full((39, 52, 1), 100, np.uint8), np.zeros((39, 52, 1), np.float32)
    saliency[8:14, 38:44] = 1e-6
    pixels = draw_sight(image, saliency, (52, 39), (0, 0, 0))
    glowing = np.argwhere(~is_colour(pixels, (100, 100, 100)))
    assert glowing.mean(axis=0) == pytest.approx((10.5, 40.5), abs=2)


def test_a_heading_is_interpolated_the_short_way_round():
    halfway = between(np.array([0, 0, 3.0]), np.array([2, 4, -3.0]), 0.5)
    assert halfway == pytest.approx([1, 2, np.pi])
