import numpy as np
import pytest
import torch

from agents.deep.experience import Batch, LearnerState
from agents.deep.hyperparameters import Hyperparameters
from agents.deep.policy import Policy, for_new_actions, initial_weights
from agents.deep.ppo import FLOOR_LR, PEAK_LR, PPO, clipped_objective, gae, scheduled_lr


def new_ppo(**settings):
    weights = initial_weights(3, 3, np.random.default_rng(0))
    return PPO(LearnerState(weights), Hyperparameters(batch_size=128, **settings), seed=0)


def learn_to_name_the_cue(ppo, pay=lambda right: right * 1.0, iterations=15):
    """One-step episodes that pay for the action which the observation points at."""
    rng = np.random.default_rng(1)
    for _ in range(iterations):
        cues = rng.integers(3, size=256)
        seen = np.eye(3, dtype=np.float32)[cues]
        actions, log_probs = Policy(ppo.state.weights).sample(seen, rng)
        yes = np.ones((1, 256), bool)
        rewards = pay(actions == cues)[None]
        diagnostics = ppo.update(
            Batch(np.stack([seen, seen]), actions[None], log_probs[None], rewards, yes, yes)
        )
    return (actions == cues).mean(), diagnostics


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


def test_numpy_and_torch_run_the_same_actor():
    ppo, seen = new_ppo(), np.random.default_rng(0).normal(size=(9, 3)).astype(np.float32)
    learn_to_name_the_cue(ppo, iterations=2)
    in_torch = ppo.forward("actor", torch.from_numpy(seen)).detach().numpy()
    assert Policy(ppo.state.weights).logits(seen) == pytest.approx(in_torch, abs=1e-5)


def test_actions_are_sampled_by_their_probabilities():
    weights, odds = new_ppo().state.weights, np.array([0.7, 0.2, 0.1])
    weights["actor.2.bias"][:, 0] = np.log(odds) + 100
    seen = np.zeros((20_000, 3), np.float32)
    actions, log_probs = Policy(weights).sample(seen, np.random.default_rng(0))
    assert np.bincount(actions) / len(seen) == pytest.approx(odds, abs=0.01)
    assert log_probs == pytest.approx(np.log(odds)[actions], abs=1e-4)


def test_our_adam_call_steps_as_torchs_optimiser_does():
    ppo, twin = new_ppo(), new_ppo()
    optimiser = torch.optim.Adam(twin._weights.values(), lr=0.01, eps=1e-5)

    def loss(learner):
        seen = torch.eye(3)
        return sum(
            (learner.forward(network, seen) - 1).square().sum() for network in ("actor", "critic")
        )

    for _ in range(3):
        ppo._descend(loss(ppo), lr=0.01)
        optimiser.zero_grad()
        loss(twin).backward()
        optimiser.step()
    for name, weight in ppo.state.weights.items():
        assert weight == pytest.approx(twin.state.weights[name], abs=1e-5)


@pytest.mark.parametrize("loss_type", ["huber", "mean squared error"])
def test_it_learns(loss_type):
    assert learn_to_name_the_cue(new_ppo(loss_type=loss_type))[0] > 0.95


def test_the_entropy_bonus_keeps_it_undecided():
    _, plain = learn_to_name_the_cue(new_ppo(beta_entropy=0))
    _, bonus = learn_to_name_the_cue(new_ppo(beta_entropy=1))
    assert bonus.entropy > 10 * plain.entropy


@pytest.mark.parametrize("scale", [2.0**-900, 2.0**1000])
def test_the_rewards_scale_makes_no_difference(scale):
    plain, scaled = new_ppo(), new_ppo()
    learn_to_name_the_cue(plain, iterations=4)
    learn_to_name_the_cue(scaled, lambda right: right * scale, iterations=4)
    for name, weight in plain.state.weights.items():
        assert np.array_equal(weight, scaled.state.weights[name])


@pytest.mark.parametrize("constant", [0.0, 1.0, -1.7e308])
def test_a_constant_reward_breaks_nothing(constant):
    ppo = new_ppo()
    learn_to_name_the_cue(ppo, lambda right: np.full(len(right), constant), iterations=4)
    assert all(np.isfinite(weight).all() for weight in ppo.state.weights.values())


def test_a_given_rate_is_constant_and_ours_falls_to_a_floor():
    assert learn_to_name_the_cue(new_ppo(lr=3e-4), iterations=2)[1].lr == 3e-4
    assert scheduled_lr(0) == pytest.approx(PEAK_LR)
    assert scheduled_lr(10**12) == pytest.approx(FLOOR_LR)


def test_new_actions_inherit_the_odds_of_the_nearest_old_ones():
    weights = new_ppo().state.weights
    weights["actor.2.bias"][:, 0] = np.log([0.6, 0.3, 0.1])
    old = np.array([[-30, 1.0], [0, 2], [30, 1]])
    new = np.array([[28, 1.0], [0, 2.2], [0, 1.9], [-30, 1]])
    logits = Policy(for_new_actions(weights, old, new)).logits(np.zeros((1, 3), np.float32))
    assert np.exp(logits[:, 0]) == pytest.approx([0.1, 0.15, 0.15, 0.6], abs=1e-6)
