"""What a run costs apart from its search: start-up time and memory."""

from harness import ROOT, Bench, empty_caches, peak_megabytes, run, show, time_command
from problems import CUBIC


def measure_startup(bench: Bench) -> None:
    command = bench.minimize_command(ROOT / "examples" / "himmelblau.expr")
    with empty_caches(bench.scratch) as settings:
        cold = time_command(command, settings)
    times, scipy = bench.time_beside_scipy({"warm": command})
    show("Himmelblau, cold", f"{cold:.3f} s")
    show("Himmelblau, warm", f"{times['warm']:.3f} s")
    bench.judge("cold / import", f"{cold / scipy:.2f}", "at most 8", cold <= 8 * scipy)
    ratio = times["warm"] / scipy
    bench.judge("warm / import", f"{ratio:.2f}", "under 1/3", ratio < 1 / 3)


def measure_peak(bench: Bench, starts: int) -> float:
    command = bench.minimize_command(*CUBIC.arguments(4), "--starts", starts, "--start-in", "0,1")
    run(command)  # so that the compiler's memory is not counted
    megabytes = peak_megabytes(command)
    show(f"peak resident, {starts:,} starts", f"{megabytes:.1f} MB")
    return megabytes


def measure_memory(bench: Bench) -> None:
    few = measure_peak(bench, 10**3)
    growth = measure_peak(bench, 10**6 if bench.quick else 10**8) - few
    bench.judge("growth", f"{growth:.1f} MB", "under 300 MB", growth < 300)
