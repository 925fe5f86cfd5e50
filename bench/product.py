"""The plain product of two n by n f32 matrices, beside CLBlast and PyTorch."""

import ctypes
import json
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t
from pathlib import Path

import numpy as np
from figures import three_digits
from harness import Bench, BenchError, long_enough, run, show
from networks import Array
from opencl import check
from training import show_peer

SIZES, QUICK_SIZES = (256, 1024, 4096), (256,)
CLBLAST = "libclblast.so.1"
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
TOO_LONG_TO_REPEAT = 3  # seconds
TOLERANCE = 1e-4


def time_scree(bench: Bench, math: str, sizes: tuple[int, ...]) -> list[float]:
    program = Path(bench.program).with_name("bench_product")
    result = json.loads(run([program, bench.device_kind, math, *sizes]))
    if result["device"] != bench.device_name:
        raise BenchError(f"{program} ran on {result['device']}, not {bench.device_name}")
    return [float(seconds) for seconds in result["seconds"]]


def time_one(bench: Bench, timer: Callable[[int], float]) -> float:
    """The seconds of one product, given a warm timer of so many."""
    if (seconds := timer(1)) > TOO_LONG_TO_REPEAT:
        return seconds
    count = long_enough(timer, bench.run_seconds / 3, 1)
    return min(timer(count) for _ in range(bench.repeats)) / count


def time_clblast(bench: Bench, library: ctypes.CDLL, a: Array, b: Array) -> float:
    device, n = bench.device, c_size_t(len(a))
    buffers = [device.buffer(matrix) for matrix in (a, b, np.zeros_like(a))]
    left, right, out = ((buffer, c_size_t(0), n) for buffer in buffers)
    form = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n)
    arguments = (*form, c_float(1), *left, *right, c_float(0), *out, byref(device.queue), None)

    def timer(count: int) -> float:
        began = time.perf_counter()
        for _ in range(count):
            check(library.CLBlastSgemm(*arguments), "CLBlastSgemm")
        device.call("clFinish", device.queue)
        return time.perf_counter() - began

    timer(1)  # builds its kernels
    wanted = a[-4:].astype(np.float64) @ b
    error = np.abs(device.read(buffers[2], a)[-4:] - wanted).max() / np.abs(wanted).max()
    if not error <= TOLERANCE:
        raise BenchError(f"CLBlast's product differs from NumPy's by {error:.2g}")
    return time_one(bench, timer)


def time_torch(bench: Bench, math: str, a: Array, b: Array) -> float:
    import torch_peer

    return time_one(bench, torch_peer.product_timer(a, b, torch_peer.prepare(bench, math), math))


def load_clblast() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(CLBLAST)
    except OSError as error:
        show("CLBlast", "skipped", f"{error}; Debian's package is libclblast1")
        return None


def gigaflops(n: int, seconds: float) -> str:
    return three_digits(2 * n**3 / seconds / 1e9)


def measure(bench: Bench) -> None:
    show_peer(bench)
    clblast = load_clblast() if bench.peers else None
    sizes = QUICK_SIZES if bench.quick else SIZES
    scree = {math: time_scree(bench, math, sizes) for math in bench.math_modes}
    for place, n in enumerate(sizes):
        a, b = np.random.default_rng(0).standard_normal((2, n, n), np.float32)
        for math in bench.math_modes:
            peers = {"PyTorch": time_torch(bench, math, a, b)} if bench.peers else {}
            if clblast and math == "f32":
                peers["CLBlast"] = time_clblast(bench, clblast, a, b)
            theirs = "; ".join(f"{peer} {gigaflops(n, seconds)}" for peer, seconds in peers.items())
            bench.note(f"n = {n:,}, {math}: GFLOP/s", gigaflops(n, scree[math][place]), theirs)
