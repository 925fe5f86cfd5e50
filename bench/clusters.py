"""Lennard-Jones clusters that are large enough to need a GPU."""

import math

from cases import OWN_SET, is_close
from figures import duration
from harness import Bench, show

SOURCE = OWN_SET / "minimize" / "lj26.expr"
BEST_KNOWN = {13: -44.326801, 55: -279.248470, 75: -397.492331}


def search(bench: Bench, atoms: int, reach: float, *flags: object) -> tuple[float, float]:
    """Gives the least energy found with coordinates within ±reach, and the search's seconds."""
    result = bench.minimize(SOURCE, "-D", f"n={atoms}", "-D", f"reach={reach}", *flags)
    energy = float(result["best"]["value"]) if result["best"] else math.nan
    return energy, result["seconds"]["search"]


def measure_time_to_best(bench: Bench, atoms: int, reach: float, limit: float) -> None:
    best = BEST_KNOWN[atoms]
    energy, seconds = search(bench, atoms, reach, "--target", best, "--time", limit)
    met = (energy <= best or is_close(energy, best)) and seconds <= limit
    label = f"{atoms} Lennard-Jones atoms: time to the best known energy"
    bench.judge(label, duration(seconds), f"at most {limit} s", met, f"{energy:.6f}")


def measure_best_in_time(bench: Bench, atoms: int, reach: float, limit: float) -> None:
    energy, _ = search(bench, atoms, reach, "--time", limit)
    remark = f"the best known is {BEST_KNOWN[atoms]:.6f}"
    bench.note(f"{atoms} Lennard-Jones atoms: energy after {limit} s", f"{energy:.6f}", remark)


def measure(bench: Bench) -> None:
    if bench.on_cpu:
        show("clusters", "skipped", "they need a GPU")
    elif bench.quick:
        measure_time_to_best(bench, atoms=13, reach=2, limit=2)
        measure_best_in_time(bench, atoms=13, reach=2, limit=1)
    else:
        measure_time_to_best(bench, atoms=55, reach=2.5, limit=30)
        measure_best_in_time(bench, atoms=75, reach=3, limit=60)
