"""Measures scree, and prints each figure beside its target.

Exits with 1 if a target is missed, and with 3 if a program fails or gives a wrong answer.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import autoencoder
import batch_fit
import clusters
import convolution
import fashion
import footprint
import long_fit
import machine
import nist
import product
import ranks
import record
import scale
import search
import sequences
import size
import training
from figures import Figure
from harness import ROOT, Bench, BenchError, run, show
from opencl import OpenCLError
from problems import PROBLEMS, Problem

SHARED = Path(os.environ.get("SCREE_SHARED", ROOT.parent / "shared"))


def measure_descent(bench: Bench, problem: Problem) -> None:
    import descent  # late, so that the other benchmarks run without JAX

    descent.measure(bench, problem)


def measure_torch_loss(bench: Bench) -> None:
    import torch_loss  # late, so that the other benchmarks run without PyTorch

    torch_loss.measure(bench)


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    "startup": footprint.measure_startup,
    "memory": footprint.measure_memory,
    "size": size.measure,
    "scale": scale.measure,
    **{problem.name: partial(measure_descent, problem=problem) for problem in PROBLEMS},
    "search": search.measure,
    "clusters": clusters.measure,
    "batch": batch_fit.measure,
    "long": long_fit.measure,
    "nist": nist.measure,
    "training": training.measure,
    "product": product.measure,
    "accuracy": fashion.measure_accuracy,
    "training-memory": fashion.measure_memory,
    "classes": training.measure_classes,
    "conv-agreement": convolution.measure_agreement,
    "conv-step": convolution.measure_step,
    "conv-accuracy": convolution.measure_accuracy,
    "lstm-agreement": sequences.measure_agreement,
    "basecaller": sequences.measure_basecaller,
    "growth": sequences.measure_growth,
    "autoencoder": autoencoder.measure,
    "torch-loss": measure_torch_loss,
    "ranks": ranks.measure,
}
GROUPS = {
    "descent": [problem.name for problem in PROBLEMS],
    "fit": ["batch", "long", "nist"],
    "fashion": ["accuracy", "training-memory", "classes"],
    "conv": ["conv-agreement", "conv-step", "conv-accuracy"],
    "sequences": ["lstm-agreement", "basecaller", "growth"],
}
FAILURES = (BenchError, OpenCLError, OSError)


def parse_arguments() -> argparse.Namespace:
    known = ", ".join([*BENCHMARKS, *GROUPS])
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"any of {known} (default: all)")
    add("--device", choices=["cpu", "gpu"], help="default: the one that scree chooses")
    add("--quick", action="store_true", help="small sizes, which check only that all runs")
    add("--record", action="store_true", help="write the figures into docs/performance.md")
    add("--starts", type=int, help="for each descent; rounded up to suit every tuning")
    add(
        "--baseline",
        type=Path,
        default=SHARED / "baselines" / "descent.cl",
        help="the hand-written kernels (default: %(default)s)",
    )
    add = parser.add_argument_group("search, fit and networks").add_argument
    add("--seeds", type=int, default=1, metavar="N", help="run seeds 0 to N-1 (default: 1)")
    add(
        "--only",
        action="append",
        default=[],
        metavar="PATTERN",
        help="the problems that match, such as 'lj*', 'solve/*' or 'wide/tf32'; may be repeated",
    )
    add(
        "--no-peers",
        action="store_true",
        help="leave out SciPy (and its need of a C compiler in search), JAX in batch, "
        "PyTorch and CLBlast",
    )
    add("--no-compile", action="store_true", help="leave out torch.compile, which is slow to start")
    add("--no-cold", action="store_true", help="leave out the runs with empty caches")
    arguments = parser.parse_intermixed_args()
    arguments.names = [each for name in arguments.names for each in GROUPS.get(name, [name])]
    arguments.names = arguments.names or list(BENCHMARKS)
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark named {name}; choose from {known}")
    if arguments.starts is not None and arguments.starts < 1:
        parser.error("--starts must be at least 1")
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")
    changed = arguments.quick or arguments.starts or arguments.only or arguments.no_peers
    if arguments.record and changed:
        parser.error("--record takes whole benchmarks: no --quick, --starts, --only or --no-peers")
    return arguments


def choose_device(program: str, kind: str | None) -> Any:
    listing = run([program, "devices", "--json", *(["--device", kind] if kind else [])])
    devices = [each for each in json.loads(listing)["devices"] if kind in (None, each["kind"])]
    return max(devices, key=lambda each: each["default"])


def run_one(bench: Bench, name: str) -> list[Figure] | None:
    """None if it failed."""
    print(f"\n{name}", flush=True)
    bench.figures.clear()
    began = time.perf_counter()
    try:
        BENCHMARKS[name](bench)
    except FAILURES as error:
        print(f"  FAILED: {error}", flush=True)
        return None
    show("this benchmark took", f"{time.perf_counter() - began:.0f} s")
    return [figure for _, figure in bench.figures.values()]


def run_benchmarks(bench: Bench, names: list[str], record_as: dict[str, str] | None) -> int:
    began = time.perf_counter()
    judged: list[Figure] = []
    failed = []
    for name in names:
        figures = run_one(bench, name)
        if figures is None:
            failed.append(name)
            continue
        judged += [figure for figure in figures if figure.target]
        if record_as:
            record.store(bench.device_kind, record_as, name, figures)
            record.write_page()

    print(f"\nEvery target, on {bench.device_name}")
    for figure in judged:
        show(figure.label, figure.value, figure.verdict)
    for name in failed:
        show(name, "FAILED")
    missed = sum(not figure.met for figure in judged)
    counts = f"{len(judged) - missed} met, {missed} missed, {len(failed)} failed"
    print(f"\n{counts}, in {time.perf_counter() - began:.0f} s")
    return 3 if failed else int(missed > 0 and not bench.quick)


def main() -> int:
    arguments = parse_arguments()
    program = os.environ.get("SCREE", str(ROOT / "build" / "scree"))
    try:
        device = choose_device(program, arguments.device)
    except FAILURES as error:
        print(f"bench: {error}", file=sys.stderr)
        return 3
    print(f"{device['name']} ({device['kind']}, {device['compute_units']} compute units)")
    if arguments.quick:
        print("With --quick the sizes are small, and the figures mean little.")

    # JAX shares the device with the others, and PoCL compiles each kernel once, as under scree.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")
    # The matrices of L-BFGS-B are too small to gain from threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory(prefix="scree-bench-") as scratch:
        bench = Bench(
            program=program,
            device_index=device["index"],
            device_kind=device["kind"],
            device_name=device["name"],
            compute_units=device["compute_units"],
            scratch=Path(scratch),
            shared=SHARED,
            baseline=arguments.baseline,
            starts=arguments.starts,
            seeds=arguments.seeds,
            only=arguments.only,
            peers=not arguments.no_peers,
            torch_compile=not arguments.no_compile,
            cold=not arguments.no_cold,
            quick=arguments.quick,
        )
        record_as = machine.describe(device) if arguments.record else None
        return run_benchmarks(bench, arguments.names, record_as)


if __name__ == "__main__":
    sys.exit(main())
