"""Gauss-Newton products and Hessian-free steps in NumPy's f64, and two networks to try them on.
Params choose among activations and losses, since each other source is a program to build."""

import math

import numpy as np

from tests.support import network_reference
from tests.support.keyed_random import DROPOUT_STREAM, WORD, draw_bits
from tests.support.network_reference import ACTIVATIONS, Dense, Dropout, Softmax, sigmoid

KINDS = ["identity", "sigmoid", "tanh", "relu", "leaky_relu", "swish"]

# Each has its formula, its value and slope, and its second derivative.
ELEMENT_LOSSES = {
    "euclidean": ("euclidean(y, t)", network_reference.LOSSES["euclidean"], np.ones_like),
    "binary_cross_entropy": (
        "binary_cross_entropy(y, t)",
        network_reference.LOSSES["binary_cross_entropy"],
        lambda y: sigmoid(y) * sigmoid(-y),
    ),
    "poisson": ("exp(y) - t*y", lambda y, t: (np.exp(y) - t * y, np.exp(y) - t), np.exp),
    "wavy": (
        "t*y + 9*cos(y)",
        lambda y, t: (t * y + 9 * np.cos(y), t - 9 * np.sin(y)),
        lambda y: -9 * np.cos(y),
    ),
    "flat": ("1 + 1e-30*y^2", None, None),
    "root": ("sqrt(y - t)", None, None),
    "steep": ("1e200*(y - t)^2", None, None),
}


def choose(param, formulas):
    *others, last = formulas
    tests = "".join(f"if({param} == {k}, {formula}, " for k, formula in enumerate(others))
    return tests + last + ")" * len(others)


class Model(network_reference.Network):
    """Its vectors have each weight and bias in turn. `masks` has an array for each dropout."""

    def __init__(self, inputs, layers, loss, curvature, definitions, params=()):
        super().__init__(inputs, layers, loss, definitions)
        self.curvature, self.params = curvature, list(params)
        drawn = self.draw_weights(np.random.default_rng(0))
        self.shapes = {name: array.shape for name, array in drawn.items()}

    def join(self, tensors):
        return np.concatenate([tensors[name].ravel() for name in self.shapes])

    def split(self, vector):
        ends = np.cumsum([math.prod(shape) for shape in self.shapes.values()])
        parts = zip(self.shapes.items(), np.split(vector, ends[:-1]), strict=True)
        return {name: part.reshape(shape) for (name, shape), part in parts}

    def draw_masks(self, seed, step, rows):
        masks, width = {}, self.inputs
        for number, (name, layer) in enumerate(self.layers.items()):
            width = getattr(layer, "units", width)
            if isinstance(layer, Dropout):
                bits = draw_bits(seed, DROPOUT_STREAM, step, number, (rows, width))
                masks[name] = bits >= int(layer.rate * WORD)
        return masks

    def run(self, theta, x, masks, direction=None):
        """The outputs, their tangents, and a function that takes a delta to a gradient."""
        weights, backs = self.split(theta), []
        rates = self.split(np.zeros_like(theta) if direction is None else direction)
        tangent = np.zeros_like(x)
        for name, layer in self.layers.items():
            y, back = layer.apply(name, x, weights, masks.get(name))
            if isinstance(layer, Dense):
                matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
                _, slope = layer.function(x @ matrix.T + bias)
                direct = x @ rates[f"{name}.weight"].T + rates[f"{name}.bias"]
                tangent = slope * (direct + tangent @ matrix.T)
            else:
                tangent = back(tangent, {})  # their Jacobians are symmetric
            x = y
            backs.append(back)

        def pull(delta):
            gradients = {}
            for back in reversed(backs):
                delta = back(delta, gradients)
            return self.join(gradients)

        return x, tangent, pull

    def mean_loss(self, theta, sample):
        y = self.run(theta, sample.x, sample.masks)[0]
        return self.loss(y, sample.t)[0].sum() / sample.size

    def gradient(self, theta, sample):
        y, _, pull = self.run(theta, sample.x, sample.masks)
        return pull(self.loss(y, sample.t)[1]) / sample.size

    def product(self, theta, sample, direction):
        y, tangent, pull = self.run(theta, sample.x, sample.masks, direction)
        return pull(self.curvature(y, sample.t, tangent)) / sample.size


class Sample:
    """x and t are [samples, features] or [samples, steps, features]; each mask has all the rows."""

    def __init__(self, x, t, masks, first=0, size=None):
        self.size = len(x) if size is None else size
        steps = math.prod(x.shape[1:-1])
        rows = slice(first * steps, (first + self.size) * steps)
        self.x, self.t = x.reshape(-1, x.shape[-1])[rows], t.reshape(-1, t.shape[-1])[rows]
        self.masks = {name: mask[rows] for name, mask in masks.items()}


def element_model(hidden="tanh", last="identity", loss="euclidean"):
    formulas = [each[0] for each in ELEMENT_LOSSES.values()]
    definitions = f"""param hidden = 0, last = 0, chosen = 0
        inner(x) = {choose("hidden", [f"{kind}(x)" for kind in KINDS])}
        outer(x) = {choose("last", [f"{kind}(x)" for kind in KINDS])}
        loss(y, t) = {choose("chosen", formulas)}"""
    layers = [Dense(19, "inner", ACTIVATIONS[hidden]), Dense(5, "outer", ACTIVATIONS[last])]
    choices = KINDS.index(hidden), KINDS.index(last), list(ELEMENT_LOSSES).index(loss)
    params = [f"{name}={k}" for name, k in zip(("hidden", "last", "chosen"), choices, strict=True)]
    _, function, second = ELEMENT_LOSSES[loss]
    return Model(7, layers, function, lambda y, _, v: second(y) * v, definitions, params)


def row_model():
    """For sequences, with dropout on the input, on a softmax and on the output."""

    def bends(y):
        return -np.diff(np.pad(np.diff(y), [(0, 0), (1, 1)]))

    def loss(y, t):
        terms, slope = network_reference.cross_entropy(y, t)
        return terms.sum(axis=1) + (np.diff(y) ** 2).sum(axis=1) / 20, slope + bends(y) / 10

    def curvature(y, t, v):
        p = np.exp(network_reference.log_softmax(y))
        spread = p * (v - (p * v).sum(axis=1, keepdims=True))
        return t.sum(axis=1, keepdims=True) * spread + bends(v) / 10

    definitions = """loss(y[k], t[k]) = sum((y[i] - y[i - 1])^2 for i in 1..k-1)/20
        + sum(t[i]*(logsumexp(y) - y[i]) for i in 0..k-1 if not t[i] == 0)"""
    first, last = Dense(11, "swish", ACTIVATIONS["swish"]), Dense(6, "tanh", ACTIVATIONS["tanh"])
    layers = [Dropout(0.125), first, Softmax(), Dropout(0.25), last, Dropout(0.1)]
    model = Model(7, layers, loss, curvature, definitions)
    model.source = model.source.replace("input 7", "input steps, 7")
    return model


KEPT = {math.ceil(1.3**j) for j in range(22)}


def conjugate_gradients(multiply, phi, gradient, x):
    """The iterates that are kept, and whether every curvature was positive."""
    residual = -gradient - multiply(x)
    direction, iterates = residual, [x]
    phis = [phi(x)]
    is_convex = True
    for i in range(1, 250):
        product = multiply(direction)
        if not (is_convex := direction @ product > 0):
            break
        length = residual @ residual / (direction @ product)
        x, old, residual = x + length * direction, residual, residual - length * product
        direction = residual + residual @ residual / (old @ old) * direction
        iterates.append(x)
        phis.append(phi(x))
        k = max(10, i // 10)
        if i >= k and phis[i] < 0 and (phis[i] - phis[i - k]) / phis[i] < 0.0005 * k:
            break
    return [each for i, each in enumerate(iterates[:-1]) if i in KEPT] + [x], is_convex


class HessianFree:
    """`events` says which of the method's branches were taken."""

    def __init__(self, model, theta):
        self.model, self.theta = model, theta
        self.damping, self.solution, self.events = 1.0, np.zeros_like(theta), set()

    def step(self, batch, few):
        """Gives the batch's mean loss before the step."""

        def multiply(v):
            return self.model.product(self.theta, few, v) + self.damping * v

        def phi(move):
            return move @ multiply(move) / 2 + gradient @ move

        @np.errstate(over="ignore")  # an infinite loss only rules out its move
        def loss(move):
            return self.model.mean_loss(self.theta + move, batch)

        before, gradient = loss(0), self.model.gradient(self.theta, batch)
        iterates, is_convex = conjugate_gradients(multiply, phi, gradient, 0.95 * self.solution)
        move = self.solution = iterates.pop()
        for earlier in reversed(iterates):
            if abs(phi(earlier) - phi(move)) < 1e-5 * abs(phi(move)):
                self.events.add("passed a tie")
                continue
            if loss(earlier) >= loss(move):
                break
            move = earlier
            self.events.add("backtracked")
        ratio = math.nan
        for j in range(30):
            short = 0.8**j * move
            if loss(short) < before:
                ratio = (loss(short) - before) / phi(short)
                self.theta = self.theta + short
                self.events.add("shortened" if j else "whole")
                break
        if math.isnan(ratio) or not is_convex:
            ratio, self.solution = math.nan, np.zeros_like(move)
            self.events.add("rejected" if is_convex else "not convex")
        factor = 2 / 3 if ratio > 0.75 else 1 if ratio >= 0.25 else 1.5
        self.damping *= factor
        self.events.add(f"damping times {factor:.1f}")
        return before

    def train(self, x, t, batch, few, epochs, seed=0):
        """In the samples' order. Gives each epoch's mean loss."""
        steps, losses = -(-len(x) // batch), np.zeros(epochs)
        for number in range(epochs * steps):
            epoch, place = divmod(number, steps)
            chosen = slice(place * len(x) // steps, (place + 1) * len(x) // steps)
            size = len(x[chosen])
            masks = self.model.draw_masks(seed, number + 1, math.prod(x[chosen].shape[:-1]))
            data, count = (x[chosen], t[chosen], masks), min(few, size)
            part = Sample(*data, min(epoch % -(-size // count) * count, size - count), count)
            losses[epoch] += self.step(Sample(*data), part) * size / len(x)
        return losses
