from types import SimpleNamespace

import numpy as np
import pytest
import torch

from agents.deep.architecture import DEEP, SHALLOW, STANDARD
from agents.deep.network import choose_device
from sim.race.sensors import Sensors
from tracks.errors import InputError

CAMERA = Sensors("FRONT_FACING_CAMERA")


@pytest.mark.parametrize("network", [SHALLOW, STANDARD, DEEP])
@pytest.mark.parametrize("sensors", [CAMERA, Sensors("STEREO_CAMERAS", lidar="LIDAR")])
@pytest.mark.parametrize("head", ["categorical", "squashed"])
def test_every_layer_of_every_compact_network_learns(cues, network, sensors, head):
    game = cues(head, sensors, network)
    before = {name: weight.copy() for name, weight in game.weights.items()}
    game.learn(iterations=1, cars=8)
    assert not [name for name, weight in before.items() if (weight == game.weights[name]).all()]


def test_the_exact_shallow_network_has_deepracers_layers_and_shares_nothing(cues):
    game = cues(sensors=CAMERA._replace(image="exact"))
    for network, hints, outputs in (("actor", 0, 3), ("critic", 8, 1)):
        shapes = [
            w.shape for name, w in game.weights.items() if network in name and "weight" in name
        ]
        assert shapes == [
            *((32, 8, 8, 1), (64, 4, 4, 32), (64, 3, 3, 64)),
            *((512, 11 * 16 * 64 + hints), (outputs, 512)),
        ]
    assert game.learn(iterations=1, cars=4).diagnostics.entropy == pytest.approx(np.log(3), abs=0.1)


@pytest.mark.parametrize(
    "sensors", [CAMERA, Sensors("STEREO_CAMERAS"), CAMERA._replace(image="exact")]
)
def test_folding_the_strides_away_changes_nothing(cues, sensors, monkeypatch):
    monkeypatch.setattr("agents.deep.network._is_quick_at_bfloat16", lambda device: False)
    game = cues(sensors=sensors)
    seen, actor = game.seen([0, 1]), game.learner.actor
    seen.images[:] = game.rng.integers(256, size=seen.images.shape)
    signal = (torch.from_numpy(seen.images).permute(0, 3, 1, 2) - 100.0) / 64
    for index, (_, _, stride) in enumerate(game.architecture.layers.convolutions):
        weight = actor.weights[f"convolution.{index}.weight"].permute(0, 3, 1, 2)
        signal = torch.nn.functional.conv2d(signal, weight, stride=stride).relu()
    plain = signal.permute(0, 2, 3, 1).flatten(1).T
    assert torch.allclose(actor.embed(actor.inputs(seen)), plain, atol=1e-4)


def test_saliency_marks_the_pixels_that_the_network_reads(cues):
    game = cues(sensors=CAMERA)
    game.weights["actor.convolution.0.weight"][:, 1:] = 0  # each filter reads only its top row
    saliency = game.policy.saliency(game.seen([1]))
    assert np.flatnonzero(saliency.any(axis=(1, 2))).tolist() == list(range(0, 32, 4))


@pytest.mark.skipif(torch.accelerator.is_available(), reason="this machine has a GPU")
def test_with_no_gpu_auto_is_the_processor_and_asking_for_one_is_an_error(cues):
    game = cues(sensors=CAMERA)
    assert choose_device("auto", game.weights, game.architecture, 64) == "cpu"
    with pytest.raises(InputError, match="finds none"):
        choose_device("cuda", game.weights, game.architecture, 64)


@pytest.mark.skipif(not torch.accelerator.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("head", ["categorical", "gaussian", "squashed"])
def test_a_gpu_learns_and_hands_its_state_back(cues, head):
    device = torch.accelerator.current_accelerator().type
    game = cues(head, CAMERA, device=device, sac_alpha=0.05).learn(iterations=30)
    assert game.share_right == 1 and game.learner.state.adam["step.actor.middle.0.bias"] > 100


def test_the_driver_values_shared_images_as_the_learner_would(cues):
    game, order = cues(sensors=CAMERA).learn(iterations=1), np.array([[0, 1], [2, 2], [1, 0]])
    policy, hints = game.policy, game.rng.random((3, 2, 8), np.float32)
    for step in order[:2]:
        policy.sample(game.seen(step), game.rng)
    critic, batch = game.learner.critic, SimpleNamespace(driving=np.ones((2, 2), bool))
    inputs = critic.inputs(game.seen(order))
    expected = game.learner._values(inputs, critic.tensor(hints).flatten(0, 1), batch)
    assert policy.values(game.seen(order[2]), hints) == pytest.approx(expected, abs=0.02)
