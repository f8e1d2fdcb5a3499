"""The networks' layers and first weights, with no need for torch.

An image passes through convolutions, and a lidar beside it through layers of its own. Both then
join in the middle layers. Every layer but the last is a ReLU. As in DeepRacer, an actor and a
critic share nothing, except that a critic reads a compact image through the actor's layers.
"""

from itertools import pairwise
from typing import Any, Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.race.sensors import Sensors
from tracks.track import Floats

Weights = dict[str, NDArray[np.float32]]
"""Keyed as "actor.convolution.0.weight", "critic.middle.2.bias" and so on."""
Choices = NDArray[Any]
"""For each car: an action's index, or a steering and a speed whose ranges run from -1 to 1."""
Head = Literal["categorical", "gaussian", "squashed"]
"""The odds of each action; PPO's means; or SAC's means and log spreads, ahead of a tanh."""

SHALLOW: Final = "DEEP_CONVOLUTIONAL_NETWORK_SHALLOW"
STANDARD, DEEP = "DEEP_CONVOLUTIONAL_NETWORK", "DEEP_CONVOLUTIONAL_NETWORK_DEEP"
STEREO = "stereo, unless shallow"
CONTROLS, HINTS = 2, 8


class Layers(NamedTuple):
    convolutions: tuple[tuple[int, int, int], ...] = ()
    """Filters, kernel and stride."""
    image: tuple[int, ...] = ()
    middle: tuple[int, ...] = (64, 64)
    lidar: tuple[int, ...] = ()


LAYERS = {
    "exact": {
        SHALLOW: Layers(((32, 8, 4), (64, 4, 2), (64, 3, 1)), (), (512,)),
        STANDARD: Layers(((32, 5, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1)), (64,), (512,)),
        DEEP: Layers(((32, 8, 4), (32, 4, 2), (64, 4, 2), (64, 3, 1)), (512, 512), (256, 128)),
        STEREO: Layers(((32, 3, 1), (64, 3, 2), (64, 3, 1), (128, 3, 2), (128, 3, 1))),
    },
    "compact": {
        SHALLOW: Layers(((16, 8, 4), (32, 4, 2), (32, 3, 1)), (), (128,)),
        STANDARD: Layers(((16, 5, 3), (16, 3, 1), (32, 3, 2), (32, 3, 1)), (64,), (128,)),
        DEEP: Layers(((16, 6, 3), (16, 3, 1), (32, 4, 2), (32, 3, 1)), (128, 128), (64, 32)),
        STEREO: Layers(((16, 3, 2), (16, 3, 2), (16, 3, 1), (32, 3, 2), (32, 3, 1))),
    },
}
LIDAR_LAYERS = {"exact": (256, 256), "compact": (64, 64)}


class Architecture(NamedTuple):
    sensors: Sensors
    layers: Layers
    head: Head
    outputs: int

    @property
    def image(self) -> str | None:
        return self.sensors.image if self.sensors.eyes else None

    @property
    def shares_embedding(self) -> bool:
        return self.image == "compact"


def architecture_of(sensors: Sensors, network: str, head: Head, actions: int) -> Architecture:
    layers = Layers()
    if sensors.eyes:
        layers = LAYERS[sensors.image][network]
        if len(sensors.eyes) == 2 and network != SHALLOW:
            layers = LAYERS[sensors.image][STEREO]._replace(middle=layers.middle)
        layers = layers._replace(lidar=LIDAR_LAYERS[sensors.image] if sensors.lidar else ())
    outputs = {"categorical": actions, "gaussian": CONTROLS, "squashed": 2 * CONTROLS}[head]
    return Architecture(sensors, layers, head, outputs)


def initial_weights(architecture: Architecture, rng: np.random.Generator) -> Weights:
    """Orthogonal, with an actor that starts almost indifferent between its actions."""
    weights = _network("actor", architecture, 0, architecture.outputs, 0.01, rng)
    if architecture.head == "gaussian":
        weights["actor.log_spread"] = np.zeros((CONTROLS, 1), np.float32)
    is_sac = architecture.head == "squashed"
    for critic in ("critic", "twin") if is_sac else ("critic",):
        own = _network(critic, architecture, HINTS + CONTROLS * is_sac, 1, 1.0, rng)
        if architecture.shares_embedding:
            own = {name: array for name, array in own.items() if ".middle." in name}
        weights |= own | {f"slow_{name}": array.copy() for name, array in own.items() if is_sac}
    return weights


def fits(weights: Weights, architecture: Architecture) -> bool:
    """Whether an actor has this architecture's convolutions, inputs and outputs."""
    layers = architecture.layers
    rows = {f"convolution.{i}": filters for i, (filters, _, _) in enumerate(layers.convolutions)}
    rows |= {f"middle.{i}": size for i, size in enumerate((*layers.middle, architecture.outputs))}
    if any(len(weights.get(f"actor.{name}.weight", ())) != size for name, size in rows.items()):
        return False
    inputs = weights["actor.middle.0.weight"].shape[-1]
    return bool(architecture.image) or inputs == architecture.sensors.readings_size


def action_gaps(some: Floats, others: Floats) -> Floats:
    """How unlike each pair of commands is. 1 m/s is about as big a change as 10 degrees."""
    one, other = (commands @ [1, 10j] for commands in (some, others))
    return np.asarray(np.abs(one[:, None] - other))


def for_new_actions(weights: Weights, old: Floats, new: Floats) -> Weights:
    """Link each old action to the nearest new one, and each new one to the nearest old one.

    An old action's odds are shared among its links. A new one's output is the mean of its links'.
    """
    if np.array_equal(old, new):
        return weights
    gaps = action_gaps(new, old)
    links = np.zeros(gaps.shape, np.float32)
    links[np.arange(len(new)), gaps.argmin(axis=1)] = 1
    links[gaps.argmin(axis=0), np.arange(len(old))] = 1
    shares = links / links.sum(axis=0)
    inherited = shares.sum(axis=1, keepdims=True)
    weight = max(name for name in weights if name.startswith("actor.middle."))
    bias = weight.replace("weight", "bias")
    return weights | {
        weight: shares / inherited @ weights[weight],
        bias: shares / inherited @ weights[bias] + np.log(inherited),
    }


def for_new_rays(weights: Weights, old: int, new: int) -> Weights:
    """From a time trial to a race with objects, whose readings start unheeded; or back."""
    firsts = {name: array for name, array in weights.items() if name.endswith("middle.0.weight")}
    return weights | {
        name: np.insert(np.delete(array, slice(new, old), axis=1), [old] * (new - old), 0, axis=1)
        for name, array in firsts.items()
        if new != old
    }


def _network(
    name: str,
    architecture: Architecture,
    extra_inputs: int,
    outputs: int,
    last_gain: float,
    rng: np.random.Generator,
) -> Weights:
    layers, weights = architecture.layers, {}

    def add(layer: str, shape: tuple[int, ...], gain: float = 2**0.5) -> None:
        rows, columns = shape[0], int(np.prod(shape[1:]))
        q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
        matrix = q * np.sign(np.diag(r)) * gain
        matrix = matrix if rows >= columns else matrix.T
        weights[f"{name}.{layer}.weight"] = np.ascontiguousarray(matrix, np.float32).reshape(shape)
        weights[f"{name}.{layer}.bias"] = np.zeros((rows, 1), np.float32)

    def stack(part: str, *widths: int) -> int:
        for index, (columns, rows) in enumerate(pairwise(widths)):
            add(f"{part}.{index}", (rows, columns))
        return widths[-1]

    height, width, channels = architecture.sensors.image_shape
    for index, (filters, kernel, stride) in enumerate(layers.convolutions):
        add(f"convolution.{index}", (filters, kernel, kernel, channels))
        height, width = ((side - kernel) // stride + 1 for side in (height, width))
        channels = filters
    joined = stack("image", height * width * channels, *layers.image)
    joined += stack("lidar", architecture.sensors.readings_size, *layers.lidar)
    last = stack("middle", joined + extra_inputs, *layers.middle)
    add(f"middle.{len(layers.middle)}", (outputs, last), last_gain)
    return weights
