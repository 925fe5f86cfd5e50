"""What a run costs apart from its search: start-up time and memory."""

import sys

from harness import ROOT, Bench, empty_caches, run, show, time_command
from problems import CUBIC

# A process inherits the peak of the one that starts it, so a small one must stand between.
PRINT_PEAK_KIB = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
if done.returncode not in (0, 1):
    sys.exit(done.returncode)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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


def peak_megabytes(bench: Bench, starts: int) -> float:
    command = bench.minimize_command(*CUBIC.arguments(4), "--starts", starts, "--start-in", "0,1")
    run(command)  # so that the compiler's memory is not counted
    megabytes = int(run([sys.executable, "-c", PRINT_PEAK_KIB, *command])) * 1024 / 1e6
    show(f"peak resident, {starts:,} starts", f"{megabytes:.1f} MB")
    return megabytes


def measure_memory(bench: Bench) -> None:
    few = peak_megabytes(bench, 10**3)
    growth = peak_megabytes(bench, 10**6 if bench.quick else 10**8) - few
    bench.judge("growth", f"{growth:.1f} MB", "under 300 MB", growth < 300)
