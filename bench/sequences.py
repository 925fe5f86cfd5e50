"""LSTMs and decoding: agreement with PyTorch, a real basecaller's speed, and growth with length."""

import importlib.util
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from figures import duration
from harness import Bench, BenchError, Timer, best_times, peak_megabytes, run, show
from networks import Array
from training import show_peer

COPIES, QUICK_COPIES = 20, 2
BASECALL_SECONDS = 0.05
OVER_NUMPY = 30
NOISE = 1.1  # on a ratio that should be exactly 10
TOLERANCE = 1e-5  # relative to the greatest in the tensor
# Inputs, units, both directions, sequences and steps.
AWKWARD = [(1, 1, False, 1, 1), (7, 61, True, 5, 43), (33, 97, False, 2, 9), (19, 203, True, 3, 11)]
JOBS = ("resident", "predict", "decode", "basecall")


def nanonet(bench: Bench, name: str) -> Path:
    path = bench.shared / "nanonet" / name
    if not path.is_file():
        raise BenchError(f"there is no {path}: set SCREE_SHARED")
    return path


def network_files(bench: Bench) -> list[Path]:
    return [nanonet(bench, "network.expr"), nanonet(bench, "network.safetensors")]


@contextmanager
def scree_timers(bench: Bench, features: Path, copies: int) -> Iterator[dict[str, Timer]]:
    """A warm timer for each of the jobs that sequences.c describes."""
    program = Path(bench.program).with_name("bench_sequences")
    words = [str(each) for each in (program, bench.device_index, *network_files(bench), features)]
    pipe = subprocess.PIPE
    with subprocess.Popen([*words, str(copies)], stdin=pipe, stdout=pipe, text=True) as process:
        asks, answers = process.stdin, process.stdout
        assert asks and answers

        def time_job(job: str) -> float:
            print(job, file=asks, flush=True)
            if not (answer := answers.readline()):
                raise BenchError(f"{program} failed at {job}")
            return float(answer)

        if (name := answers.readline().strip()) != bench.device_name:
            raise BenchError(f"{program} ran on '{name}', not {bench.device_name}")
        timers: dict[str, Timer] = {job: partial(time_job, job) for job in JOBS}
        best_times(timers, 1)
        yield timers


def numpy_decoder(bench: Bench, features: Path) -> Timer:
    """The reference's time for one read, from its posteriors to its path."""
    spec = importlib.util.spec_from_file_location("layers", bench.shared / "reference/layers.py")
    assert spec and spec.loader
    reference: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    source, weights = network_files(bench)
    output = bench.scratch / "posteriors.npy"
    run([bench.program, "predict", source, "--weights", weights, "--x", features, "-o", output])
    posteriors = np.load(output)

    def timer() -> float:
        began = time.perf_counter()
        cleaned, _ = reference.clean(posteriors)
        reference.viterbi(cleaned, reference.transition_weights(cleaned))
        return time.perf_counter() - began

    return timer


def show_milliseconds(label: str, seconds: float, remark: str = "") -> None:
    show(label, f"{seconds * 1e3:,.1f} ms", remark)


def judge_network(bench: Bench, ours: dict[str, float], peer: dict[str, float]) -> None:
    for place, seconds in peer.items():
        show_milliseconds("network: PyTorch", seconds, f"to {place}")
    label = "Basecaller, {}: speed over PyTorch"
    bench.judge_speed(label.format("to host memory"), ours["predict"], peer["new memory"], 1)
    if not bench.on_cpu:
        best = min(peer["device"], peer["device, CUDA graph"])
        bench.judge_speed(label.format("left on the device"), ours["resident"], best, 1)


def measure_basecaller(bench: Bench) -> None:
    show_peer(bench)
    copies = QUICK_COPIES if bench.quick else COPIES
    features = nanonet(bench, "read104_full.features.npy")
    peers: dict[str, Timer] = {}
    if bench.peers:
        import torch_lstm
        import torch_peer

        peers = torch_lstm.basecaller_timers(np.load(features), copies, torch_peer.prepare(bench))
    with scree_timers(bench, features, copies) as ours:
        timers = {**ours, **peers, "numpy": numpy_decoder(bench, features)}
        times = best_times(timers, 2 * bench.repeats)
    show_milliseconds("network: scree", times["predict"], "to new memory")
    show_milliseconds("network: scree", times["resident"], "to device")
    if peers:
        judge_network(bench, times, {place: times[place] for place in peers})
    show_milliseconds("decoding: scree", times["decode"], "from the host's memory")
    show_milliseconds("decoding: NumPy", copies * times["numpy"], f"{copies} times one read's")
    least = OVER_NUMPY if bench.on_cpu else None
    bench.judge_speed("Decoding: speed over NumPy", times["decode"], copies * times["numpy"], least)
    target = "" if bench.on_cpu else f"under {BASECALL_SECONDS * 1e3:.0f} ms"
    met = bench.on_cpu or times["basecall"] < BASECALL_SECONDS
    bench.judge("Basecaller and decoding together", duration(times["basecall"]), target, met)


def measure_growth(bench: Bench) -> None:
    """Network and decoding of one read, and of that read ten times over."""
    read = np.load(nanonet(bench, "read104_full.features.npy"))
    source, weights = network_files(bench)
    short = len(read) * (1 if bench.quick else 4)
    paths = {steps: bench.scratch / f"{steps}.npy" for steps in (10, short, 10 * short)}
    megabytes = {}
    for steps, path in paths.items():
        np.save(path, np.resize(read, (steps, read.shape[1])))
        flags = ["--drop-junk", "--transitions", "auto", "--device", bench.device_index]
        command = [bench.program, "decode", path, "--model", source, "--weights", weights, *flags]
        run(command)  # a build would set the peak
        megabytes[steps] = peak_megabytes(command)
    with (
        scree_timers(bench, paths[short], 1) as shorter,
        scree_timers(bench, paths[10 * short], 1) as longer,
    ):
        timers = {short: shorter["basecall"], 10 * short: longer["basecall"]}
        times = best_times(timers, 2 * bench.repeats)
    added = {steps: megabytes[steps] - megabytes[10] for steps in times}
    for steps, seconds in times.items():
        show_milliseconds(f"{steps:,} steps", seconds, f"and {added[steps]:,.0f} MB over 10 steps")
    # A GPU's own memory does not show in the process's.
    for label, figures in {"time": times, **({"memory": added} if bench.on_cpu else {})}.items():
        ratio = figures[10 * short] / figures[short]
        title = f"A read ten times as long: growth in {label}"
        bench.judge(title, f"{ratio:.1f}", f"at most {10 * NOISE:g}", ratio <= 10 * NOISE)


def difference(found: Array, wanted: Array) -> float:
    return float(np.abs(found - wanted).max() / max(np.abs(wanted).max(), 1e-30))


def measure_agreement(bench: Bench) -> None:
    if not bench.peers:
        show("PyTorch", "skipped", "--no-peers")
        return
    import torch_lstm
    from safetensors.numpy import load_file, save_file

    random = np.random.default_rng(0)
    names = ("rnn.expr", "x.npy", "t.npy", "y.npy", "old.safetensors", "new.safetensors")
    source, x_path, t_path, y_path, old, new = (bench.scratch / name for name in names)
    for inputs, units, both, samples, steps in AWKWARD[: 2 if bench.quick else None]:
        x = random.standard_normal((samples, steps, inputs), np.float32)
        t = random.standard_normal((samples, steps, units * (1 + both)), np.float32)
        weights, y, gradient = torch_lstm.differentiate(x, t, units, both)
        layer = f"lstm({units}, direction = {'both' if both else 'forward'})"
        source.write_text(f"input steps, {inputs}\nlayer rnn = {layer}\nloss = euclidean\n")
        np.save(x_path, x)
        np.save(t_path, t)
        save_file(weights, old)
        common = [source, "--x", x_path, "--device", bench.device_index]
        run([bench.program, "predict", *common, "--weights", old, "-o", y_path])
        rate = 2.0**20  # which makes the step far greater than the weights' rounding
        step = ["--optimizer", "sgd", "--lr", rate, "--epochs", 1, "--batch", samples]
        run([bench.program, "train", *common, "--y", t_path, "--init", old, *step, "-o", new])
        moved = load_file(new)
        worst = max(difference((weights[key] - moved[key]) / rate, gradient[key]) for key in moved)
        for part, error in {"outputs": difference(np.load(y_path), y), "gradient": worst}.items():
            bench.judge_difference(f"LSTM: {part} less PyTorch's", error, TOLERANCE)
