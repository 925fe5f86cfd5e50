"""Commands that are small enough to simulate, and between them reach every kernel."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tests.support.models import read_safetensors
from tests.support.program import EXAMPLES, HIMMELBLAU


@dataclass(frozen=True)
class Job:
    arguments: list
    read: Callable  # the numbers of the answer, from the JSON and the folder
    expected: list | None = None  # without it, devices are compared with each other


def write_data(folder):
    random = np.random.default_rng(1)
    times = np.arange(7.0)
    arrays = {
        "rows": np.float32(random.random((5, 5))),
        "labels": random.integers(3, size=5),
        "many_rows": np.uint8(random.integers(255, size=(33, 5))),
        "many_targets": np.float16(random.random((33, 3))),
        "images": random.random((3, 1, 2, 1)),
        "image_targets": random.random((3, 1)),
        "sequences": np.float32(random.normal(size=(2, 2, 2))),
        "step_targets": np.float32(random.random((2, 2, 3))),
        "times": times,
        "curves": np.array([[2], [3], [4]]) * np.exp(-times / np.array([[1], [2], [3]])),
    }
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def derivatives(answer, _):
    return [answer["value"], *answer["gradient"], *np.ravel(answer["hessian"])]


def best(answer, _):
    return answer["best"]["x"]


def best_value(answer, _):
    return [answer["best"]["value"]]


def root_sizes(answer, _):
    return sorted(np.abs(answer["roots"][0]["x"]))


def fitted(_, folder):
    return np.load(folder / "out.npy")[:, :2].ravel()


def outputs(_, folder):
    return np.load(folder / "out.npy").ravel()


def trained(answer, folder):
    weights, _ = read_safetensors(folder / "model")
    losses = [epoch["loss"] for epoch in answer["epochs"]]
    return np.concatenate([losses, *(weights[name].ravel() for name in sorted(weights))])


def decoded(answer, _):
    (sequence,) = answer["sequences"]
    return [sequence["score"], *sequence["path"]]


FUNCTIONS = "var x; minimize sin(x) + cos(x) + exp(x) + log(x) + lgamma(x) + x^x + tanh(x)"
DECAY = "data t, y; var a = 1, tau = 1.5; fit y = a*exp(-t/tau)"
BOWL = "var x[n] in [-2, 2]; minimize sum((x[i] - 1)^2 for i in 0..n-1)"
WAVE = "var x in [0.6, 0.9]; minimize sin(2*pi*x)"
FEW = ["--starts=3", "--steps=60"]


def bowl(size, *flags):
    return Job(["minimize", "-e", f"const n = {size}; {BOWL}", *flags], best, [1] * size)


RADIUS = (330 / (2 * math.pi)) ** (1 / 3)
SEARCHES = {
    "eval": Job(["eval", "-e", FUNCTIONS, "--at=0.7", "--hessian", "--precision=f32"], derivatives),
    "census": Job(["minimize", HIMMELBLAU, "--starts=9"], best_value, [0]),
    "bfgs": bowl(26, "--starts=2"),
    "constraints": Job(
        ["minimize", EXAMPLES / "can.expr", "--starts=2"], best, [RADIUS, 2 * RADIUS]
    ),
    "solve": Job(["solve", EXAMPLES / "intersections.expr", "--starts=3"], root_sizes, [1, 2]),
    "momentum": bowl(2, "--method=momentum", *FEW),
    "nesterov": Job(
        ["minimize", "-e", WAVE, "--method=nesterov", "--precision=f32", *FEW], best, [0.75]
    ),
    "adam": bowl(257, "--method=adam", "--starts=1", "--steps=2"),
    "fit": Job(["fit", EXAMPLES / "cooling.expr", EXAMPLES / "cooling.csv", "--starts=2"], best),
    "batch fit": Job(
        [
            "fit",
            "-e",
            DECAY,
            "--data=t=times.npy",
            "--data=y=curves.npy",
            "--output=out.npy",
            "--starts=2",
        ],
        fitted,
        [2, 1, 3, 2, 4, 3],
    ),
}

SIGMOID = "input 5; layer a = dense(3, sigmoid)"
SOFTMAX = (
    "input 5; layer a = dense(6, tanh); layer d = dropout(0.2); layer b = dense(3);"
    "layer s = softmax(); loss = euclidean"
)
CONVOLUTION = (
    "input 1, 2, 1; layer a = conv(2, 2, tanh, padding = 1); layer p = maxpool(2);"
    "layer b = conv(1, 1); layer q = avgpool(1); loss = euclidean"
)
LSTM = "input steps, 2; layer a = lstm(3, peephole = true); loss = euclidean"


def training(network, x, y, *flags):
    arguments = [
        "train",
        "-e",
        network,
        f"--x={x}.npy",
        f"--y={y}.npy",
        "--epochs=1",
        "--output=model",
    ]
    return Job([*arguments, "--batch=5", *flags], trained)


STEPS = ["--optimizer=momentum", "--lr=0.5"]
MACHINE = ["--pretrain=rbm", "--rbm-steps=1", "--rbm-k=1", "--rbm-batch=5"]
NETWORKS = {
    "dense": training(SOFTMAX, "many_rows", "many_targets", *STEPS, "--batch=33"),
    "predict": Job(["predict", "model", "--x=rows.npy", "--output=out.npy"], outputs),
    "pretrain": training(SIGMOID, "rows", "labels", "--loss=cross_entropy", *MACHINE),
    "convolution": training(CONVOLUTION, "images", "image_targets", *STEPS),
    "lstm": training(LSTM, "sequences", "step_targets", *STEPS),
    "lstm predict": Job(["predict", "model", "--x=sequences.npy", "--output=out.npy"], outputs),
    "decode": Job(["decode", EXAMPLES / "posteriors.csv", "--transitions=auto"], decoded),
}

JOBS = SEARCHES | NETWORKS
