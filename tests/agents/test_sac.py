import numpy as np
import pytest
import torch
from torch.distributions import Normal, TanhTransform, TransformedDistribution

from agents.deep import replay
from agents.deep.architecture import HINTS
from agents.deep.experience import Batch
from agents.deep.sac import TYPICAL_VALUE, squash
from sim.race.sensors import Sensors, blank_observations


def test_the_squashed_density_is_torchs():
    outputs, noise = torch.randn(6, 50, generator=torch.Generator().manual_seed(0)).split([4, 2])
    actions, log_probs = squash(outputs * 0.3, noise)
    normal = Normal(outputs[:2] * 0.3, (outputs[2:] * 0.3).exp())
    truth = TransformedDistribution(normal, TanhTransform()).log_prob(actions).sum(0)
    assert log_probs.numpy() == pytest.approx(truth.numpy(), abs=2e-3)


def test_it_learns_and_alpha_keeps_it_undecided(cues):
    keen, vague = (cues("squashed", sac_alpha=alpha).learn(iterations=10) for alpha in (0.05, 5))
    assert keen.share_right == 1
    assert vague.diagnostics.entropy > keen.diagnostics.entropy + 2


def test_a_steady_reward_is_worth_its_discounted_sum(cues):
    game = cues("squashed", sac_alpha=0, discount_factor=0.5, lr=3e-3)
    seen, no = game.seen(np.zeros((2, 256), int)), np.zeros((1, 256), bool)
    hints = np.zeros((2, 256, HINTS), np.float32)
    for _ in range(50):
        actions, log_probs = game.policy.sample(seen.at(0), game.rng)
        game.learner.update(Batch(seen, hints, actions[None], log_probs, ~no * 3.0, no, ~no))
    critic = game.learner.critics[0]
    values = critic(critic.inputs(seen.at(0)), critic.tensor(np.hstack([hints[0], actions])).T)
    assert values.mean().item() == pytest.approx(TYPICAL_VALUE, rel=0.05)


def test_the_replay_keeps_the_latest_steps_with_their_next_rewards(monkeypatch):
    monkeypatch.setattr(replay, "MAX_STEPS", 7)
    memory, seen = replay.Replay(Sensors(), gamma=0.5), blank_observations(Sensors(), 9, 1)
    times = np.arange(9.0)[:, None]
    seen.readings[..., 0] = times
    ended, rewards = times[:8] == 2, np.full((8, 1), 8.0)
    memory.add(
        Batch(seen, np.zeros((9, 1, HINTS)), np.zeros((8, 1, 2)), None, rewards, ended, rewards > 0)
    )
    before, _, earned, discounts, after = memory.draw(200, np.random.default_rng(0))
    columns = (
        before.observations.readings[:, 0],
        earned * replay.SPAN,
        discounts,
        after.observations.readings[:, 0],
    )
    assert np.unique(np.column_stack(columns), axis=0).tolist() == [
        *([1, 12, 0, 3], [2, 8, 0, 3], [3, 15, 1 / 16, 7], [4, 15, 1 / 16, 8]),
        *([5, 14, 1 / 8, 8], [6, 12, 1 / 4, 8], [7, 8, 1 / 2, 8]),
    ]
