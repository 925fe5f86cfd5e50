"""A deep sigmoid autoencoder on Fashion-MNIST: each optimizer in equal time, from random weights
and from pre-trained ones. A run's figure is its least test loss at the end of any epoch."""

import json
import math
import signal
import subprocess
from dataclasses import dataclass

import numpy as np
from fashion import FILES, check_present, read_idx
from figures import duration
from harness import ROOT, Bench, BenchError, Command, run, show, time_command

NETWORK = ROOT / "examples" / "networks" / "autoencoder.expr"
HESSIAN_FREE = ("--optimizer", "hessian-free")
# Of hessian-free from the pre-trained weights; their time is every other run's.
CPU_EPOCHS, GPU_EPOCHS = 4, 20
RBM_STEPS = 1000
SEEDS = 4  # of the pre-training, on which the winner depends
QUICK_SAMPLES = 4000
INTERRUPTED = 130


@dataclass(frozen=True)
class Start:
    name: str
    flags: tuple[object, ...]
    sgd_rates: tuple[float, ...]
    momentum_rate: float


def train_command(bench: Bench, *flags: object, output: object = "/dev/null") -> Command:
    images, tests = bench.scratch / "images.npy", bench.scratch / "tests.npy"
    data = ["--x", images, "--y", images, "--val-x", tests, "--val-y", tests]
    device = ["--device", bench.device_index]
    return [bench.program, "train", NETWORK, *data, *device, "--quiet", "-o", output, *flags]


def train_for(bench: Bench, seconds: float, *flags: object) -> tuple[float, int]:
    """The least test loss, and the count of epochs that ended in time."""
    words = [str(word) for word in train_command(bench, "--epochs", 10**9, *flags)]
    losses: list[float] = []
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        for cells in map(str.split, process.stdout or ()):
            if not cells[0].isdigit():
                continue
            seconds -= float(cells[-1])
            if seconds < 0 and losses:
                process.send_signal(signal.SIGINT)
                break
            losses.append(float(cells[2]))
        process.communicate()
    if process.returncode not in (1, INTERRUPTED):
        raise BenchError(f"{' '.join(words)} exited with {process.returncode}")
    return min(losses, default=math.inf), len(losses)


def show_run(bench: Bench, label: str, seconds: float, *flags: object) -> float:
    loss, epochs = train_for(bench, seconds, *flags)
    show(label, f"{loss:.2f}", f"{epochs} epochs")
    return loss


def race_first_order(bench: Bench, start: Start, seconds: float) -> dict[str, float]:
    """Gives the least loss of each optimizer."""
    runs = [("sgd", rate) for rate in start.sgd_rates]
    runs += [("momentum", start.momentum_rate), ("adam", 0.001)]
    least: dict[str, float] = {}
    for optimizer, rate in runs:
        flags = (*start.flags, "--optimizer", optimizer, "--lr", rate)
        loss = show_run(bench, f"{start.name}, {optimizer} {rate}", seconds, *flags)
        least[optimizer] = min(least.get(optimizer, math.inf), loss)
    return least


def report(bench: Bench, start: Start, loss: float, seconds: float, has_target: bool) -> None:
    """Races the others beside Hessian-free's loss."""
    others = race_first_order(bench, start, seconds)
    losses = ", ".join(f"{name} {each:.2f}" for name, each in others.items())
    bench.judge(
        f"{start.name}: Hessian-free's loss over SGD's",
        f"{loss / others['sgd']:.3f}",
        "under 1" if has_target else "",
        loss < others["sgd"] or not has_target,
        f"{loss:.2f} in {duration(seconds)}; {losses}",
    )


def pretrain(bench: Bench, seed: int) -> Start:
    weights = bench.scratch / "pretrained.safetensors"
    flags = (*HESSIAN_FREE, "--pretrain", "rbm", "--epochs", 0, "--seed", seed)
    command = train_command(bench, *flags, output=weights)
    run(command)  # so that the builds are not timed
    steps = 50 if bench.quick else RBM_STEPS
    seconds = time_command([*command, "--rbm-steps", steps])
    bench.note(f"Pre-training, {steps:,} steps a layer: whole process", duration(seconds))
    return Start(f"Seed {seed}", ("--init", weights), (0.01, 0.03, 0.1), 0.003)


def race_pretrained(bench: Bench, start: Start) -> float:
    """Gives the time that each run had."""
    count = CPU_EPOCHS if bench.on_cpu or bench.quick else GPU_EPOCHS
    flags = (*start.flags, *HESSIAN_FREE, "--epochs", count, "--json")
    epochs = json.loads(run(train_command(bench, *flags)))["epochs"]
    seconds: float = sum(epoch["seconds"] for epoch in epochs)
    loss = min(float(epoch["val_loss"]) for epoch in epochs)
    show(f"{start.name}, hessian-free", f"{loss:.2f}", f"{count} epochs, in {seconds:.2f} s")
    report(bench, start, loss, seconds, has_target=True)
    return seconds


def measure(bench: Bench) -> None:
    check_present()
    for name, path in (("images", FILES[0]), ("tests", FILES[2])):
        np.save(bench.scratch / name, read_idx(path)[: QUICK_SAMPLES if bench.quick else None])
    seeds = range(1 if bench.quick else max(SEEDS, bench.seeds))
    seconds = max(race_pretrained(bench, pretrain(bench, seed)) for seed in seeds)
    start = Start("Not pre-trained", (), (0.1, 0.3, 1), 0.03)
    loss = show_run(bench, f"{start.name}, hessian-free", seconds, *HESSIAN_FREE)
    report(bench, start, loss, seconds, has_target=False)
