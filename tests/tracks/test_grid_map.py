from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracks.errors import InputError
from tracks.grid_map import parse_map

CLEAN = "gamma: 0.5\nstep_reward: -1\nslip: 1/4\nactions: four stay\nreward 0 1: 2.5\n\nS.1\n#CG\n"


def test_a_map_and_its_text():
    grid = parse_map("m", CLEAN)
    assert grid.rows == ("S.1", "#CG") and grid.prizes == {(0, 1): 2.5}
    assert (grid.rules.slip, grid.rules.actions) == (0.25, "U R D L stay")
    assert parse_map("m", grid.text()) == grid


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.upper(),
        CLEAN.lower(),
        CLEAN.replace(":", " =").replace("step_reward", "Step reward").replace("0.5", "0,5"),
        CLEAN.replace("S.1", "S,.,1").replace("#CG", "#\tC\tG"),
        "My little maze\n" + CLEAN,
        "# a comment: with a colon\n" + CLEAN,
    ],
)
def test_a_map_as_people_type_it(text):
    assert parse_map("m", text) == parse_map("m", CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gama: 1\nSG", "line 1.*Did you mean gamma"),
        ("gamma: 2\nSG", "gamma is '2'"),
        ("actions: north\nSG", "List some of four"),
        ("S..\n.G", "line 2: has 2 cells"),
        ("S.x\n..G", "line 1: 'x' is no tile"),
        ("SXXX\n...G", "line 1: 'X' is no tile"),
        ("reward 5 5: 1\nSG", "off the map"),
        ("reward 0 0: nan\nSG", "line 1"),
        ("gamma: 1", "no rows"),
        ("S" * 401, "400 cells"),
    ],
)
def test_a_bad_map_gets_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_map("m", text)


@given(st.text("SG.#1 :=\n/0reward,") | st.text())
def test_any_text_gives_a_rectangle_or_a_clear_error(text):
    with suppress(InputError):
        assert len({len(row) for row in parse_map("m", text).rows}) == 1
