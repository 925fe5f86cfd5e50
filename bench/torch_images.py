"""Convolutional networks in PyTorch."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from networks import Array
from torch_peer import Steps, euclidean, functional

nn = torch.nn


@dataclass
class Derivatives:
    x: Array
    t: Array
    y: Array
    weights: dict[str, Array]
    gradients: dict[str, Array]


def differentiate(
    image: Sequence[int], layers: Sequence[Sequence[Any]], batch: int, precision: str
) -> Derivatives:
    """Draws data and weights that `precision` holds exactly, and then works in f64."""
    torch.manual_seed(0)
    modules: OrderedDict[str, Any] = OrderedDict()
    channels = image[0]
    for number, (kind, *sizes) in enumerate(layers):
        if kind == "conv":
            modules[f"l{number}"], channels = nn.Conv2d(channels, *sizes), sizes[0]
            modules[f"tanh{number}"] = nn.Tanh()
        else:
            modules[f"l{number}"] = (nn.MaxPool2d if kind == "maxpool" else nn.AvgPool2d)(*sizes)
    model = nn.Sequential(modules).double()
    x = torch.randn(batch, *image).double()
    y = model(x)
    t = torch.rand(y.shape).double()
    euclidean(y, t).backward()

    def stored(tensor: Any) -> Array:
        array: Array = tensor.detach().numpy().astype("f8" if precision == "f64" else "f4")
        return array

    weights = {name: stored(each) for name, each in model.named_parameters()}
    gradients = {name: each.grad.numpy() for name, each in model.named_parameters()}
    return Derivatives(stored(x), stored(t), y.detach().numpy(), weights, gradients)


def build_example() -> Any:
    """examples/networks/fashion_conv.expr. A ReLU gives the same after its pool, and costs less."""
    layers = OrderedDict(
        conv1=nn.Conv2d(1, 32, 3, padding=1),
        pool1=nn.MaxPool2d(2),
        relu1=nn.ReLU(inplace=True),
        conv2=nn.Conv2d(32, 64, 3, padding=1),
        pool2=nn.MaxPool2d(2),
        relu2=nn.ReLU(inplace=True),
        flatten=nn.Flatten(),
        fc1=nn.Linear(64 * 7 * 7, 128),
        relu3=nn.ReLU(inplace=True),
        fc2=nn.Linear(128, 10),
    )
    return nn.Sequential(layers)


def place_images(batch: tuple[Array, Array], device: str) -> tuple[Any, Any]:
    x, labels = (torch.tensor(array, device=device) for array in batch)
    return x.reshape(-1, 1, 28, 28), labels


def example_steps(batch: tuple[Array, Array], device: str, channels_last: bool) -> Steps:
    layout = torch.channels_last if channels_last else torch.contiguous_format
    model = build_example().to(device, memory_format=layout)
    x, labels = place_images(batch, device)
    steps = Steps(model, (x.to(memory_format=layout), labels), functional.cross_entropy, device)
    steps.warm(steps.step_any_loss)
    return steps


def example_loss(weights: Mapping[str, Array], batch: tuple[Array, Array]) -> float:
    model = build_example()
    model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    x, labels = place_images(batch, "cpu")
    with torch.no_grad():
        return float(functional.cross_entropy(model(x).double(), labels))
