import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

from tracks.drawing import Drawing, export_track, open_drawing, save_drawing
from tracks.errors import InputError
from tracks.formats import npy_bytes, parse_npy
from tracks.library import load_track, own_designs


def drawn(*points, radius=1.5, **others):
    return Drawing().changed(corners=[(x, y, radius) for x, y in points], **others)


def test_a_rounded_square_has_the_known_length():
    square = drawn((10, 0), (10, 10), (0, 10), (0, 0))
    assert square.track.length == pytest.approx(4 * 7 + 2 * np.pi * 1.5, abs=0.01)
    assert not square.flaws and square.slot_for(np.array([11, 5])) == 1


@pytest.mark.parametrize(
    ("points", "flaw"),
    [
        ([(12, 0), (0, 8), (12, 8), (0, 0)], "crosses itself"),
        ([(20, 0), (20, 6), (10, 0.8), (0, 6), (0, 0)], "too near"),
        ([(10, 0), (10, 8), (9, 8), (9, 7), (0, 7), (0, 0)], "Corner 3 is too tight"),
    ],
)
def test_flaws_are_named_and_block_saving(points, flaw):
    drawing = drawn(*points)
    assert any(flaw in found.text for found in drawing.flaws)
    with pytest.raises(InputError, match="Mend that first"):
        save_drawing(drawing, None)


@pytest.mark.parametrize("name", own_designs())
def test_our_circuits_open_as_sound_drawings(name):
    drawing = open_drawing(name)
    assert not drawing.flaws and drawing.track.digest == load_track(name).digest


@given(st.lists(st.tuples(*[st.integers(-8, 8)] * 2), min_size=3, max_size=7, unique=True))
def test_any_drawing_is_either_flawed_or_a_track_that_reads_back(points):
    try:
        drawing = drawn(*points)
    except InputError:
        reject()
    assert np.isfinite(drawing.track.centre).all()
    if not drawing.flaws:
        again = parse_npy("it", npy_bytes(drawing.track))
        assert again.closed and not again.note and again.digest == drawing.track.digest


def test_saving_and_exporting_overwrite_nothing_unasked(tmp_path):
    save_drawing(first := Drawing(name="Mine"), None)
    assert open_drawing("Mine") == first and load_track("mine").digest == first.track.digest
    for name in ("MINE", "Oval", "Albert"):
        with pytest.raises(InputError, match="already called"):
            save_drawing(Drawing(name=name), None)
    assert not save_drawing(first.changed(width=1.5), replacing=open_drawing("Mine"))
    assert load_track("Mine").width == pytest.approx(1.5)
    export_track(first.track, tmp_path / "it.npy")
    assert np.load(tmp_path / "it.npy").shape[1] == 6
    with pytest.raises(InputError, match="already exists"):
        export_track(first.track, tmp_path / "it.npy")
