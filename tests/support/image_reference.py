"""Convolution and pooling in NumPy's f64, as layers of network_reference.py.

Each takes and gives flat rows, and is told the shape of its images by ImageNetwork.
"""

import math
from dataclasses import dataclass

import numpy as np

from tests.support.network_reference import ACTIVATIONS, LOSSES, Dense, Network


def taps(size, stride, height, width):
    """For each place in a window, its elements in all the windows."""
    for i, j in np.ndindex(size, size):
        yield i, j, np.s_[:, :, i : i + stride * height : stride, j : j + stride * width : stride]


@dataclass
class Conv:
    channels: int
    size: int
    activation: str = "identity"
    stride: int = 1
    padding: int = 0

    def __str__(self):
        return (
            f"conv({self.channels}, {self.size}, {self.activation}, "
            f"stride = {self.stride}, padding = {self.padding})"
        )

    def take(self, shape):
        sides = [(side + 2 * self.padding - self.size) // self.stride + 1 for side in shape[1:]]
        self.input, self.output = shape, (self.channels, *sides)
        return self.output

    def apply(self, name, x, weights, _mask):
        kernel, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        edge, places = self.padding, list(taps(self.size, self.stride, *self.output[1:]))
        padded = np.pad(x.reshape(-1, *self.input), [(0, 0), (0, 0), (edge, edge), (edge, edge)])
        sums = sum(np.einsum("oc,nchw->nohw", kernel[..., i, j], padded[at]) for i, j, at in places)
        y, slope = ACTIVATIONS[self.activation](sums + bias[:, None, None])

        def back(dy, gradients):
            dy = dy.reshape(y.shape) * slope
            dx, change = np.zeros(padded.shape), np.zeros(kernel.shape)
            for i, j, at in places:
                change[..., i, j] = np.einsum("nohw,nchw->oc", dy, padded[at])
                dx[at] += np.einsum("nohw,oc->nchw", dy, kernel[..., i, j])
            gradients[f"{name}.weight"], gradients[f"{name}.bias"] = change, dy.sum(axis=(0, 2, 3))
            _, height, width = self.input
            return dx[:, :, edge : edge + height, edge : edge + width].reshape(x.shape)

        return y.reshape(len(x), -1), back


@dataclass
class Pool:
    kind: str
    size: int

    def __str__(self):
        return f"{self.kind}pool({self.size})"

    def take(self, shape):
        self.input, self.output = shape, (shape[0], shape[1] // self.size, shape[2] // self.size)
        return self.output

    def apply(self, _name, x, _weights, _mask):
        images = x.reshape(-1, *self.input)
        places = [at for _, _, at in taps(self.size, self.size, *self.output[1:])]
        squares = np.stack([images[at] for at in places])
        y = squares.max(axis=0) if self.kind == "max" else squares.mean(axis=0)

        def back(dy, _gradients):
            dx, first = np.zeros(images.shape), squares.argmax(axis=0)
            for number, at in enumerate(places):
                share = first == number if self.kind == "max" else 1 / len(places)
                dx[at] = dy.reshape(y.shape) * share
            return dx.reshape(x.shape)

        return y.reshape(len(x), -1), back


class ImageNetwork(Network):
    def __init__(self, shape, layers, loss):
        self.layers = {f"l{number}": layer for number, layer in enumerate(layers)}
        lines = [f"layer {name} = {layer}" for name, layer in self.layers.items()]
        self.source = "\n".join([f"input {', '.join(map(str, shape))}", *lines, f"loss = {loss}"])
        self.loss = LOSSES[loss]
        self.inputs, self.shapes = math.prod(shape), {}
        for name, layer in self.layers.items():
            if isinstance(layer, Conv):
                self.shapes[name] = (layer.channels, shape[0], layer.size, layer.size)
            if isinstance(layer, Dense):
                self.shapes[name], shape = (layer.units, math.prod(shape)), (layer.units,)
            if isinstance(layer, Conv | Pool):
                shape = layer.take(shape)
        self.output_shape, self.outputs = shape, math.prod(shape)

    def draw_weights(self, random):
        weights = {}
        for name, shape in self.shapes.items():
            weights[f"{name}.weight"] = random.normal(0, 1.3 / math.prod(shape[1:]) ** 0.5, shape)
            weights[f"{name}.bias"] = random.normal(0, 0.3, shape[0])
        return weights
