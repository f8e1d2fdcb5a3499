"""An actor or a critic in torch: its outputs, and Adam's steps on it."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import conv2d, huber_loss, linear, mse_loss
from torch.optim.adam import adam

from agents.deep.architecture import Architecture, Weights
from agents.deep.experience import LearnerState
from sim.race.sensors import Observations, blank_observations
from tracks.errors import InputError

MID_GREY, CONTRAST = 100, 1 / 64
FEW_PATCHES = 4
ADAM_SLOTS = ("mean", "square", "step")
VALUE_LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "huber": huber_loss,
    "mean squared error": mse_loss,
}


class Inputs(NamedTuple):
    """Observations as tensors, with a row for each."""

    images: Tensor
    readings: Tensor

    def at(self, rows: Tensor) -> "Inputs":
        return Inputs(
            *(part.index_select(0, rows) if part.numel() else part[: len(rows)] for part in self)
        )


class Network:
    """On the processor, its tensors share their memory with the arrays that it was given."""

    def __init__(
        self, name: str, weights: Weights, architecture: Architecture, device: str
    ) -> None:
        self._name, self._layers, self.device = name, architecture.layers, device
        self._head = architecture.head
        self.weights = {
            key.removeprefix(f"{name}."): torch.from_numpy(array).to(device)
            for key, array in weights.items()
            if key.startswith(f"{name}.")
        }
        is_halved = architecture.image and _is_quick_at_bfloat16(device)
        self._precision = torch.bfloat16 if is_halved else torch.float32

    def tensor(self, array: NDArray[Any]) -> Tensor:
        single = array.astype(np.float32) if array.dtype == np.float64 else array
        return torch.from_numpy(single).to(self.device)

    def inputs(self, observations: Observations) -> Inputs:
        images, readings = self.tensor(observations.images), self.tensor(observations.readings)
        return Inputs(images.flatten(0, -4), readings.flatten(0, -2))

    def __call__(self, inputs: Inputs, extras: Tensor | None = None) -> Tensor:
        """The outputs, with a column for each row of `inputs`: the faster way round for so few."""
        return self.conclude(self.embed(inputs), extras)

    def embed(self, inputs: Inputs) -> Tensor:
        layers, parts = self._layers, []
        if layers.convolutions:
            signal = inputs.images
            for index, (_, kernel, stride) in enumerate(layers.convolutions):
                weight, bias = self._layer(f"convolution.{index}")
                if stride > 1 and kernel % stride == 0:
                    signal, weight, stride = _folded(signal, stride), _folded(weight, stride), 1
                if index == 0:
                    signal = signal.to(self._precision, copy=True).sub_(MID_GREY)
                    weight = weight * CONTRAST  # which is far smaller than the images
                signal = _rectified_convolution(signal, weight, bias[:, 0], stride)
            parts.append(self._stack("image", layers.image, signal.flatten(1).T))
        if inputs.readings.numel():
            parts.append(self._stack("lidar", layers.lidar, inputs.readings.T.to(self._precision)))
        return torch.cat(parts) if len(parts) > 1 else parts[0]

    def conclude(self, embedding: Tensor, extras: Tensor | None = None) -> Tensor:
        """`extras` are a critic's further inputs, in columns."""
        if extras is not None:
            embedding = torch.cat([embedding, extras.to(self._precision)])
        signal = self._stack("middle", self._layers.middle, embedding)
        last = f"middle.{len(self._layers.middle)}"
        weight, bias = self.weights[f"{last}.weight"], self.weights[f"{last}.bias"]
        return torch.addmm(bias, weight, signal.float())

    @torch.no_grad()
    def outputs(
        self, observations: Observations, embeddings: list[Tensor] | None = None
    ) -> NDArray[np.float32]:
        """Adds what it made of the observations to `embeddings`."""
        embedding = self.embed(self.inputs(observations))
        if embeddings is not None:
            embeddings.append(embedding)
        return self.conclude(embedding).cpu().numpy()

    @torch.no_grad()
    def values(self, embeddings: list[Tensor], hints: NDArray[np.float32]) -> NDArray[np.float32]:
        """A critic's, indexed [time, car] as `hints` is."""
        pairs = zip(embeddings, self.tensor(hints), strict=True)
        return torch.cat([self.conclude(seen, extras.T) for seen, extras in pairs]).cpu().numpy()

    def saliency(self, inputs: Inputs) -> NDArray[np.float32]:
        """For one observation: how strongly each pixel sways its best action, or its steering."""
        images = inputs.images.float().requires_grad_()
        outputs = self(Inputs(images, inputs.readings))[:, 0]
        swayed = outputs.max() - outputs.mean() if self._head == "categorical" else outputs[0]
        return torch.autograd.grad(swayed, images)[0][0].abs().cpu().numpy()

    def store(self, weights: Weights) -> None:
        _store(weights, {f"{self._name}.{key}": tensor for key, tensor in self.weights.items()})

    def _stack(self, part: str, widths: tuple[int, ...], signal: Tensor) -> Tensor:
        for index in range(len(widths)):
            weight, bias = self._layer(f"{part}.{index}")
            signal = torch.addmm(bias, weight, signal).relu_()
        return signal

    def _layer(self, name: str) -> tuple[Tensor, Tensor]:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        if self._precision is torch.float32:
            return weight, bias
        return weight.to(self._precision), bias.to(self._precision)


class Trainee(Network):
    """A network that learns. `keep` brings the arrays of its state up to date."""

    def __init__(
        self, name: str, state: LearnerState, architecture: Architecture, device: str
    ) -> None:
        super().__init__(name, state.weights, architecture, device)
        self._state, self._adam = state, {}
        for key, tensor in self.weights.items():
            tensor.requires_grad_()
            for slot, shape in zip(ADAM_SLOTS, (tensor.shape, tensor.shape, (1,)), strict=True):
                array = state.adam.setdefault(f"{slot}.{name}.{key}", np.zeros(shape, np.float32))
                self._adam[f"{slot}.{name}.{key}"] = torch.from_numpy(array).to(device)
        self.rows = [
            (tensor, *(self._adam[f"{slot}.{name}.{key}"] for slot in ADAM_SLOTS))
            for key, tensor in self.weights.items()
        ]
        """Each weight, with what Adam keeps for it."""

    def keep(self) -> None:
        self.store(self._state.weights)
        _store(self._state.adam, self._adam)


def descend(loss: Tensor, lr: float, *trainees: Trainee) -> None:
    """One step of Adam: the function, since the class takes a second to import torch's compiler."""
    rows = [row for trainee in trainees for row in trainee.rows]
    found = torch.autograd.grad(loss, [row[0] for row in rows], allow_unused=True)
    used = [
        (slope.contiguous(), *row)
        for slope, row in zip(found, rows, strict=True)
        if slope is not None
    ]
    gradients, weights, means, squares, steps = map(list, zip(*used, strict=True))
    adam(
        weights, gradients, means, squares, [], steps, fused=True,
        lr=lr, beta1=0.9, beta2=0.999, eps=1e-5, weight_decay=0, amsgrad=False, maximize=False,
    )  # fmt: skip


def choose_device(wanted: str, weights: Weights, architecture: Architecture, batch: int) -> str:
    """For "auto", whichever takes the least time over a minibatch. Rays never gain from a GPU."""
    if wanted == "cpu" or (wanted == "auto" and not architecture.image):
        return "cpu"
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    found = accelerator.type if accelerator else "cpu"
    if wanted not in ("auto", found):
        raise InputError(f"The device is {wanted}, and torch finds none here. Set it to auto.")
    if found == "cpu" or wanted != "auto":
        return found

    def seconds(device: str) -> float:
        state = LearnerState({name: array.copy() for name, array in weights.items()})
        actor, least = Trainee("actor", state, architecture, device), math.inf
        inputs = actor.inputs(blank_observations(architecture.sensors, min(batch, 512)))
        for _ in range(4):
            started = time.perf_counter()
            descend(actor(inputs).sum(), 0, actor)
            next(iter(actor.weights.values())).sum().item()  # waits for the device
            least = min(least, time.perf_counter() - started)
        return least

    try:
        return min(("cpu", found), key=seconds)
    except RuntimeError:  # it is out of memory, or too old for this torch
        return "cpu"


def _rectified_convolution(grids: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
    """The channels stay last in memory, which is faster. So is a plain product, for few patches."""
    side = weight.shape[1]
    rows, columns = (range(0, size - side + 1, stride) for size in grids.shape[1:3])
    if len(rows) * len(columns) > FEW_PATCHES:
        grids, weight = grids.permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2)
        return conv2d(grids, weight, bias, stride).relu_().permute(0, 2, 3, 1)
    patches = torch.stack([grids[:, y : y + side, x : x + side] for y in rows for x in columns], 1)
    signal = linear(patches.view(-1, weight[0].numel()), weight.flatten(1), bias).relu_()
    return signal.view(len(grids), len(rows), len(columns), -1)


def _folded(grids: Tensor, side: int) -> Tensor:
    """Each square of pixels as the channels of one, so that a stride becomes 1, which is faster."""
    count, rows, columns = len(grids), grids.shape[1] // side, grids.shape[2] // side
    runs = grids[:, : rows * side, : columns * side].reshape(count, rows, side, columns, -1)
    if runs.dtype is torch.uint8 and runs.shape[-1] % 4 == 0:  # four bytes move as fast as one
        return runs.view(torch.int32).transpose(2, 3).contiguous().flatten(3).view(torch.uint8)
    return runs.transpose(2, 3).flatten(3)


def _is_quick_at_bfloat16(device: str) -> bool:
    if device == "cpu":
        return any(torch.cpu.get_capabilities().get(kind) for kind in ("avx512_bf16", "amx_bf16"))
    return device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)


def _store(arrays: Weights, tensors: dict[str, Tensor]) -> None:
    for name, tensor in tensors.items():
        if not tensor.is_cpu:
            arrays[name][:] = tensor.detach().cpu().numpy()
