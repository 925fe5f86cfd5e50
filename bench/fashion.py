"""Fashion-MNIST: accuracy, model files that pass to and from PyTorch, and training's memory."""

import gzip
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from figures import duration
from harness import Bench, BenchError, peak_megabytes, run, show
from networks import NARROW, WIDE, Array, Network, make_examples, model_path, train_command

FOLDER = Path(os.environ.get("SCREE_FASHION", "/usr/share/datasets/fashion-mnist"))
PARTS = ("images-idx3", "labels-idx1")
FILES = [FOLDER / f"{split}-{part}-ubyte.gz" for split in ("train", "t10k") for part in PARTS]
NETWORK = replace(WIDE, name="fashion", loss="cross_entropy")
EPOCHS = 15
ACCURACY = 0.88
TOLERANCE = 1e-5  # of an output, relative to the greatest
SPARE_MEGABYTES = 300
NARROW_STEPS = 64


def check_present() -> None:
    for path in FILES:
        if not path.is_file():
            raise BenchError(
                f"there is no {path}: install Debian's dataset-fashion-mnist, or set SCREE_FASHION"
            )


def read_idx(path: Path) -> Array:
    content = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape)


def predict(bench: Bench, *model: object) -> Array:
    """scree's outputs for the test images."""
    out = bench.scratch / "outputs.npy"
    out.unlink(missing_ok=True)
    flags = ["--x", FILES[2], "-o", out, "--device", bench.device_index]
    run([bench.program, "predict", *model, *flags])
    outputs: Array = np.load(out)
    return outputs


def judge_same(bench: Bench, outputs: Array, wanted: Array) -> None:
    error = np.abs(outputs - wanted).max() / np.abs(wanted).max()
    bench.judge_difference("Outputs less PyTorch's, with either's weights", error, TOLERANCE)


def exchange_with_torch(bench: Bench, outputs: Array) -> None:
    import torch
    import torch_peer
    from safetensors.torch import load_file, save_file

    torch_peer.prepare(bench)
    x = torch.tensor(read_idx(FILES[2])).flatten(1) / 255
    model = torch_peer.build(NETWORK, "cpu")
    try:
        model.load_state_dict(load_file(model_path(bench, NETWORK)), strict=True)
    except RuntimeError as error:
        raise BenchError(f"PyTorch refuses scree's model: {error}") from error
    judge_same(bench, outputs, model(x).detach().numpy())

    model = torch_peer.build(NETWORK, "cpu")
    weights = bench.scratch / "torch.safetensors"
    save_file(model.state_dict(), weights)
    outputs = predict(bench, NETWORK.write(bench.scratch), "--weights", weights)
    judge_same(bench, outputs, model(x).detach().numpy())


def judge_training(
    bench: Bench, title: str, network: Network, epoch_count: int, least: float
) -> Array:
    """Gives the trained network's outputs for the test images."""
    check_present()
    command = train_command(bench, network, FILES, "--epochs", epoch_count)
    epochs = json.loads(run(command))["epochs"]
    seconds = sum(epoch["seconds"] for epoch in epochs)
    show(f"{len(epochs)} epochs", f"{seconds:.2f} s", str(network))

    outputs = predict(bench, model_path(bench, network))
    accuracy = np.mean(outputs.argmax(axis=1) == read_idx(FILES[3]))
    reported = [epoch["val_accuracy"] for epoch in epochs]
    if not abs(accuracy - reported[-1]) <= 3 / len(outputs):
        raise BenchError(f"train reports an accuracy of {reported[-1]}, but predict has {accuracy}")
    target = f"at least {least:.0%}"
    label = f"{title}: test accuracy after {len(epochs)} epochs"
    bench.judge(label, f"{accuracy:.1%}", target, accuracy >= least, duration(seconds))
    first = next((k for k, each in enumerate(reported, 1) if each >= least), "none")
    show(f"first epoch with {least:.0%}", str(first), f"the best has {max(reported):.2%}")
    return outputs


def measure_accuracy(bench: Bench) -> None:
    outputs = judge_training(bench, "Wide", NETWORK, 1 if bench.quick else EPOCHS, ACCURACY)
    if bench.peers:
        exchange_with_torch(bench, outputs)


def judge_peak(
    bench: Bench, title: str, network: Network, files: list[Path], data_bytes: int
) -> None:
    command = train_command(bench, network, files, "--epochs", 1)
    run(command)  # so that the compiler's memory is not counted
    peak = peak_megabytes(command)
    # Adam keeps two numbers for each weight.
    needed = (
        data_bytes + 4 * (3 * network.weight_count + network.batch * sum(network.sizes))
    ) / 1e6
    target = f"at most {needed:.0f} + {SPARE_MEGABYTES} MB"
    met = peak <= needed + SPARE_MEGABYTES
    bench.judge(f"{title}: peak host memory", f"{peak:.0f} MB", target, met)


def measure_memory(bench: Bench) -> None:
    files = make_examples(bench, NARROW, 2 if bench.quick else NARROW_STEPS).files
    judge_peak(bench, "Narrow", NARROW, files, sum(path.stat().st_size for path in files))
    check_present()
    judge_peak(bench, "Wide", NETWORK, FILES, sum(read_idx(path).nbytes for path in FILES))
