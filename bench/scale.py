"""How CPU time and peak memory grow when a job is 10 times its usual size, axis by axis."""

from collections.abc import Callable

import numpy as np
from figures import duration
from harness import BENCH, Bench, Command, measure_usage, run, show

FACTOR = 10
# Ten times the data falls out of the processor's caches, and sorts take n log n.
MOST_TIME_GROWTH = 15
MOST_MEMORY_GROWTH = 10

DECAY = "data t, y; var a = 1, k = 1, c = 0; fit y = a*exp(-k*t) + c"
NETWORK = "input 32; layer a = dense(64, relu); layer b = dense(4); loss = mse"
DESCENT = ["--method=momentum", "--lr=1e-4", "--tol=0", "--no-polish"]


def translate(bench: Bench, command: str, text: str) -> Command:
    source = bench.scratch / "scale.expr"
    source.write_text(text)
    return [bench.program, command, source, "-o", source.with_suffix(".out")]


def terms(bench: Bench, count: int) -> Command:
    parts = (f"{k}.5*x{k % 97}*x{k % 89}^2*sin(x{k % 83})" for k in range(count))
    return translate(bench, "compile", " + ".join(parts))


def definitions(bench: Bench, count: int) -> Command:
    lines = (f"g{k}(u) = sin({k}*u); a{k + 1} = g{k}(a{k}) + y\n" for k in range(count // 2))
    return translate(bench, "compile", "a0 = x\n" + "".join(lines))


def arrays(bench: Bench, count: int) -> Command:
    declared = "".join(f"var x{k}[3]\n" for k in range(count))
    total = " + ".join(f"norm(x{k})" for k in range(count))
    return translate(bench, "diff", f"{declared}minimize {total}")


def descend(bench: Bench, n: int, count: int) -> Command:
    sizes = ["-D", f"n={n}", f"--starts={count}", "--steps=500"]
    return bench.minimize_command(BENCH / "rosenbrock.expr", *DESCENT, *sizes)


def variables(bench: Bench, count: int) -> Command:
    return descend(bench, count, 512)


def starts(bench: Bench, count: int) -> Command:
    return descend(bench, 10, count)


def decays(sets: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    t = np.linspace(0, 4, rows)
    return t, 2 * np.exp(-1.3 * t) + np.random.default_rng(0).normal(0.5, 0.01, (sets, rows))


def table_rows(bench: Bench, count: int) -> Command:
    table = bench.scratch / "scale.csv"
    t, (y,) = decays(1, count)
    table.write_text("t,y\n" + "".join(map("{:.6f},{:.6f}\n".format, t.tolist(), y.tolist())))
    return bench.fit_command("-e", DECAY, table)


def save(bench: Bench, name: str, array: np.ndarray) -> str:
    path = bench.scratch / f"scale_{name}.npy"
    np.save(path, array.astype(np.float32))
    return str(path)


def data_sets(bench: Bench, count: int) -> Command:
    t, y = decays(count, 32)
    columns = [f"--data=t={save(bench, 't', t)}", f"--data=y={save(bench, 'y', y)}"]
    return bench.fit_command("-e", DECAY, *columns, "--output", bench.scratch / "scale_fits.npy")


def training_rows(bench: Bench, count: int) -> Command:
    x = np.random.default_rng(0).random((count, 32), np.float32)
    files = ["--x", save(bench, "x", x), "--y", save(bench, "y", x[:, :4])]
    flags = ["--epochs=5", "--device", bench.device_index, "-o", "/dev/null"]
    return [bench.program, "train", "-e", NETWORK, *files, *flags]


AXES: dict[str, tuple[Callable[[Bench, int], Command], int]] = {
    "terms": (terms, 10_000),
    "definitions": (definitions, 10_000),
    "arrays": (arrays, 2_000),
    "variables": (variables, 1_000),
    "starts": (starts, 100_000),
    "table rows": (table_rows, 100_000),
    "data sets": (data_sets, 20_000),
    "training rows": (training_rows, 60_000),
}


def usage_of(bench: Bench, command: Command) -> tuple[float, float]:
    """The least CPU seconds and megabytes. The first run builds the kernels, and is left out."""
    run(command)
    seconds, megabytes = np.min([measure_usage(command) for _ in range(bench.repeats)], axis=0)
    return float(seconds), float(megabytes)


def measure(bench: Bench) -> None:
    if not bench.on_cpu:
        show("scale", "skipped", "a GPU's time and memory do not show in the process's")
        return
    for name, (prepare, usual) in AXES.items():
        if not bench.wants(name):
            continue
        size = usual // 10 if bench.quick else usual
        small, large = (usage_of(bench, prepare(bench, count)) for count in (size, FACTOR * size))
        for what, before, after, most, spell in (
            ("CPU time", small[0], large[0], MOST_TIME_GROWTH, duration),
            ("memory", small[1], large[1], MOST_MEMORY_GROWTH, "{:.0f} MB".format),
        ):
            label, growth = f"From {size:,} {name}: growth in {what}", after / before
            detail = f"{spell(before)} to {spell(after)}"
            bench.judge(label, f"{growth:.1f}", f"at most {most}", growth <= most, detail)
