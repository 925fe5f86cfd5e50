"""The three descents. Each is bench/NAME.expr, from starts in [0, 1]."""

from dataclasses import dataclass

import numpy as np
from harness import BENCH
from numpy.typing import NDArray

MOMENTUM = 0.9
BOUND = 100.0

# A row for each start, and a column for each variable.
Points = NDArray[np.float32]


@dataclass(frozen=True)
class Problem:
    name: str
    variables: int
    lr: float
    hand_kernel: str
    instructions: int  # the fewest known for one step of one start
    multiplications: int  # those of them that multiply

    def arguments(self, steps: int) -> list[object]:
        """For `scree minimize`: every step is run, and nothing else."""
        method = ["--method", "momentum", "--lr", self.lr, "--momentum", MOMENTUM]
        extent = ["--steps", steps, "--tol", 0, "--precision", "f32", "--no-polish"]
        return [BENCH / f"{self.name}.expr", *method, *extent]


# Each variable takes an FMA for the momentum, an FMA for the move, and one clamp. The gradient:
#   cubic       8 for the polynomial and 9 for the slopes of its square; one is an addition
#   rosenbrock  1 for each of the 9 terms, 3 for each inner variable, and 2 for the first
#   rastrigin   for each variable, a rounding, 2 additions and 5 multiplications for the sine,
#               and an FMA for the parabola
# A GPU issues one instruction of any kind where it could an FMA. A CPU may have other pipes for
# those that do not multiply, so there only the multiplications are set against the peak.
CUBIC = Problem("cubic", 3, 0.01, "cubic", 26, 22)
ROSENBROCK = Problem("rosenbrock", 10, 0.001, "rosen", 65, 55)
RASTRIGIN = Problem("rastrigin", 10, 0.002, "rastrigin", 120, 80)
PROBLEMS = (CUBIC, ROSENBROCK, RASTRIGIN)


def random_points(rows: int, variables: int) -> Points:
    return np.random.default_rng(0).random((rows, variables), np.float32)
