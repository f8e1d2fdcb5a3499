import pytest
from career_solutions import SOLUTIONS

from agents.career import grid_attempts, progress
from agents.career.challenges import CHALLENGES
from agents.career.tasks import Driving, GridWorld, Medal, Training
from tracks.errors import InputError

BY_KEY = {challenge.key: challenge for challenge in CHALLENGES}


def of_kind(kind):
    return pytest.mark.parametrize("key", [c.key for c in CHALLENGES if isinstance(c.task, kind)])


@of_kind(GridWorld)
def test_a_grid_challenge_is_won_by_its_solution_and_not_by_its_start(key):
    task = BY_KEY[key].task
    scores = (
        grid_attempts.score(task, grid_attempts.set_up(task, work))
        for work in (task.start, SOLUTIONS[key])
    )
    assert [*map(BY_KEY[key].medal, scores)] == [Medal.NONE, Medal.GOLD]


@pytest.mark.parametrize(
    "key", ["first-lap", pytest.param("beat-the-bots", marks=pytest.mark.soak)]
)
def test_a_driving_challenge_is_won_by_steering_and_not_by_the_assists(newcomer_races, key):
    task = BY_KEY[key].task
    assert isinstance(task, Driving)
    races = (newcomer_races(task.plan("me"), steers=steers) for steers in (False, True))
    hands_off, steered = (BY_KEY[key].medal(task.score(finished)) for finished in races)
    assert hands_off < steered == Medal.GOLD


@pytest.mark.soak
@pytest.mark.parametrize("seed", [0, 1])
@of_kind(Training)
def test_a_training_challenge_is_won_by_its_solution_and_not_by_its_start(train, race, key, seed):
    task, medals = BY_KEY[key].task, []
    for work in task.start, SOLUTIONS[key]:
        train(run := task.start_run(key, work, seed), task.steps)
        medals.append(BY_KEY[key].medal(task.score(race(task.exam(run)))))
    assert medals == [Medal.NONE, Medal.GOLD]


def test_only_a_better_score_replaces_the_best():
    for key, scores, best in (("dawdle", (45, 33.04, 60), 33.04), ("maze", (75, 10, 72), 75)):
        for score in scores:
            progress.enter_score(BY_KEY[key], score)
        assert progress.bests()[key].score == best
    assert [best.medal for best in progress.bests().values()] == [Medal.GOLD, Medal.SILVER]
    assert [progress.rank(points, 36) for points in (0, 1, 35, 36)] == [
        "Passenger",
        "Learner",
        "Team boss",
        "Champion",
    ]


def test_six_actions_are_refused():
    with pytest.raises(InputError, match="5 actions"):
        BY_KEY["five-actions"].task.model([{"steering_angle": a, "speed": 2} for a in range(6)])
