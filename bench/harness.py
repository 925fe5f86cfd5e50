"""What the benchmarks share: running scree, timing, and printing a figure beside its target."""

import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import opencl
from figures import Figure, beside

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
CACHE_VARIABLES = ("SCREE_CACHE", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")

# A process inherits the peak of the one that starts it, so a small one must stand between.
PRINT_USAGE = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
if done.returncode not in (0, 1):
    sys.exit(done.returncode)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
"""

Key = TypeVar("Key")
Command = Sequence[object]
Timer = Callable[[], float]


class BenchError(Exception):
    """A program failed or gave a wrong answer, so its timing would mean nothing."""


def run(command: Command, settings: Mapping[str, str] | None = None) -> str:
    """Gives standard output. scree exits with 1 where it ran but did not converge."""
    words = [str(word) for word in command]
    environment = {**os.environ, **(settings or {})}
    done = subprocess.run(words, capture_output=True, text=True, env=environment)
    if done.returncode != 0 and not (done.returncode == 1 and done.stdout):
        raise BenchError(f"{shlex.join(words)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def time_command(command: Command, settings: Mapping[str, str] | None = None) -> float:
    began = time.perf_counter()
    run(command, settings)
    return time.perf_counter() - began


def measure_usage(command: Command) -> tuple[float, float]:
    """Gives CPU seconds and peak megabytes."""
    seconds, megabytes = run([sys.executable, "-c", PRINT_USAGE, *command]).split()
    return float(seconds), float(megabytes)


def peak_megabytes(command: Command) -> float:
    return measure_usage(command)[1]


@contextmanager
def empty_caches(scratch: Path) -> Iterator[dict[str, str]]:
    """Settings under which neither scree nor a driver finds a kernel that was built before."""
    with tempfile.TemporaryDirectory(dir=scratch) as empty:
        yield dict.fromkeys(CACHE_VARIABLES, empty)


def best_times(timers: Mapping[Key, Timer], repeats: int) -> dict[Key, float]:
    """The timers take turns, so that a noisy spell falls on all of them."""
    best = dict.fromkeys(timers, math.inf)
    for _ in range(repeats):
        for key, timer in timers.items():
            best[key] = min(best[key], timer())
    return best


def fastest(timers: Mapping[Key, Timer], repeats: int) -> Key:
    times = best_times(timers, repeats)
    return min(times, key=times.__getitem__)


def long_enough(timer: Callable[[int], float], seconds: float, unit: int) -> int:
    """Finds a size, in whole units, for which the timer takes about this long."""
    size = unit
    while (taken := timer(size)) < 0.75 * seconds:
        size = unit * math.ceil(size / unit * min(seconds / taken, 50))
    return size


def show(label: str, figure: str, remark: str = "") -> None:
    print(f"  {label:<60}{figure:>16}   {remark}".rstrip(), flush=True)


@dataclass
class Bench:
    program: str
    device_index: int
    device_kind: str
    device_name: str
    compute_units: int
    scratch: Path
    shared: Path
    baseline: Path
    starts: int | None
    seeds: int
    only: list[str]
    peers: bool
    torch_compile: bool
    cold: bool
    quick: bool
    # Those of the benchmark that is running, by label, and each with its merit.
    figures: dict[str, tuple[float, Figure]] = field(default_factory=dict)

    @property
    def on_cpu(self) -> bool:
        return self.device_kind == "cpu"

    @property
    def repeats(self) -> int:
        return 1 if self.quick else 3

    @property
    def run_seconds(self) -> float:
        return 0.02 if self.quick else 0.45

    @cached_property
    def device(self) -> opencl.Device:
        return opencl.Device(self.device_name)

    @property
    def lanes(self) -> int:
        return self.device.lanes if self.on_cpu else 1

    @property
    def math_modes(self) -> tuple[str, ...]:
        return ("f32",) if self.on_cpu else ("f32", "tf32", "bf16")

    def wants(self, name: str) -> bool:
        """Whether --only matches this name, or one side of its slash."""
        forms = (name, *name.split("/"))
        return any(fnmatch(form, pattern) for form in forms for pattern in self.only or ["*"])

    def minimize_command(self, *arguments: object) -> Command:
        return [self.program, "minimize", *arguments, "--device", self.device_index]

    def minimize(self, *arguments: object) -> Any:
        return json.loads(run(self.minimize_command(*arguments, "--json")))

    def fit_command(self, *arguments: object) -> Command:
        return [self.program, "fit", *arguments, "--json", "--device", self.device_index]

    def report(self, figure: Figure, merit: float = 0) -> None:
        """Prints a figure, and keeps it for the summary: of those with one label, the worst."""
        show(figure.label, figure.value, "; ".join(filter(None, (figure.verdict, figure.detail))))
        kept_merit, kept = self.figures.get(figure.label, (merit, figure))
        if (figure.met, merit) <= (kept.met, kept_merit):
            self.figures[figure.label] = merit, figure

    def note(self, label: str, value: str, detail: str = "") -> None:
        self.report(Figure(label, value, detail))

    def judge(self, label: str, value: str, target: str, met: bool, detail: str = "") -> None:
        self.report(Figure(label, value, detail, target, bool(met)))

    def check(self, label: str, value: str, target: str, met: bool) -> None:
        """A condition of a fair race, which the summary lists only if it fails."""
        if met:
            show(label, value, Figure(label, value, target=target).verdict)
        else:
            self.judge(label, value, target, met)

    def judge_ratio(self, label: str, ratio: float, least: float | None, detail: str = "") -> None:
        target = "" if least is None else f"at least {least:g}"
        self.report(
            Figure(label, f"{ratio:.2f}", detail, target, bool(ratio >= (least or 0))), ratio
        )

    def judge_speed(self, label: str, ours: float, theirs: float, least: float | None) -> None:
        """From the seconds that each took."""
        self.judge_ratio(label, theirs / ours, least, beside(ours, theirs))

    def judge_difference(self, label: str, difference: float, most: float) -> None:
        figure = Figure(
            label, f"{difference:.0e}", "", f"at most {most:.0e}", bool(difference <= most)
        )
        self.report(figure, -difference)

    def time_beside_scipy(self, commands: Mapping[str, Command]) -> tuple[dict[str, float], float]:
        """Gives the warm time of each command, and that of importing scipy.optimize."""
        label = "import scipy.optimize"
        everything = {**commands, label: [sys.executable, "-c", label]}
        timers = {key: partial(time_command, command) for key, command in everything.items()}
        times = best_times(timers, self.repeats + 1)
        show(label, f"{times[label]:.3f} s")
        return {key: times[key] for key in commands}, times[label]
