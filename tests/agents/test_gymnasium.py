import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import VectorEnv

import hairpin
from sim.grid.library import world_names

CIRCUIT, GRID = "Hairpin/Circuit-v0", "Hairpin/Grid-v0"
SENSING = [
    {},
    {"continuous": True, "track": "generated"},
    {"sensor": "camera", "continuous": True},
    {"sensor": "stereo", "lidar": "SECTOR_LIDAR", "race_type": "HEAD_TO_BOT"},
    {"sensor": "LEFT_CAMERA", "image": "exact"},
    {"lidar": "LIDAR", "race_type": "OBJECT_AVOIDANCE", "reward": "object-avoidance"},
    {"lidar": "DISCRETIZED_SECTOR_LIDAR", "reward": "playbook", "track": "Oval"},
]
EVERY = [
    *((CIRCUIT, options) for options in SENSING),
    *((GRID, {"world": name}) for name in world_names()),
]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "options"), EVERY, ids=str)
def test_it_passes_the_checker_singly_and_fits_its_spaces_as_a_vector(name, options):
    check_env(gymnasium.make(name, render_mode="rgb_array", **options).unwrapped)
    envs = gymnasium.make_vec(name, 3, render_mode="rgb_array", **options)
    assert type(envs).__base__ is VectorEnv and envs.reset(seed=1)[0] in envs.observation_space
    envs.action_space.seed(0)
    for _ in range(40):
        assert envs.step(envs.action_space.sample())[0] in envs.observation_space
    pictures = envs.render()
    assert len(pictures) == 3 and pictures[0].shape[2] == 3 and pictures[0].std() > 5


@pytest.mark.parametrize(
    ("name", "options"), [(CIRCUIT, {"track": "Oval"}), (GRID, {"world": "frozen_lake_4x4"})]
)
def test_a_vector_of_one_gives_the_same_episode_then_resets_on_the_next_step(name, options):
    env, envs = gymnasium.make(name, **options), gymnasium.make_vec(name, 1, **options)
    assert np.array_equal(env.reset(seed=5)[0], envs.reset(seed=5)[0][0])
    is_over = False
    while not is_over:
        *single, info = env.step(2)
        *batched, infos = envs.step([2])
        assert all(np.array_equal(one, many[0]) for one, many in zip(single, batched, strict=True))
        is_over = single[2]
    assert info == {key: values[0] for key, values in infos.items() if not key.startswith("_")}
    _, reward, terminated, truncated, _ = envs.step([2])
    assert not (reward or terminated or truncated)


def test_a_function_is_a_reward_and_the_first_step_only_prepares():
    env = gymnasium.make(CIRCUIT, reward=lambda params: params["steps"])
    env.reset()
    assert [env.step(8)[1] for _ in range(3)] == [0, 2, 3]


def test_a_slippery_move_has_its_odds():
    envs = gymnasium.make_vec(GRID, 20_000, world="cleaning_robot_stochastic")
    before, _ = envs.reset(seed=0)
    after = envs.step(np.ones(20_000, int))[0]
    assert np.bincount(after - before + 1) / 20_000 == pytest.approx([0.05, 0.15, 0.8], abs=0.01)


def test_a_renewed_circuit_truncates_its_cars_and_numpys_generator_is_left_alone(monkeypatch):
    monkeypatch.setattr("agents.training.endless.STEPS_FOR_EACH", 8)
    state, envs = np.random.get_state()[1].copy(), gymnasium.make_vec(CIRCUIT, 4, track="generated")
    envs.reset(seed=0)
    assert sum(envs.step([7] * 4)[3].sum() for _ in range(4)) == 1
    assert np.array_equal(np.random.get_state()[1], state)


def test_a_lone_car_gets_a_new_circuit_at_each_reset():
    env, lengths = (
        gymnasium.make(CIRCUIT, track="generated", reward=lambda p: p["track_length"]),
        set(),
    )
    for _ in range(6):
        env.reset()
        lengths.add([env.step(7)[1] for _ in range(2)][-1])
    assert len(lengths) == 6


def test_mistakes_are_named():
    with pytest.raises(hairpin.InputError, match="Did you mean race_type"):
        gymnasium.make(CIRCUIT, racetype="x")
    for name in CIRCUIT, GRID:
        (env := gymnasium.make(name).unwrapped).reset()
        (envs := gymnasium.make_vec(name, 2)).reset()
        for step in (lambda: env.step(-1), lambda: envs.step([0, 99])):
            with pytest.raises(ValueError, match="in Discrete|in MultiDiscrete"):  # noqa: RUF043
                step()


def test_importing_hairpin_is_light_and_may_come_before_gymnasium():
    code = "import hairpin, sys; assert 'numpy' not in sys.modules; import gymnasium as g; "
    subprocess.run([sys.executable, "-c", code + f"g.spec({CIRCUIT!r})"], check=True)
