"""Convolution: agreement with PyTorch, a training step beside PyTorch's, and Fashion-MNIST."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fashion
import numpy as np
import training
from harness import ROOT, Bench, BenchError, Timer, best_times, run, show
from networks import Array, Network, ScreeSteps, make_examples, model_path, read_weights

EPOCHS = 5
ACCURACY = 0.9
SPEED = 0.7  # times PyTorch's
STEPS = (20, 200)  # of a timed epoch, on a CPU and on a GPU
TOLERANCES = {"f64": 1e-11, "f32": 1e-4, "tf32": 1e-2, "bf16": 5e-2}  # of a tensor's greatest


@dataclass(frozen=True)
class Example(Network):
    """`sizes` has only the inputs and the outputs."""

    def __str__(self) -> str:
        return f"{self.name}, batch {self.batch}"

    def write(self, folder: Path) -> Path:
        return ROOT / "examples" / "networks" / f"{self.name}.expr"


EXAMPLE = Example("fashion_conv", (784, 10), 128, "cross_entropy")


@dataclass(frozen=True)
class Case:
    """A layer is a pool and its size, or conv and its channels, size, stride and padding."""

    name: str
    batch: int
    image: tuple[int, int, int]
    layers: tuple[tuple[Any, ...], ...]

    def source(self) -> str:
        lines = [f"input {', '.join(map(str, self.image))}"]
        for number, (kind, *sizes) in enumerate(self.layers):
            arguments = [*sizes[:2], "tanh", *sizes[2:]] if kind == "conv" else sizes
            lines.append(f"layer l{number} = {kind}({', '.join(map(str, arguments))})")
        return "\n".join([*lines, "loss = euclidean\n"])


# Rounding may change which element a maxpool chooses, so only a first layer is one.
CASES = (
    Case(
        "strided",
        37,
        (3, 47, 35),
        (("maxpool", 2), ("conv", 7, 3, 1, 2), ("conv", 35, 5, 2, 1), ("conv", 3, 2, 3, 3)),
    ),
    Case("wide", 131, (5, 11, 8), (("conv", 70, 1, 1, 0), ("conv", 67, 4, 1, 1), ("avgpool", 3))),
)
IN_F64 = Case(
    "pooled", 5, (1, 20, 29), (("conv", 9, 4, 1, 0), ("maxpool", 3), ("conv", 2, 5, 1, 0))
)


def compare(bench: Bench, case: Case, mode: str) -> None:
    """One step of SGD at a rate of 1 gives the gradient."""
    import torch_images
    from safetensors.numpy import load_file, save_file

    precision, math = ("f64", "f32") if mode == "f64" else ("f32", mode)
    peer = torch_images.differentiate(case.image, case.layers, case.batch, precision)
    names = ("net.expr", "x.npy", "t.npy", "y.npy", "old.safetensors", "new.safetensors")
    source, x, t, y, old, new = (bench.scratch / name for name in names)
    source.write_text(case.source())
    np.save(x, peer.x)
    np.save(t, peer.t)
    save_file(peer.weights, old)
    flags = ["--x", x, "--precision", precision, "--device", bench.device_index]
    flags += ["--math", math] if math != "f32" else []
    run([bench.program, "predict", source, "--weights", old, *flags, "-o", y])
    flags += ["--optimizer", "sgd", "--lr", 1, "--epochs", 1, "--batch", case.batch]
    run([bench.program, "train", source, "--init", old, "--y", t, *flags, "-o", new])
    pairs = [(np.load(y), peer.y)]
    pairs += [(peer.weights[k] - after, peer.gradients[k]) for k, after in load_file(new).items()]
    error = np.max([np.abs(got - wanted).max() / np.abs(wanted).max() for got, wanted in pairs])
    if not error <= TOLERANCES[mode]:
        raise BenchError(f"{case.name}, in {mode}, differs from PyTorch by {error:.1e}")
    label = f"Convolution, {mode}: outputs and gradients less PyTorch's"
    bench.judge_difference(label, error, TOLERANCES[mode])


def measure_agreement(bench: Bench) -> None:
    if not bench.peers:
        show("PyTorch", "skipped", "--no-peers")
        return
    compare(bench, IN_F64, "f64")
    for case in CASES:
        for math in filter(bench.wants, bench.math_modes):
            compare(bench, case, math)


def peer_timers(
    bench: Bench, batch: tuple[Array, Array], math: str, steps: int
) -> dict[str, Timer]:
    import torch_images
    import torch_peer

    device = torch_peer.prepare(bench, math)
    return {
        name: partial(
            torch_images.example_steps(batch, device, channels_last).time,
            steps,
            training.count_epochs(bench),
        )
        for name, channels_last in (("PyTorch", False), ("PyTorch, channels_last", True))
    }


def measure_step(bench: Bench) -> None:
    training.show_peer(bench)
    examples = make_examples(bench, EXAMPLE, 2 if bench.quick else STEPS[not bench.on_cpu], True)
    show("the example", f"{examples.steps} steps an epoch", str(EXAMPLE))
    for math in filter(bench.wants, bench.math_modes):
        scree = ScreeSteps(bench, EXAMPLE, examples, math, training.count_epochs(bench))
        has_peers = bench.peers and math != "bf16"
        peers = peer_timers(bench, examples.batch, math, examples.steps) if has_peers else {}
        times = best_times({"scree": scree.time, **peers}, bench.repeats if bench.on_cpu else 1)
        training.show_times(bench, scree, math, times)
        if has_peers:
            import torch_images

            weights = read_weights(model_path(bench, EXAMPLE))
            training.check_same_loss(scree, torch_images.example_loss(weights, examples.batch))
            times = {"scree": times["scree"], "PyTorch": min(times[name] for name in peers)}
        training.report_step(bench, f"Convolution, {math}", times, SPEED)


def measure_accuracy(bench: Bench) -> None:
    fashion.judge_training(bench, "Convolution", EXAMPLE, 1 if bench.quick else EPOCHS, ACCURACY)
