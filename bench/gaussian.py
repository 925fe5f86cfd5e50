"""The model in gaussian.expr, in NumPy, and seeded data for it."""

from typing import Any

import numpy as np
from harness import BENCH
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

SOURCE = BENCH / "gaussian.expr"
GUESS = np.array([10.0, 5.0, 1.0, 2.0])  # height, centre, width, offset
SPREAD = np.array([3.0, 1.0, 0.3, 1.0])  # the truth is uniform within this of the guess
VARIABLES = len(GUESS)
NOISE = 0.4
EXTENT = 10.0
BLOCK_VALUES = 1 << 18  # made at a time, so that the temporaries stay in the cache


def model(x: Array, a: Any, mu: Any, s: Any, c: Any) -> Any:
    return a * np.exp((x - mu) ** 2 * (-0.5 / s**2)) + c


def slopes(x: Array, a: Any, mu: Any, s: Any, c: Any) -> Array:
    """The Jacobian, with the variables along its first axis."""
    z = (x - mu) / s
    rows = np.empty((VARIABLES, *z.shape))
    np.exp(-0.5 * z * z, out=rows[0])
    np.multiply(rows[0], z * (a / s), out=rows[1])
    np.multiply(rows[1], z, out=rows[2])
    rows[3] = 1
    return rows


def by_variable(parameters: Array) -> Array:
    """Turns a row a data set into arguments for `model` and `slopes`."""
    return parameters.T[:, :, np.newaxis]


def make_sets(sets: int, points: int) -> tuple[Array, Array, Array]:
    """Gives x, y and the true parameters. The last two have a row a data set."""
    chance = np.random.default_rng(0)
    x = np.linspace(0, EXTENT, points)
    truth = GUESS + SPREAD * chance.uniform(-1, 1, (sets, VARIABLES))
    y = chance.normal(0, NOISE, (sets, points))
    block = max(BLOCK_VALUES // points, 1)
    for first in range(0, sets, block):
        y[first : first + block] += model(x, *by_variable(truth[first : first + block]))
    return x, y, truth
