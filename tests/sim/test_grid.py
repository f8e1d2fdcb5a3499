import pytest

from sim.grid.library import build, load_world
from tracks.errors import InputError
from tracks.grid_map import parse_map


def outcomes(text, cell, action):
    world = build(parse_map("m", text))
    mdp, pair = (
        world.mdp,
        world.states.index(cell) * len(world.actions) + world.actions.index(action),
    )
    span = range(mdp.first[pair], mdp.first[pair + 1])
    return [(world.states[mdp.next_state[o]], mdp.probability[o], mdp.reward[o]) for o in span]


def test_wind_stops_at_a_wall():
    assert outcomes(".\n#\n.\n3\nS", (3, 0), "U") == [((2, 0), 1, 0)]


def test_a_diagonal_slips_at_right_angles():
    slipped = outcomes("actions: eight\nslip: 0.5\n...\n.S.\n...", (1, 1), "UR")
    assert sorted(slipped) == [((0, 0), 0.25, 0), ((0, 2), 0.5, 0), ((2, 2), 0.25, 0)]


def test_staying_is_no_bump_and_enters_nothing():
    text = "actions: four stay\nbump_reward: -1\nreward 0 0: 3\nS."
    assert outcomes(text, (0, 0), "stay") == [((0, 0), 1, 0)]
    assert outcomes(text, (0, 0), "L") == [((0, 0), 1, -1)]
    assert outcomes(text, (0, 1), "L") == [((0, 0), 1, 3)]


def test_a_cliff_leads_back_to_any_start():
    assert outcomes("SCS", (0, 0), "R") == [((0, 0), 0.5, -100), ((0, 2), 0.5, -100)]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("clif_walking", {}, "Did you mean cliff_walking"),
        ("Blackjack", {}, "no table of its transitions"),
        ("cleaning_robot", {"slip": 0.1}, "is not a map"),
    ],
)
def test_worlds_that_cannot_be_had(name, changes, message):
    with pytest.raises(InputError, match=message):
        load_world(name, changes)
