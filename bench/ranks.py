"""Two ranks beside one, with a core each."""

import json
import os
import shutil
import time
from functools import partial
from typing import Any

import gaussian
import numpy as np
from cases import OWN_SET
from harness import BENCH, Bench, BenchError, Command, best_times, run, show
from networks import Network, make_examples, train_command

TARGET = 1.8
ONE_CORE = {
    "POCL_MAX_PTHREAD_COUNT": "1",
    "POCL_CPU_MAX_CU_COUNT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
NETWORK = Network("shared", (256, 256, 256, 10), 2048, "cross_entropy")


def time_on_ranks(job: Command, ranks: int, runs: dict[int, Any]) -> float:
    """Gives the seconds of the work itself, and leaves the quickest whole run in `runs`."""
    began = time.perf_counter()
    answer = json.loads(run(["mpirun", "-n", ranks, "--bind-to", "core", *job], ONE_CORE))
    whole = time.perf_counter() - began
    if answer.pop("ranks") != ranks:
        raise BenchError(f"scree did not run on {ranks} ranks")
    if "epochs" in answer:
        seconds = sum(epoch["seconds"] for epoch in answer["epochs"])
        answer = round(answer["epochs"][-1]["loss"], 2)
    else:
        seconds = answer.pop("seconds")["search"]
    runs[ranks] = answer, min(whole, runs[ranks][1]) if ranks in runs else whole
    return float(seconds)


def compare(bench: Bench, name: str, job: Command, target: float | None) -> None:
    if not bench.wants(name):
        return
    runs: dict[int, Any] = {}
    timers = {ranks: partial(time_on_ranks, job, ranks, runs) for ranks in (1, 2)}
    times = best_times(timers, bench.repeats)
    if runs[1][0] != runs[2][0]:
        raise BenchError(f"{name} gives another answer on two ranks")
    for ranks, seconds in times.items():
        show(f"{name}, {ranks} of 2 cores", f"{seconds:.2f} s", f"{runs[ranks][1]:.2f} s in all")
    bench.judge_speed(f"Two ranks' speed over one's: {name}", times[2], times[1], target)


def batch_job(bench: Bench, sets: int) -> Command:
    x, y, _ = gaussian.make_sets(sets, 50)
    np.save(bench.scratch / "x.npy", x)
    np.save(bench.scratch / "y.npy", y.astype(np.float32))
    columns = [f"--data={name}={bench.scratch / name}.npy" for name in "xy"]
    return bench.fit_command(gaussian.SOURCE, *columns, "-o", bench.scratch / "fits.npy")


def training_job(bench: Bench, steps: int) -> Command:
    files = make_examples(bench, NETWORK, steps, labels=True).files
    return train_command(bench, NETWORK, files)


def measure(bench: Bench) -> None:
    if not bench.on_cpu or not shutil.which("mpirun") or len(os.sched_getaffinity(0)) < 2:
        show("ranks", "skipped", "they need mpirun and two cores of a CPU")
        return
    scale = 1 if bench.quick else 100
    atoms = bench.minimize_command(OWN_SET / "minimize" / "lj26.expr", "--json")
    momentum = bench.minimize_command(
        BENCH / "rastrigin.expr", "--method=momentum", "--tol=0", "--json"
    )
    cheap = bench.minimize_command(BENCH / "rastrigin.expr", "--json")
    compare(bench, "auto", [*atoms, "--starts", 5000 * scale], TARGET)
    compare(bench, "auto, short", [*atoms, "--starts", 1000 * scale], None)
    compare(bench, "auto, cheap", [*cheap, "--starts", 20_000 * scale], None)
    compare(bench, "momentum", [*momentum, "--starts", 10_000 * scale], TARGET)
    compare(bench, "batch", batch_job(bench, 20_000 * scale), TARGET)
    compare(bench, "training", training_job(bench, 1 if bench.quick else 24), None)
