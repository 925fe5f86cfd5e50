"""One fit of very many rows, from .npy files and from a CSV file, beside curve_fit."""

import time
from functools import partial
from pathlib import Path

import numpy as np
from decimal_csv import DECIMALS, write_csv
from fit_answers import Fits, judge_agreement
from gaussian import Array, make_sets
from harness import Bench, BenchError, best_times, peak_megabytes, show
from scree_fit import ScreeFit, save_columns

ROWS, QUICK_ROWS = 10**7, 10**5
TRIAL_SHARE = 10  # curve_fit's spelling is chosen on this fraction of the rows
TARGET = 5
SPARE_MEGABYTES = 300
# In standard errors. At 10^7 rows, 1e-11 of the sum of squares is already 0.01 of one.
TOLERANCE = 0.02


def answer(scree: ScreeFit) -> Fits:
    if scree.first["status"] != "converged":
        raise BenchError(f"scree's status is {scree.first['status']}")
    best = scree.first["best"]
    return Fits.from_table(np.array([[*best["x"], *best["stderr"], best["value"]]], float))


def time_loadtxt(path: Path) -> float:
    began = time.perf_counter()
    np.loadtxt(path, delimiter=",", skiprows=1)
    return time.perf_counter() - began


def show_scree(source: str, scree: ScreeFit) -> None:
    parts = ", ".join(f"{part} {scree.least(part):.3f} s" for part in ("compile", "search"))
    show(f"scree from {source}, whole process", f"{scree.least('process'):.3f} s", parts)


def measure_memory(bench: Bench, from_npy: ScreeFit, from_csv: ScreeFit, data_bytes: int) -> None:
    limit = 2 * data_bytes / 1e6 + SPARE_MEGABYTES
    peak = peak_megabytes(from_npy.command)
    bench.judge(
        "One long set: peak memory", f"{peak:.0f} MB", f"under {limit:.0f} MB", peak < limit
    )
    show("peak resident, from CSV", f"{peak_megabytes(from_csv.command):.0f} MB")


def measure(bench: Bench) -> None:
    x, y, _ = make_sets(1, QUICK_ROWS if bench.quick else ROWS)
    x, y = x.round(DECIMALS), y.round(DECIMALS)  # so that both formats hold the same numbers
    table = bench.scratch / "long.csv"
    write_csv(table, {"x": x, "y": y[0]})
    data_bytes = x.nbytes + y.nbytes
    sizes = f"{data_bytes / 1e6:.0f} MB, or {table.stat().st_size / 1e6:.0f} MB as CSV"
    show("rows", f"{len(x):,}", sizes)

    from_npy, from_csv = ScreeFit(bench, *save_columns(bench, x, y[0])), ScreeFit(bench, table)
    if not answer(from_csv).distances(answer(from_npy))[0] <= TOLERANCE:
        raise BenchError("scree's answers from the .npy files and from the CSV file differ")
    measure_memory(bench, from_npy, from_csv, data_bytes)
    if bench.peers:
        measure_beside_scipy(bench, from_npy, from_csv, x, y, table)
    else:
        best_times({".npy": from_npy.time, "CSV": from_csv.time}, bench.repeats)
        show_scree(".npy", from_npy)
        show_scree("CSV", from_csv)
        show("peers", "skipped", "--no-peers")


def measure_beside_scipy(
    bench: Bench, from_npy: ScreeFit, from_csv: ScreeFit, x: Array, y: Array, table: Path
) -> None:
    # Imported late, so that SciPy's BLAS sees the number of threads that main.py sets.
    from scipy_fit import CurveFitLoop, choose_spelling

    spelling = choose_spelling(x[::TRIAL_SHARE].copy(), y[:, ::TRIAL_SHARE].copy(), bench.repeats)
    peer = CurveFitLoop(spelling, x, y)
    timers = {".npy": from_npy.time, "curve_fit": peer.time, "CSV": from_csv.time}
    times = best_times({**timers, "loadtxt": partial(time_loadtxt, table)}, bench.repeats)
    show_scree(".npy", from_npy)
    show("curve_fit, the call alone", f"{times['curve_fit']:.3f} s", spelling)
    judge_agreement(bench, x, y, answer(from_npy), peer.fits(), TOLERANCE)
    target = TARGET if bench.on_cpu else None
    bench.judge_speed(
        "One long set: speed over curve_fit", times[".npy"], times["curve_fit"], target
    )
    show_scree("CSV", from_csv)
    both = times["loadtxt"] + times["curve_fit"]
    show("loadtxt and curve_fit", f"{both:.3f} s", f"loadtxt {times['loadtxt']:.3f} s")
    bench.judge_speed(
        "One long set, from CSV: speed over loadtxt and curve_fit", times["CSV"], both, None
    )
