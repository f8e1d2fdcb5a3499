import numpy as np
import pytest
import torch
from scipy.stats import norm

from agents.deep.architecture import for_new_actions, for_new_rays
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.network import descend
from agents.deep.policy import Policy
from agents.deep.ppo import clipped_objective, gae
from agents.deep.schedules import LEARNING_RATES, scheduled_lr
from sim.race.sensors import Sensors


def test_gae_by_hand():
    rewards, values = np.array([[1.0], [2], [3]]), np.array([[10.0], [20], [30], [40]])
    ended = np.array([[False], [True], [False]])
    deltas = [1 + 0.9 * 20 - 10, 2 - 20, 3 + 0.9 * 40 - 30]
    expected = [deltas[0] + 0.9 * 0.5 * deltas[1], deltas[1], deltas[2]]
    assert gae(rewards, values, ended, 0.9, 0.5)[:, 0] == pytest.approx(expected)


def test_gae_at_lambda_one_is_the_discounted_return_less_the_value():
    values, ended = np.full((4, 1), 5.0), np.array([[False], [False], [True]])
    returns = gae(np.ones((3, 1)), values, ended, 0.5, 1.0) + 5
    assert returns[:, 0] == pytest.approx([1.75, 1.5, 1])


@pytest.mark.parametrize(
    ("ratio", "advantage", "objective", "slope"),
    [(1.1, 2, 2.2, 2), (1.5, 2, 2.4, 0), (0.5, 2, 1, 2), (0.5, -2, -1.6, 0), (1.5, -2, -3, -2)],
)
def test_the_clipped_objective(ratio, advantage, objective, slope):
    ratio = torch.tensor([ratio], requires_grad=True)
    value = clipped_objective(ratio, torch.tensor([float(advantage)]))
    value.backward()
    assert (value.item(), ratio.grad.item()) == pytest.approx((objective, slope))


def test_numpy_and_torch_run_the_same_actor(cues):
    game = cues()
    game.learn(iterations=2)
    seen = game.seen(np.arange(3))
    assert game.policy.outputs(seen) == pytest.approx(game.learner.actor.outputs(seen), abs=1e-5)


@pytest.mark.parametrize(("epsilon", "shares"), [(None, [0.7, 0.2, 0.1]), (0.3, [0.8, 0.1, 0.1])])
def test_actions_are_drawn_by_their_odds_or_e_greedily(cues, epsilon, shares):
    game, odds = cues(), np.array([0.7, 0.2, 0.1])
    game.weights["actor.middle.2.weight"][:] = 0
    game.weights["actor.middle.2.bias"][:, 0] = np.log(odds) + 100
    actions, log_probs = game.policy.sample(game.seen(np.zeros(20_000, int)), game.rng, epsilon)
    assert np.bincount(actions) / len(actions) == pytest.approx(shares, abs=0.01)
    assert log_probs == pytest.approx(np.log(odds)[actions], abs=1e-4)


def test_epsilon_falls_from_one_to_its_last_value():
    settings = Hyperparameters(exploration_type="E_Greedy", e_greedy_value=0.2, epsilon_steps=100)
    assert [settings.epsilon(steps) for steps in (0, 50, 900)] == pytest.approx([1, 0.6, 0.2])
    assert Hyperparameters(exploration_type="additive_noise").epsilon(0) is None


def test_a_continuous_policy_is_a_gaussian_that_starts_with_a_spread_of_one(cues):
    game = cues("gaussian")
    seen = game.seen(np.zeros(5000, int))
    assert game.policy.sample(seen, game.rng)[0].std(axis=0) == pytest.approx([1, 1], abs=0.03)
    game.weights["actor.log_spread"][:, 0] = np.log([0.5, 2])
    choices, log_probs = game.policy.sample(seen, game.rng)
    truth = norm(game.policy.best(seen), [0.5, 2])
    assert log_probs == pytest.approx(truth.logpdf(choices).sum(axis=1), abs=1e-4)
    actor = game.learner.actor
    again, entropy = game.learner._judge(actor.embed(actor.inputs(seen)), actor.tensor(choices))
    assert again.detach().numpy() == pytest.approx(log_probs, abs=1e-4)
    assert entropy.item() == pytest.approx(truth.entropy()[0].sum())


def test_our_adam_call_steps_as_torchs_optimiser_does(cues):
    ours, twin = cues(), cues()
    optimiser = torch.optim.Adam(twin.learner.actor.weights.values(), lr=0.01, eps=1e-5)

    def loss(game):
        actor = game.learner.actor
        return (actor(actor.inputs(game.seen(np.arange(3)))) - 1).square().sum()

    for _ in range(3):
        descend(loss(ours), 0.01, ours.learner.actor)
        optimiser.zero_grad()
        loss(twin).backward()
        optimiser.step()
    for name, weight in ours.weights.items():
        assert weight == pytest.approx(twin.weights[name], abs=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"loss_type": "huber"},
        {"loss_type": "mean squared error"},
        {"exploration_type": "e-greedy", "epsilon_steps": 1000},
        {"head": "gaussian", "num_epochs": 8},
        {"sensors": Sensors("FRONT_FACING_CAMERA")},
    ],
)
def test_it_learns(cues, options):
    assert cues(**options).learn(iterations=25).share_right == 1


def test_the_entropy_bonus_keeps_it_undecided(cues):
    plain, bonus = (cues(beta_entropy=beta).learn().diagnostics for beta in (0, 1))
    assert bonus.entropy > 10 * plain.entropy


@pytest.mark.parametrize("head", ["categorical", "squashed"])
@pytest.mark.parametrize("scale", [2.0**-900, 2.0**1000])
def test_the_rewards_scale_makes_no_difference(cues, head, scale):
    plain = cues(head).learn(iterations=3)
    scaled = cues(head).learn(lambda reward: reward * scale, iterations=3)
    for name, weight in plain.weights.items():
        assert np.array_equal(weight, scaled.weights[name])


@pytest.mark.parametrize("head", ["categorical", "squashed"])
@pytest.mark.parametrize("constant", [0.0, 1.0, -1.7e308])
def test_a_constant_reward_breaks_nothing(cues, head, constant):
    game = cues(head).learn(lambda reward: np.full(len(reward), constant), iterations=3)
    assert all(np.isfinite(weight).all() for weight in game.weights.values())


def test_a_given_rate_is_constant_and_ours_falls_to_a_floor(cues):
    game = cues(lr=3e-4).learn(iterations=2)
    assert game.diagnostics.lr == 3e-4
    assert scheduled_lr(0, game.architecture) == pytest.approx(LEARNING_RATES[None].start)
    assert scheduled_lr(10**13, game.architecture) == pytest.approx(LEARNING_RATES[None].end)


def test_new_actions_inherit_the_odds_of_the_nearest_old_ones(cues):
    game = cues()
    game.weights["actor.middle.2.weight"][:] = 0
    game.weights["actor.middle.2.bias"][:, 0] = np.log([0.6, 0.3, 0.1])
    old = np.array([[-30, 1.0], [0, 2], [30, 1]])
    new = np.array([[28, 1.0], [0, 2.2], [0, 1.9], [-30, 1]])
    heir = Policy(for_new_actions(game.weights, old, new), game.architecture)
    odds = np.exp(heir.outputs(game.seen([0]))[:, 0])
    assert odds == pytest.approx([0.1, 0.15, 0.15, 0.6], abs=1e-6)


def test_a_removed_actions_odds_go_to_the_nearest_that_is_left(cues):
    game = cues()
    game.weights["actor.middle.2.weight"][:] = 0
    old = np.array([[-30.0, 1], [20, 1], [30, 1]])
    heir = Policy(for_new_actions(game.weights, old, old[::2]), game.architecture)
    assert np.exp(heir.outputs(game.seen([0]))[:, 0]) == pytest.approx([1, 2])


def test_a_time_trials_weights_carry_over_to_objects_and_back(cues):
    game, among_objects = cues().learn(iterations=2), cues(sensors=Sensors(sees_objects=True))
    wider = for_new_rays(game.weights, 19, 34)
    assert [w.shape for w in wider.values()] == [w.shape for w in among_objects.weights.values()]
    heir = Policy(wider, among_objects.architecture)
    assert heir.outputs(among_objects.seen([1])) == pytest.approx(
        game.policy.outputs(game.seen([1]))
    )
    assert all((w == game.weights[name]).all() for name, w in for_new_rays(wider, 34, 19).items())
