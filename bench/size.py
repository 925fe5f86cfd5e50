"""Large problems: how fast they compile, and that they run."""

import random
from itertools import combinations_with_replacement

import numpy as np
from figures import beside, duration
from harness import BENCH, Bench, BenchError, Command, run
from numpy.typing import NDArray
from problems import ROSENBROCK, Points, random_points

TERMS = 20_000
SUM_VARIABLES = 100_000
ROSENBROCK_VARIABLES = 1000
BATCH_TOLERANCE = 1e-5

LONG_SUM = f"""
const n = {SUM_VARIABLES}
var x[n] in [-5, 5]
minimize sum((x[i] - 1)^2 + sin(x[i]*x[mod(i + 1, n)]) for i in 0..n-1)
"""


def expanded_polynomial() -> str:
    """Distinct random monomials, of degree 8 at most in 10 variables."""
    chance = random.Random(0)
    names = [f"x{i}" for i in range(10)]
    monomials = list(combinations_with_replacement(["1", *names], 8))
    terms = []
    for factors in chance.sample(monomials, TERMS):
        powers = "".join(f"*{name}^{factors.count(name)}" for name in names if name in factors)
        terms.append(f"{chance.choice('+-')} {chance.uniform(0.1, 10):.6f}{powers}")
    return " ".join(terms).removeprefix("+ ") + "\n"


def compile_command(bench: Bench, name: str, text: str) -> Command:
    source = bench.scratch / f"{name}.expr"
    source.write_text(text)
    return [bench.program, "compile", source, "-o", source.with_suffix(".cl")]


def measure_compiling(bench: Bench) -> None:
    commands = {
        f"{TERMS:,} terms": compile_command(bench, "polynomial", expanded_polynomial()),
        f"{SUM_VARIABLES:,} variables": compile_command(bench, "long_sum", LONG_SUM),
    }
    times, scipy = bench.time_beside_scipy(commands)
    for size, seconds in times.items():
        label, ratio = f"Compiling {size}: time over the import's", seconds / scipy
        bench.judge(label, f"{ratio:.2f}", "under 1", ratio < 1, beside(seconds, scipy))


def rosenbrock(points: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each row's value and gradient."""
    x, following = points[:, :-1].astype(np.float64), points[:, 1:]
    height = following - x**2
    gradient = np.zeros(points.shape)
    gradient[:, :-1] = -400 * x * height - 2 * (1 - x)
    gradient[:, 1:] += 200 * height
    return (100 * height**2 + (1 - x) ** 2).sum(axis=1), gradient


def measure_batch(bench: Bench) -> None:
    points = random_points(256 if bench.quick else 8192, ROSENBROCK_VARIABLES)
    rows = len(points)
    source = run(
        [bench.program, "compile", BENCH / "rosenbrock.expr", "-D", f"n={ROSENBROCK_VARIABLES}"]
    )
    device = bench.device
    kernel = device.kernel(source, "rosenbrock_batch")
    blanks = [np.full(shape, np.nan, np.float32) for shape in ((rows,), points.shape)]
    outputs = [device.buffer(blank) for blank in blanks]
    arguments = (device.buffer(points), None, *outputs, rows)
    seconds = min(device.launch(kernel, arguments, rows, 64) for _ in range(2))

    for output, blank, wanted in zip(outputs, blanks, rosenbrock(points), strict=True):
        error = np.abs(device.read(output, blank) - wanted).max() / np.abs(wanted).max()
        if not error <= BATCH_TOLERANCE:
            raise BenchError(f"rosenbrock_batch differs from NumPy by {error:.2g}")
    label = f"Rosenbrock in {ROSENBROCK_VARIABLES:,} variables: {rows:,} gradients"
    bench.note(label, duration(seconds))


def measure_descending(bench: Bench) -> None:
    count, steps = (32, 100) if bench.quick else (1024, 1000)
    starts = random_points(count, ROSENBROCK_VARIABLES)
    first, last = bench.scratch / "starts.npy", bench.scratch / "ends.npy"
    np.save(first, starts)
    files = ["--init", first, "--output", last]
    result = bench.minimize(*ROSENBROCK.arguments(steps), "-D", f"n={ROSENBROCK_VARIABLES}", *files)

    before, after = rosenbrock(starts)[0], rosenbrock(np.load(last))[0]
    bench.judge(
        f"Rosenbrock in {ROSENBROCK_VARIABLES:,} variables: {count:,} descents of {steps:,} steps",
        duration(result["seconds"]["search"]),
        "every one falls",
        bool((after < before).all()),
    )


def measure(bench: Bench) -> None:
    measure_compiling(bench)
    measure_batch(bench)
    measure_descending(bench)
