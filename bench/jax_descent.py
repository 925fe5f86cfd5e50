"""The descents in JAX, as jit(vmap(scan)), in each fair spelling."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from harness import BenchError
from problems import BOUND, MOMENTUM, Points, Problem

VERSION: str = jax.__version__


def find_device(kind: str) -> Any:
    try:
        return jax.devices(kind)[0]
    except RuntimeError as error:
        raise BenchError(f"this JAX cannot use the {kind}: {error}") from error


def cubic(point: Any) -> Any:
    x, y, z = point
    return (3 * x**3 - 2 * x**2 - 3 * x + 1 + 2 * y**2 - 2 * x * y + 2 * x**2 * y + x * y * z) ** 2


def valley(x: Any, following: Any) -> Any:
    return 100 * (following - x**2) ** 2 + (1 - x) ** 2


def ripple(x: Any) -> Any:
    return x**2 - 10 * jnp.cos(2 * jnp.pi * x) + 10


OF_ARRAY: dict[str, Callable[[Any], Any]] = {
    "cubic": cubic,
    "rosenbrock": lambda x: valley(x[:-1], x[1:]).sum(),
    "rastrigin": lambda x: ripple(x).sum(),
}
OF_SCALARS: dict[str, Callable[[Any], Any]] = {
    "cubic": cubic,
    "rosenbrock": lambda x: sum(map(valley, x, x[1:])),
    "rastrigin": lambda x: sum(map(ripple, x)),
}


@dataclass(frozen=True)
class Spelling:
    scalars: bool  # a point is a tuple of numbers, not an array
    unroll: int

    def __str__(self) -> str:
        return f"{'scalars' if self.scalars else 'arrays'}, unroll {self.unroll}"


SPELLINGS = (Spelling(False, 1), Spelling(True, 1), Spelling(True, 4), Spelling(True, 10))


def descent_from_one_start(problem: Problem, spelling: Spelling, steps: int) -> Any:
    gradient = jax.grad((OF_SCALARS if spelling.scalars else OF_ARRAY)[problem.name])

    def blend(momentum: Any, slope: Any) -> Any:
        return MOMENTUM * momentum + (1 - MOMENTUM) * slope

    def move(x: Any, momentum: Any) -> Any:
        return jnp.clip(x - problem.lr * momentum, -BOUND, BOUND)

    def step(state: Any, _: None) -> Any:
        point, momentum = state
        momentum = jax.tree.map(blend, momentum, gradient(point))
        return (jax.tree.map(move, point, momentum), momentum), None

    def descend(start: Any) -> Any:
        state = (start, gradient(start))
        (end, _), _ = jax.lax.scan(step, state, length=steps, unroll=spelling.unroll)
        return end

    return descend


class JaxDescent:
    """Compiled, and with its starts on the device, so that neither is timed."""

    def __init__(
        self, kind: str, problem: Problem, spelling: Spelling, starts: Points, steps: int
    ) -> None:
        device = find_device(kind)
        self.scalars = spelling.scalars
        self.starts = jax.device_put(tuple(starts.T.copy()) if self.scalars else starts, device)
        descend = jax.vmap(descent_from_one_start(problem, spelling, steps))
        self.compiled = jax.jit(descend).lower(self.starts).compile()

    def time(self) -> float:
        began = time.perf_counter()
        for array in jax.tree.leaves(self.compiled(self.starts)):
            array.block_until_ready()
        return time.perf_counter() - began

    def ends(self) -> Points:
        ends = np.asarray(self.compiled(self.starts), np.float32)
        return ends.T if self.scalars else ends
