"""Many small fits: beside a curve_fit loop on a CPU, and beside JAX on a GPU."""

from bisect import bisect_left
from typing import TYPE_CHECKING

import numpy as np
from figures import duration
from fit_answers import Accuracy, Fits, judge_agreement, reference_fits
from gaussian import Array, make_sets
from harness import Bench, BenchError, best_times, show
from scree_fit import ScreeFit, save_columns

if TYPE_CHECKING:
    from jax_fit import JaxFit

POINTS = 64
CPU_SETS, GPU_SETS, QUICK_SETS = 200_000, 1_000_000, 2_000
REFERENCE_SETS = 30_000
SCIPY_SETS, QUICK_SCIPY_SETS = 4_000, 200
TRIAL_SHARE = 8  # curve_fit's spelling is chosen on this fraction of its sets
SCIPY_TOLERANCE = 0.01
SCIPY_TARGET, JAX_TARGET = 100, 5


class Batch:
    """The data, and scree's answers from a first run, which also fills its cache."""

    def __init__(self, bench: Bench, x: Array, y: Array, truth: Array) -> None:
        self.x, self.y = x, y
        self.title = f"{len(y):,} sets, stored in f{8 * y.itemsize}"
        show("sets x points", f"{len(y):,} x {len(x)}", f"y is stored in f{8 * y.itemsize}")
        output = bench.scratch / "fits.npy"
        self.scree = ScreeFit(bench, *save_columns(bench, x, y), "-o", output)
        self.table: Array = np.load(output)
        self.reference = reference_fits(x, y[:REFERENCE_SETS], truth[:REFERENCE_SETS])

        sets = self.scree.first["sets"]
        if not sets["count"] == len(self.table) == len(y):
            raise BenchError(f"scree counted {sets['count']} sets, and wrote {len(self.table)}")
        effort = f"{self.scree.first['evaluations'] / len(y):.1f} evaluations a set"
        show("converged", f"{sets['converged']:,}", f"{sets['undefined']} undefined; {effort}")
        accuracy = Accuracy.of(self.table, self.reference)
        show("checked against a reference", f"{len(accuracy.distances):,} sets", Accuracy.MEANING)
        bench.check("fits", str(accuracy), f"at most {accuracy.allowed} beyond", accuracy.passes)

    def show_rate(self, label: str, seconds: float, remark: str = "") -> None:
        show(label, f"{seconds:.4f} s", f"{len(self.y) / seconds:.3e} fits/s {remark}")

    def show_scree(self) -> None:
        self.show_rate("scree, whole process", self.scree.least("process"))
        self.show_rate("scree, seconds.search", self.scree.least("search"))
        show("scree, seconds.compile", f"{self.scree.least('compile'):.4f} s", "its set-up")


def measure_alone(bench: Bench, batch: Batch) -> None:
    best_times({"scree": batch.scree.time}, bench.repeats)
    batch.show_scree()
    show("peers", "skipped", "--no-peers")


def measure_beside_scipy(bench: Bench, batch: Batch) -> None:
    # Imported late, so that SciPy's BLAS sees the number of threads that main.py sets.
    from scipy_fit import CurveFitLoop, choose_spelling

    x, y = batch.x, batch.y[: QUICK_SCIPY_SETS if bench.quick else SCIPY_SETS]
    loop = CurveFitLoop(choose_spelling(x, y[: len(y) // TRIAL_SHARE], bench.repeats), x, y)
    times = best_times({"scree": batch.scree.time, "loop": loop.time}, bench.repeats)
    batch.show_scree()
    scaled = times["loop"] * len(batch.y) / len(y)
    batch.show_rate(f"curve_fit, scaled from {len(y):,}", scaled, f"({loop.spelling})")
    ours = Fits.from_table(batch.table[: len(y)])
    judge_agreement(bench, x, y, ours, loop.fits(), SCIPY_TOLERANCE)
    bench.judge_speed(f"{batch.title}: speed over curve_fit", times["scree"], scaled, SCIPY_TARGET)


def try_spelling(peer: "JaxFit", reference: Fits) -> float | None:
    """Prints its time and accuracy, and gives the time if it is accurate enough."""

    def suffices(steps: int) -> bool:
        peer.steps = steps
        return Accuracy.of(peer.table(), reference).passes

    if peer.spelling.fixed:
        peer.steps = bisect_left(range(peer.steps), True, key=suffices)
    accuracy = Accuracy.of(peer.table(), reference)
    seconds = min(peer.time(), peer.time())
    steps = f"{peer.steps} steps, " if peer.spelling.fixed else ""
    verdict = "passes" if accuracy.passes else "fails"
    show(f"JAX, {peer.spelling}", f"{seconds:.4f} s", f"{verdict}: {steps}{accuracy}")
    return seconds if accuracy.passes else None


def measure_beside_jax(bench: Bench, batch: Batch) -> None:
    # Imported late, so that the other benchmarks run without JAX.
    from jax_descent import VERSION, find_device
    from jax_fit import compile_spellings, doubles_allowed

    device = find_device(bench.device_kind)
    show("JAX's device", device.platform, f"{device.device_kind}, version {VERSION}")
    with doubles_allowed():
        peers = compile_spellings(device, batch.x, batch.y)
        passed = {peer: time for peer in peers if (time := try_spelling(peer, batch.reference))}
        if not passed:
            raise BenchError("no spelling in JAX is accurate enough")
        best = min(passed, key=passed.__getitem__)
        times = best_times({"scree": batch.scree.time, "JAX": best.time}, bench.repeats)
    batch.show_scree()
    passed[best] = min(passed[best], times["JAX"])
    batch.show_rate("JAX", passed[best], f"({best.spelling})")
    search = batch.scree.least("search")
    label = f"{batch.title}: speed over JAX"
    bench.judge_speed(label, search, passed[best], None if bench.on_cpu else JAX_TARGET)
    if doubles := [time for peer, time in passed.items() if peer.spelling.precision == "float64"]:
        bench.judge_speed(f"{label} in f64", search, min(doubles), None)
    if whole := [time for peer, time in passed.items() if peer.spelling.pieces == 1]:
        bench.judge_speed(f"{label} in one call", search, min(whole), None)
    set_up = f"{duration(batch.scree.least('compile'))} of it set-up"
    bench.note(f"{batch.title}: whole process", duration(batch.scree.least("process")), set_up)


def measure(bench: Bench) -> None:
    sets = QUICK_SETS if bench.quick else CPU_SETS if bench.on_cpu else GPU_SETS
    x, y, truth = make_sets(sets, POINTS)
    for stored in ["float64"] if bench.on_cpu else ["float32", "float64"]:
        batch = Batch(bench, x, y.astype(stored, copy=False), truth)
        if not bench.peers:
            measure_alone(bench, batch)
            continue
        if bench.on_cpu:
            measure_beside_scipy(bench, batch)
        # --quick runs JAX on a CPU too, so that it can be checked without a GPU.
        if bench.quick or not bench.on_cpu:
            measure_beside_jax(bench, batch)
