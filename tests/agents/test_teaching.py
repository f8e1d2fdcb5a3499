import pytest

from agents.garage.actions import Ranges
from agents.garage.model import new_model
from agents.racing.plan import Player
from agents.racing.records import teaching_laps
from tracks.errors import InputError

RANGES = Ranges(steering_angle={"low": -30, "high": 30}, speed={"low": 0.5, "high": 4})
KINDS = [
    pytest.param({}, id="discrete"),
    pytest.param({"action_space": RANGES}, id="continuous", marks=pytest.mark.soak),
    pytest.param(
        {"action_space": RANGES, "training_algorithm": "sac"}, id="sac", marks=pytest.mark.soak
    ),
    pytest.param({"sensor": ["FRONT_FACING_CAMERA"]}, id="camera", marks=pytest.mark.soak),
]


@pytest.mark.parametrize("metadata", KINDS)
def test_a_clone_laps_like_its_teacher_before_any_training(
    make_plan, race, make_run, train, metadata
):
    [teacher] = race(plan := make_plan(Player("me"), track="Bean", is_reversed=True)).results
    run = make_run(
        track="Bean",
        model=new_model().with_metadata(**metadata),
        overrides={"reverse_direction": True},
        lessons=teaching_laps(plan.board, "me"),
    )
    messages = train(run, 1)
    clone = messages["NewBest"][0].score
    assert clone.clean_share >= 0.9 and clone.lap_s == pytest.approx(teacher.lap_s[0], rel=0.15)
    assert messages["Summary"][0].first_lap_seconds == 0
    assert run.checkpoint("history/0").tally.steps == 0


def test_it_takes_a_clean_lap(make_plan):
    with pytest.raises(InputError, match="no clean lap by me of Oval"):
        teaching_laps(make_plan(Player("me")).board, "me")
