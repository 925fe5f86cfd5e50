"""Networks and their training in NumPy's f64, with every derivative worked out on paper."""

import math
from dataclasses import dataclass

import numpy as np

erfc = np.vectorize(math.erfc)


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def log_softmax(y):
    shifted = y - y.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def gelu(x):
    below = erfc(-x / math.sqrt(2)) / 2
    return x * below, below + x * np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi)


# Each gives its value and its slope.
ACTIVATIONS = {
    "identity": lambda x: (x, np.ones_like(x)),
    "sigmoid": lambda x: (sigmoid(x), sigmoid(x) * sigmoid(-x)),
    "tanh": lambda x: (np.tanh(x), np.cosh(x) ** -2),
    "relu": lambda x: (np.maximum(x, 0), np.where(x > 0, 1, 0)),
    "leaky_relu": lambda x: (np.maximum(x, x / 100), np.where(x > 0, 1, 0.01)),
    "gelu": gelu,
    "swish": lambda x: (x * sigmoid(x), sigmoid(x) * (1 + x * sigmoid(-x))),
}


def huber(y, t):
    clipped = np.clip(y - t, -1, 1)
    return clipped * (y - t - clipped / 2), clipped


def binary_focal(y, t):
    p, q, if_one, if_zero = sigmoid(y), sigmoid(-y), np.logaddexp(0, -y), np.logaddexp(0, y)
    slope = (1 - t) * p**2 * (2 * q * if_zero + p) - t * q**2 * (2 * p * if_one + q)
    return t * q**2 * if_one + (1 - t) * p**2 * if_zero, slope


def cross_entropy(y, t):
    log_p = log_softmax(y)
    return -t * log_p, t.sum(axis=1, keepdims=True) * np.exp(log_p) - t


def focal(y, t):
    log_p = log_softmax(y)
    p = np.exp(log_p)
    pull = t * (1 - p) * (1 - p - 2 * p * log_p)
    return -t * (1 - p) ** 2 * log_p, pull.sum(axis=1, keepdims=True) * p - pull


# Each gives terms that add up to the rows' losses, and the derivative of that sum by y.
LOSSES = {
    "euclidean": lambda y, t: ((y - t) ** 2 / 2, y - t),
    "mse": lambda y, t: ((y - t) ** 2, 2 * (y - t)),
    "mae": lambda y, t: (np.abs(y - t), np.sign(y - t)),
    "huber": huber,
    "log_cosh": lambda y, t: (np.log(np.cosh(y - t)), np.tanh(y - t)),
    "binary_cross_entropy": lambda y, t: (np.logaddexp(0, y) - t * y, sigmoid(y) - t),
    "binary_focal": binary_focal,
    "cross_entropy": cross_entropy,
    "focal": focal,
}


# A layer's `apply` gives its output, and a function that takes the derivative by that output, adds
# the layer's gradients to a dictionary, and gives the derivative by its input.


@dataclass
class Dense:
    units: int
    activation: str = "identity"
    function: object = None  # for an activation that is not the library's

    def __str__(self):
        return f"dense({self.units}, {self.activation})"

    def apply(self, name, x, weights, _mask):
        matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        y, slope = (self.function or ACTIVATIONS[self.activation])(x @ matrix.T + bias)

        def back(dy, gradients):
            gradients[f"{name}.weight"] = (dy * slope).T @ x
            gradients[f"{name}.bias"] = (dy * slope).sum(axis=0)
            return (dy * slope) @ matrix

        return y, back


@dataclass
class Dropout:
    rate: float

    def __str__(self):
        return f"dropout({self.rate})"

    def apply(self, _name, x, _weights, mask):
        factor = 1 if mask is None else mask / (1 - self.rate)
        return x * factor, lambda dy, _: dy * factor


class Softmax:
    def __str__(self):
        return "softmax()"

    def apply(self, _name, x, _weights, _mask):
        p = np.exp(log_softmax(x))
        return p, lambda dy, _: p * (dy - (dy * p).sum(axis=1, keepdims=True))


def sgd(_state, gradient, _step):
    return gradient


def momentum(state, gradient, _step):
    state["velocity"] = 0.9 * state.get("velocity", 0) + gradient
    return state["velocity"]


def adam(state, gradient, step):
    state["mean"] = 0.9 * state.get("mean", 0) + 0.1 * gradient
    state["square"] = 0.999 * state.get("square", 0) + 0.001 * gradient**2
    return state["mean"] / (1 - 0.9**step) / (np.sqrt(state["square"] / (1 - 0.999**step)) + 1e-8)


OPTIMIZERS = {"sgd": sgd, "momentum": momentum, "adam": adam}


class Network:
    """The layers are named l0, l1 and so on. `loss` is a library name, or a function like those."""

    def __init__(self, inputs, layers, loss, definitions=""):
        self.inputs = inputs
        self.layers = {f"l{number}": layer for number, layer in enumerate(layers)}
        self.dense = {name: each for name, each in self.layers.items() if isinstance(each, Dense)}
        self.outputs = list(self.dense.values())[-1].units
        self.loss = LOSSES.get(loss, loss)
        lines = [f"layer {name} = {layer}" for name, layer in self.layers.items()]
        choice = f"loss = {loss}" if loss in LOSSES else ""
        self.source = "\n".join([definitions, f"input {inputs}", *lines, choice])

    def draw_weights(self, random):
        weights, inputs = {}, self.inputs
        for name, layer in self.dense.items():
            weights[f"{name}.weight"] = random.normal(0, 1.3 / inputs**0.5, (layer.units, inputs))
            weights[f"{name}.bias"] = random.normal(0, 0.3, layer.units)
            inputs = layer.units
        return weights

    def forward(self, weights, x, mask=None):
        backs = []
        for name, layer in self.layers.items():
            x, back = layer.apply(name, x, weights, mask)
            backs.append(back)
        return x, backs

    def differentiate(self, weights, x, t, mask=None):
        """The mean loss of these samples, and its gradients. With no mask, dropout is off."""
        y, backs = self.forward(weights, x, mask)
        terms, dy = self.loss(y, t.astype(float) if t.ndim == 2 else one_hot(t, self.outputs))
        gradients, dy = {}, dy / len(x)
        for back in reversed(backs):
            dy = back(dy, gradients)
        return terms.sum() / len(x), gradients

    def train(self, weights, x, t, batch, optimizer, rate, epochs, masks=None):
        """Gives the new weights, and each epoch's mean loss. `masks` has a row for each sample."""
        weights = {name: array.astype(float) for name, array in weights.items()}
        states = {name: {} for name in weights}
        losses, step = np.zeros(epochs), 0
        for epoch in range(epochs):
            for first in range(0, len(x), batch):
                rows = slice(first, first + batch)
                mask = None if masks is None else masks[rows]
                loss, gradients = self.differentiate(weights, x[rows], t[rows], mask)
                losses[epoch] += loss * len(x[rows]) / len(x)
                step += 1
                for name, gradient in gradients.items():
                    weights[name] -= rate * OPTIMIZERS[optimizer](states[name], gradient, step)
        return weights, losses


def one_hot(labels, classes):
    return (labels[:, None] == np.arange(classes)).astype(float)
