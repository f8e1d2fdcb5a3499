import numpy as np
import pytest

from agents.coach.probe import Answered, Question, start_probe
from agents.coach.verdict import Pose
from agents.garage.actions import Action
from agents.garage.model import new_model
from agents.returns import returns_of
from sim.race.cars import CARS
from tracks.library import load_track


@pytest.fixture(scope="module")
def ask():
    with start_probe(new_model()) as job:

        def ask(body=None, model=None, pose=None, **settings):
            model = model or new_model().with_settings(settings)
            if body:
                model = model.with_reward(f"def reward_function(p):\n    {body}")
            job.send(Question(model, load_track("Bean"), CARS["v5"], pose))
            answers = {}
            while "Answered" not in answers and not job.over:
                answers |= {type(message).__name__: message for message in job.poll(1)}
            assert isinstance(answers["Answered"], Answered)
            return answers

        yield ask


def test_returns_stop_at_the_end_of_each_episode():
    rewards, ends = np.array([1.0, 2, 4, 8, 16]), np.array([0, 0, 1, 0, 0], bool)
    assert returns_of(rewards, 0.5, ends).tolist() == [3, 4, 4, 16, 16]
    assert returns_of(np.ones(1000), 1)[[0, -1]].tolist() == [1000, 1]


@pytest.mark.parametrize(
    ("body", "outlook", "words"),
    [
        ("return 1", "crawls", "pays per step"),
        ("return 5 - p['speed']", "crawls", "more for a slow step"),
        ("return -1", "leaves", "each step costs"),
        ("return 1 + 500 * p['is_offtrack']", "leaves", "what leads off the road"),
        ("return abs(p['steering_angle']) * (1 - p['is_offtrack'])", "zig-zags", "steering"),
        ("return 1 - p['all_wheels_on_track']", "cuts", "the edge"),
        ("return 0", "learns nothing", "the same"),
        ("return p['progress'] == 100", "learns nothing", "never find"),
        ("return 1e300 * p['speed'] ** 2", "races", "pays for pace"),
    ],
)
def test_each_kind_of_flaw_is_named(ask, body, outlook, words):
    ranking = ask(body)["Ranking"]
    assert ranking.outlook == outlook and words in ranking.verdict


@pytest.mark.parametrize("name", ["starter", "no-zigzag", "playbook", "object-avoidance"])
def test_our_own_rewards_are_sound(ask, name):
    answers = ask(model=new_model(name), pose=Pose(2.0))
    assert answers["Ranking"].outlook == "races" and np.ptp(answers["HeatMap"].rewards) > 0


@pytest.mark.parametrize(("speed", "words"), [(1, "little choice"), (4, "No driver can stay")])
def test_actions_of_one_speed_are_not_blamed_on_the_reward(ask, speed, words):
    actions = [Action(steering_angle=angle, speed=speed) for angle in (-30, 0, 30)]
    assert words in ask(model=new_model().with_metadata(action_space=actions))["Ranking"].verdict


def test_returns_are_under_the_models_own_discount(ask):
    for gamma in (0.5, 0.999):
        ranking = ask("return 1", discount_factor=gamma)["Ranking"]
        crawling = ranking.earnings[0]
        steps = np.arange(1, round(crawling.episode_reward) + 1)
        expected = np.mean((1 - gamma**steps) / (1 - gamma))
        assert (crawling.driver, ranking.gamma, crawling.step_reward) == ("crawling", gamma, 1)
        assert crawling.discounted_return == pytest.approx(expected, rel=0.01)


def test_the_heat_map_holds_the_car_at_the_chosen_pose(ask):
    heat = ask("return p['distance_from_center'] * p['speed']", pose=Pose(3.0))["HeatMap"]
    expected = 3 * np.abs(heat.sides) * load_track("Bean").width / 2
    assert np.median(heat.rewards, axis=1) == pytest.approx(expected, abs=0.02)
    straight, turned = (ask("return p['heading']", pose=Pose(3.0, h))["HeatMap"] for h in (0, 20))
    assert (turned.rewards - straight.rewards) % 360 == pytest.approx(20)


def test_components_that_are_no_numbers_are_passed_over_and_a_fault_spares_the_worker(ask):
    assert ask("return p['sped']")["RewardError"].fault.line == 2
    body = "p['components'] = {'a': 2, 'b': 'x', 3: 1, 'c': float('nan'), '\\x1b': 1}; return 1"
    assert ask(body)["Ranking"].earnings[0].components == {"a": 2}
