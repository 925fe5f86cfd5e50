"""Runs the descents of a hand-written OpenCL file, which `--baseline` names.

The file has `kernel void NAME(global T *points, int steps)` for each problem, and moves the points
in place. They are laid out as [U][variable][work-item]. It is built with these macros: T, the
vector type; U, the vectors that a work-item interleaves; CLAMP, 1 to clamp by comparisons and 0 by
the built-in; and SIN=2, for a polynomial sine.
"""

from ctypes import c_void_p
from dataclasses import dataclass
from itertools import product

from harness import Bench
from opencl import float_type
from problems import Points, Problem

# Every tuning's lanes * interleave * group divides this.
STARTS_UNIT = 3 * 1024


@dataclass(frozen=True)
class Tuning:
    lanes: int
    interleave: int
    clamp: int
    group: int

    def __str__(self) -> str:
        return f"{float_type(self.lanes)} x {self.interleave}, groups of {self.group}"


def tunings(bench: Bench) -> list[Tuning]:
    if bench.quick:
        return [Tuning(bench.lanes, n, 1, 8 if bench.on_cpu else 128) for n in (1, 2)]
    if bench.on_cpu:
        lanes = {bench.lanes, max(bench.lanes // 2, 1)}
        return [Tuning(*choice) for choice in product(lanes, (1, 2, 3, 4, 6), (0, 1), (1, 8))]
    return [Tuning(1, *choice) for choice in product((1, 2, 4), (0, 1), (64, 128, 256))]


class HandDescent:
    def __init__(self, bench: Bench, problem: Problem, starts: Points) -> None:
        self.device = bench.device
        self.source = bench.baseline.read_text()
        self.problem = problem
        # As scree's searches do: some CPUs take a hundred times as long over a subnormal.
        self.options = "-DSIN=2 -cl-denorms-are-zero" if bench.on_cpu else "-DSIN=2"
        self.starts = starts
        self.buffer = self.device.buffer(starts)
        self.layouts: dict[int, Points] = {}

    def kernel(self, tuning: Tuning) -> c_void_p:
        macros = f"-DT={float_type(tuning.lanes)} -DU={tuning.interleave} -DCLAMP={tuning.clamp}"
        return self.device.kernel(self.source, self.problem.hand_kernel, f"{macros} {self.options}")

    def layout(self, interleave: int) -> Points:
        if interleave not in self.layouts:
            blocks = self.starts.reshape(interleave, -1, self.problem.variables)
            self.layouts[interleave] = blocks.transpose(0, 2, 1).copy()
        return self.layouts[interleave]

    def time(self, tuning: Tuning, steps: int) -> float:
        kernel = self.kernel(tuning)
        items = len(self.starts) // (tuning.lanes * tuning.interleave)
        # A driver may compile at the first launch.
        self.device.launch(kernel, [self.buffer, 0], items, tuning.group)
        self.device.write(self.buffer, self.layout(tuning.interleave))
        return self.device.launch(kernel, [self.buffer, steps], items, tuning.group)

    def ends(self, tuning: Tuning, steps: int) -> Points:
        self.time(tuning, steps)
        blocks = self.device.read(self.buffer, self.layout(tuning.interleave))
        return blocks.transpose(0, 2, 1).reshape(self.starts.shape)
