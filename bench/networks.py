"""Dense ReLU networks, data for them, and their training by scree."""

import json
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, BenchError, Command, run
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Network:
    name: str
    sizes: tuple[int, ...]
    batch: int
    loss: str

    def __str__(self) -> str:
        return f"{'-'.join(map(str, self.sizes))}, batch {self.batch:,}"

    @property
    def weight_count(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    def write(self, folder: Path) -> Path:
        """The layers are fc1, fc2 and so on."""
        first, *hidden, last = self.sizes
        layers = [*(f"dense({units}, relu)" for units in hidden), f"dense({last})"]
        lines = [f"layer fc{number} = {layer}" for number, layer in enumerate(layers, 1)]
        path = folder / f"{self.name}.expr"
        path.write_text("\n".join([f"input {first}", *lines, f"loss = {self.loss}\n"]))
        return path


WIDE = Network("wide", (784, 256, 256, 10), 256, "log_cosh")
NARROW = Network("narrow", (32, 64, 64, 64, 4), 65536, "log_cosh")


@dataclass
class Examples:
    """An epoch's samples, in files; and the first batch of them, in files too and in memory."""

    steps: int
    files: list[Path]
    batch_files: list[Path]
    batch: tuple[Array, Array]


def make_examples(bench: Bench, network: Network, steps: int, labels: bool = False) -> Examples:
    """The targets follow from the inputs, so that training lowers the loss."""
    inputs, outputs = network.sizes[0], network.sizes[-1]
    x = np.random.default_rng(0).standard_normal((steps * network.batch, inputs), np.float32)
    t = x[:, :outputs].copy()
    t = t.argmax(axis=1) * max(outputs // inputs, 1) if labels else t
    batch = x[: network.batch].copy(), t[: network.batch].copy()
    paths = [bench.scratch / f"{name}.npy" for name in ("x", "t", "batch_x", "batch_t")]
    for path, array in zip(paths, (x, t, *batch), strict=True):
        np.save(path, array)
    return Examples(steps, paths[:2], paths[2:], batch)


def train_command(bench: Bench, network: Network, files: list[Path], *flags: object) -> Command:
    """`files` has the inputs and the targets, and then may have those to validate on."""
    source = network.write(bench.scratch)
    names = ("--x", "--y", "--val-x", "--val-y")
    data = [word for pair in zip(names, files, strict=False) for word in pair]
    settings = ["--optimizer", "adam", "--batch", network.batch, "--device", bench.device_index]
    model = model_path(bench, network)
    return [bench.program, "train", source, *data, *settings, *flags, "-o", model, "--json"]


def model_path(bench: Bench, network: Network) -> Path:
    return bench.scratch / f"{network.name}.safetensors"


def read_weights(path: Path) -> dict[str, Array]:
    """Reads a model of f32 without the safetensors package, which `training` must not need."""
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    weights = {}
    for name, entry in header.items():
        stored = content[start:][slice(*entry["data_offsets"])]
        weights[name] = np.frombuffer(stored, "<f4").reshape(entry["shape"]).copy()
    return weights


class ScreeSteps:
    """Real epochs, shuffled. The first warms the device, and is not timed."""

    def __init__(
        self, bench: Bench, network: Network, examples: Examples, math: str, epochs: int
    ) -> None:
        files = [*examples.files, *examples.batch_files]
        self.command = train_command(bench, network, files, "--math", math, "--epochs", epochs + 1)
        self.steps = examples.steps
        self.math = math  # then the one that it really used
        self.batch_loss = np.nan

    def time(self) -> float:
        """The seconds of a step, in the fastest epoch."""
        result = json.loads(run(self.command))
        first, *epochs = result["epochs"]
        if result["steps"] != self.steps * len(result["epochs"]):
            raise BenchError(f"scree took {result['steps']} steps, not {self.steps} an epoch")
        if not float(epochs[-1]["loss"]) < float(first["loss"]):
            raise BenchError(f"scree's loss went from {first['loss']} to {epochs[-1]['loss']}")
        self.math = result["math"]
        self.batch_loss = float(epochs[-1]["val_loss"])
        return min(float(epoch["seconds"]) for epoch in epochs) / self.steps
