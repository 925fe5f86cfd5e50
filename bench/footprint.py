"""What a run costs apart from its search: start-up time and memory."""

from figures import beside
from harness import ROOT, Bench, empty_caches, peak_megabytes, run, show, time_command
from problems import CUBIC


def measure_startup(bench: Bench) -> None:
    command = bench.minimize_command(ROOT / "examples" / "himmelblau.expr")
    with empty_caches(bench.scratch) as settings:
        cold = time_command(command, settings)
    times, scipy = bench.time_beside_scipy({"warm": command})
    warm = times["warm"]
    label = "A small search, {}: time over the import's"
    for state, seconds, target, met in (
        ("warm", warm, "under 1/3", warm < scipy / 3),
        ("cold", cold, "at most 8", cold <= 8 * scipy),
    ):
        ratio = f"{seconds / scipy:.2f}"
        bench.judge(label.format(state), ratio, target, met, beside(seconds, scipy))


def measure_peak(bench: Bench, starts: int) -> float:
    command = bench.minimize_command(*CUBIC.arguments(4), "--starts", starts, "--start-in", "0,1")
    run(command)  # so that the compiler's memory is not counted
    megabytes = peak_megabytes(command)
    show(f"peak resident, {starts:,} starts", f"{megabytes:.1f} MB")
    return megabytes


def measure_memory(bench: Bench) -> None:
    few = measure_peak(bench, 10**3)
    growth = measure_peak(bench, 10**6 if bench.quick else 10**8) - few
    label = "Peak host memory, 10⁸ starts less 10³"
    bench.judge(label, f"{round(growth)} MB", "under 300 MB", growth < 300)
