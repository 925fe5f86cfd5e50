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
    instructions: int  # the fewest that one step of one start needs

    def arguments(self, steps: int) -> list[object]:
        """For `scree minimize`: every step is run, and nothing else."""
        method = ["--method", "momentum", "--lr", self.lr, "--momentum", MOMENTUM]
        extent = ["--steps", steps, "--tol", 0, "--precision", "f32", "--no-polish"]
        return [BENCH / f"{self.name}.expr", *method, *extent]


# Each variable takes 4 instructions: an FMA for the momentum, an FMA for the move, and a minimum
# and a maximum for the bounds. The gradient adds:
#   cubic       17 for the polynomial and its three slopes, sharing terms      3 * 4 + 17 = 29
#   rosenbrock  4 for each of the 9 terms, and 1 at each end                  10 * 4 + 38 = 78
#   rastrigin   for each variable, 10 for the sine and 2 to add the parabola  10 * 4 + 120 = 160
CUBIC = Problem("cubic", 3, 0.01, "cubic", 29)
ROSENBROCK = Problem("rosenbrock", 10, 0.001, "rosen", 78)
RASTRIGIN = Problem("rastrigin", 10, 0.002, "rastrigin", 160)
PROBLEMS = (CUBIC, ROSENBROCK, RASTRIGIN)


def random_points(rows: int, variables: int) -> Points:
    return np.random.default_rng(0).random((rows, variables), np.float32)
