"""Recurrent networks in NumPy. All is analytic, so a complex step gives exact derivatives."""

from dataclasses import dataclass

import numpy as np


def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


@dataclass
class Lstm:
    units: int
    direction: str = "forward"
    peephole: bool = False

    def __str__(self):
        peephole = str(self.peephole).lower()
        return f"lstm({self.units}, direction = {self.direction}, peephole = {peephole})"

    @property
    def halves(self):
        """The ending of each one's names, and its order in time."""
        if self.direction == "both":
            return {"_l0": 1, "_l0_reverse": -1}
        return {"_l0": 1 if self.direction == "forward" else -1}

    @property
    def outputs(self):
        return self.units * len(self.halves)

    def shapes(self, inputs):
        n = self.units
        half = {"weight_ih": (4 * n, inputs), "weight_hh": (4 * n, n)}
        half |= {"bias_ih": (4 * n,), "bias_hh": (4 * n,)}
        half |= {"peephole": (3, n)} if self.peephole else {}
        return {name + end: shape for end in self.halves for name, shape in half.items()}

    def walk(self, w, end, x):
        sums = x @ w["weight_ih" + end].T + w["bias_ih" + end] + w["bias_hh" + end]
        peep_i, peep_f, peep_o = w["peephole" + end] if self.peephole else (0, 0, 0)
        h = c = np.zeros((len(x), self.units))
        outputs = []
        for step in range(x.shape[1]):
            i, f, g, o = np.split(sums[:, step] + h @ w["weight_hh" + end].T, 4, axis=1)
            c = sigmoid(f + peep_f * c) * c + sigmoid(i + peep_i * c) * np.tanh(g)
            h = sigmoid(o + peep_o * c) * np.tanh(c)
            outputs.append(h)
        return np.stack(outputs, axis=1)

    def apply(self, w, x):
        halves = [self.walk(w, end, x[:, ::way])[:, ::way] for end, way in self.halves.items()]
        return np.concatenate(halves, axis=2)


@dataclass
class Tanh:
    outputs: int

    def __str__(self):
        return f"dense({self.outputs}, tanh)"

    def shapes(self, inputs):
        return {"weight": (self.outputs, inputs), "bias": (self.outputs,)}

    def apply(self, w, x):
        return np.tanh(x @ w["weight"].T + w["bias"])


class Recurrent:
    """The layers are named l0, l1 and so on. Inputs are (batch, steps, features)."""

    def __init__(self, inputs, *layers):
        self.inputs, self.outputs = inputs, layers[-1].outputs
        self.layers = {f"l{number}.": layer for number, layer in enumerate(layers)}
        lines = [f"layer {name[:-1]} = {layer}" for name, layer in self.layers.items()]
        self.source = "\n".join([f"input steps, {inputs}", *lines, "loss(y, t) = (y - t)^2/2"])

    def draw_weights(self, random):
        weights, inputs = {}, self.inputs
        for prefix, layer in self.layers.items():
            for name, shape in layer.shapes(inputs).items():
                weights[prefix + name] = random.normal(0, max(shape[-1], 4) ** -0.5, shape)
            inputs = layer.outputs
        return weights

    def predict(self, weights, x):
        x = x.astype(float)
        for prefix, layer in self.layers.items():
            x = layer.apply({key.removeprefix(prefix): w for key, w in weights.items()}, x)
        return x

    def loss(self, weights, x, t):
        return ((self.predict(weights, x) - t) ** 2).sum() / 2 / len(x)

    def slope(self, weights, x, t, name, direction):
        moved = {**weights, name: weights[name] + 1e-30j * direction}
        return self.loss(moved, x, t).imag * 1e30
