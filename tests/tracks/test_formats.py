import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tracks.errors import InputError
from tracks.formats import npy_bytes, parse_csv, parse_npy, read_track
from tracks.library import load_track

ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
HEADER = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n"


def ring_csv(scale=1):
    rows = [(5 * np.cos(a), 5 * np.sin(a), 0.4, 0.6) for a in ANGLES]
    return HEADER + "".join(",".join(f"{v * scale:.4f}" for v in row) + "\n" for row in rows)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def oval_table():
    return np.load(io.BytesIO(npy_bytes(load_track("Oval"))))


@pytest.mark.parametrize("name", ["Oval", "Serpent"])
def test_npy_round_trips_with_the_infield_border_first(name):
    track = load_track(name)
    table = np.load(io.BytesIO(npy_bytes(track)))
    inner, outer = (np.ptp(table[:, column]) for column in (2, 4))
    assert inner < outer
    again = parse_npy(name, npy_bytes(track))
    assert np.array_equal(again.left, track.left) and np.array_equal(again.right, track.right)


def test_repeated_waypoints_keep_their_numbers():
    table = np.insert(oval_table(), 10, oval_table()[10], axis=0)
    assert np.array_equal(parse_npy("t", saved(table)).centre, table[:, :2])


def test_a_loop_is_closed_and_an_open_road_is_not():
    assert parse_npy("t", saved(oval_table()[:-1])).closed
    assert parse_npy("t", saved(oval_table()[:60])).direction == "open"


def test_csv_widths_are_right_then_left():
    track = parse_csv("ring", ring_csv().encode())
    assert track.closed and len(track.centre) == 61 and not track.note
    assert np.linalg.norm(track.left, axis=1) == pytest.approx(4.4, abs=1e-3)
    assert np.linalg.norm(track.right, axis=1) == pytest.approx(5.4, abs=1e-3)


def test_a_full_size_circuit_is_scaled_and_says_so():
    track = parse_csv("ring", ring_csv(scale=10).encode())
    assert track.width == pytest.approx(1.0)
    assert "314 m, scaled 1:10" in track.note


def reordered(text):
    rows = [line.split(",") for line in text.removeprefix("# ").splitlines()]
    return "\n".join(",".join([row[3], row[0], "note", row[2], row[1]]) for row in rows)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "  "),
        lambda text: text.replace(",", ", ").upper(),
        lambda text: text.replace("\n", ",,\n,,,\n\n"),
        lambda text: "My ring, 2026\n\n" + text,
        lambda text: "Ring 2 of 3\n" + text,
        lambda text: text.removeprefix(HEADER),
        lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"') + '"',
        lambda text: text.replace(HEADER, "# x and y are in metres\n"),
        reordered,
    ],
)
def test_csv_as_people_save_it(resave):
    clean, track = (parse_csv("t", text.encode()) for text in (ring_csv(), resave(ring_csv())))
    assert np.array_equal(track.left, clean.left) and np.array_equal(track.right, clean.right)


def with_nan():
    table = oval_table()
    table[17, 3] = np.nan
    return table


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.npy", saved(with_nan()), "waypoint 17 holds NaN"),
        ("t.npy", saved(oval_table()[:3]), "has 3 waypoints"),
        ("t.npy", saved(oval_table()[:, :2]), "racing line"),
        ("t.npy", saved(np.array([{}], object)), "pickled objects are never loaded"),
        ("t.npy", saved(oval_table())[:500], "not a whole .npy"),
        ("t.npy", saved(oval_table() * 1000), "units are metres"),
        ("t.npy", saved(np.zeros((9, 6))), "different waypoints"),
        ("t.csv", (ring_csv() + "1,oops,1,1").encode(), "line 62: 'oops' is not a number"),
        ("t.csv", (ring_csv() + "1,2,1").encode(), "line 62 has 3 values"),
        ("t.csv", b"s_m;x_m;y_m;psi_rad;kappa\n0;1;2;3;4", "racing line"),
        ("t.csv", b"x,y,speed,time\n0,1,2,3", "racing line"),
        ("t.csv", (ring_csv() + "#DIV/0!,2,1,1").encode(), "line 62: '#DIV/0!' is not"),
        ("t.csv", ring_csv().encode("utf-16"), "UTF-8"),
        ("t.png", b"", "a track is a DeepRacer .npy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_track(tmp_path / name)


@given(st.text('0123456789.,;-e#xy \t\n"') | st.text())
def test_any_text_gives_a_whole_track_or_a_clear_error(text):
    with suppress(InputError):
        assert np.isfinite(parse_csv("t", (ring_csv() + text).encode()).left).all()


@given(arrays(float, st.tuples(st.integers(0, 12), st.just(6)), elements=st.floats(-3, 3)))
def test_any_table_gives_a_usable_track_or_a_clear_error(table):
    with suppress(InputError):
        assert parse_npy("t", saved(table)).difficulty in ("easy", "medium", "hard")


@pytest.mark.parametrize(
    ("file", "length", "waypoints", "direction"),
    [
        ("reinvent_base.npy", 17.71, 119, "anticlockwise"),
        ("Spain_track.npy", 60.00, 259, "clockwise"),
        ("Straight_track.npy", 5.71, 22, "open"),
        ("tum_Monza.csv", 579.02, 1160, "clockwise"),
    ],
)
def test_real_files(real_data, file, length, waypoints, direction):
    track = read_track(real_data / "tracks" / file)
    assert track.length == pytest.approx(length, abs=0.01)
    assert (len(track.centre), track.direction) == (waypoints, direction)
