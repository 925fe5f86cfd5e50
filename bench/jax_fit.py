"""Levenberg-Marquardt for the Gaussian peak in JAX, as jit(vmap(loop)), in each fair spelling."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from gaussian import GUESS, VARIABLES, Array

MOST_STEPS = 15  # about twice what suffices, so that a stray set cannot hold up all the others
FIRST_DAMPING = 0.5  # of those from 0.001 to 1, about the one that needs the fewest steps
DAMPING_FACTOR = 10
# A share of the sum of squares. It is looser than scree's, and just passes the test of accuracy.
STOP = 1e-10
# A step may raise the sum by this many roundings. Without that, f32 stalls short of the minimum.
SLACK = 64
PIECES = 8
LOWER = [(i, j) for i in range(VARIABLES) for j in range(i + 1)]


@dataclass(frozen=True)
class Spelling:
    fused: bool  # slopes by hand, one reduction for all sums, and an unrolled Cholesky
    precision: str
    fixed: bool  # a fixed count of steps, with no stopping test
    pieces: int  # each has a thread, so that transfers overlap each other and the arithmetic

    def __str__(self) -> str:
        words = ["fused" if self.fused else "jacfwd", self.precision.replace("loat", "")]
        words.append("fixed" if self.fixed else "while")
        return ", ".join(words + [f"{self.pieces} pieces"] * (self.pieces > 1))


SPELLINGS = (
    Spelling(False, "float64", False, 1),
    Spelling(False, "float32", True, 1),
    *(
        Spelling(True, *each)
        for each in product(("float64", "float32"), (False, True), (1, PIECES))
    ),
)


class Sums(NamedTuple):
    squares: Any
    gradient: Any  # J'r
    normal: Any  # J'J


class Arrays:
    """The algebra on a vector and a matrix, by the library."""

    @staticmethod
    def vector(entries: Sequence[Any]) -> Any:
        return jnp.stack(entries)

    @staticmethod
    def sums(point: Any, x: Any, y: Any) -> Sums:
        def model(point: Any) -> Any:
            a, mu, s, c = point
            return a * jnp.exp((x - mu) ** 2 * (-0.5 / s**2)) + c

        residuals, jacobian = y - model(point), jax.jacfwd(model)(point)
        # Not `@`, which a GPU would round to TF32 and pad to a tile.
        normal = (jacobian[:, :, None] * jacobian[:, None, :]).sum(axis=0)
        return Sums((residuals**2).sum(), (jacobian * residuals[:, None]).sum(axis=0), normal)

    @staticmethod
    def solve(normal: Any, damping: Any, right: Any) -> Any:
        return jnp.linalg.solve(normal + damping * jnp.diag(jnp.diag(normal)), right)

    @staticmethod
    def inverse_diagonal(normal: Any) -> Any:
        return jnp.diag(jnp.linalg.inv(normal))


class Scalars:
    """The algebra on separate numbers, which XLA can fuse. A matrix is its lower triangle."""

    @staticmethod
    def vector(entries: Sequence[Any]) -> Any:
        return list(entries)

    @staticmethod
    def sums(point: Any, x: Any, y: Any) -> Sums:
        a, mu, s, c = point
        z = (x - mu) * (1 / s)
        bell = jnp.exp(-0.5 * z * z)
        residuals = y - (a * bell + c)
        shift = bell * z * (a / s)
        slopes = [bell, shift, shift * z, jnp.ones_like(z)]
        terms = [residuals**2, *(slope * residuals for slope in slopes)]
        terms += [slopes[i] * slopes[j] for i, j in LOWER]
        zeros = [np.zeros((), z.dtype)] * len(terms)
        squares, *rest = jax.lax.reduce(terms, zeros, add, [0])
        return Sums(squares, rest[:VARIABLES], dict(zip(LOWER, rest[VARIABLES:], strict=True)))

    @staticmethod
    def solve(normal: Any, damping: Any, right: Any) -> Any:
        factor: dict[tuple[int, int], Any] = {}  # its diagonal is held as reciprocals
        for i, j in LOWER:
            entry = normal[i, j] * (1 + damping) if i == j else normal[i, j]
            entry -= sum(factor[i, k] * factor[j, k] for k in range(j))
            factor[i, j] = jax.lax.rsqrt(entry) if i == j else entry * factor[j, j]
        answer = list(right)
        for i in range(VARIABLES):
            known = sum(factor[i, k] * answer[k] for k in range(i))
            answer[i] = (answer[i] - known) * factor[i, i]
        for i in reversed(range(VARIABLES)):
            known = sum(factor[k, i] * answer[k] for k in range(i + 1, VARIABLES))
            answer[i] = (answer[i] - known) * factor[i, i]
        return answer

    @staticmethod
    def inverse_diagonal(normal: Any) -> Any:
        units = np.eye(VARIABLES).tolist()
        return [Scalars.solve(normal, 0, unit)[i] for i, unit in enumerate(units)]


class State(NamedTuple):
    point: Any
    sums: Sums
    damping: Any
    move: Any  # the next step to try
    steps: Any


def add(left: Any, right: Any) -> Any:
    return jax.tree.map(jnp.add, left, right)


def fit_one_set(spelling: Spelling, x: Any, y: Any, steps: Any) -> Any:
    """Gives the parameters, their standard errors, and the sum of squares."""
    algebra = Scalars if spelling.fused else Arrays
    real = np.dtype(spelling.precision)
    x, y = x.astype(real), y.astype(real)
    slack = 1 + SLACK * float(np.finfo(real).eps)

    def plan(point: Any, sums: Sums, damping: Any, count: Any) -> State:
        move = algebra.solve(sums.normal, damping, sums.gradient)
        return State(point, sums, damping, move, count)

    def advance(state: State) -> State:
        trial = add(state.point, state.move)
        tried = algebra.sums(trial, x, y)
        better = tried.squares <= slack * state.sums.squares
        point, sums = jax.tree.map(
            lambda new, old: jnp.where(better, new, old), (trial, tried), (state.point, state.sums)
        )
        damping = state.damping * jnp.where(better, 1 / DAMPING_FACTOR, DAMPING_FACTOR)
        return plan(point, sums, damping, state.steps + 1)

    def unfinished(state: State) -> Any:
        gain = sum(state.move[i] * state.sums.gradient[i] for i in range(VARIABLES))
        settled = (gain < STOP * state.sums.squares) & (state.damping < FIRST_DAMPING)
        return ~settled & (state.steps < steps)

    guess = algebra.vector([jnp.asarray(each, real) for each in GUESS])
    end = plan(guess, algebra.sums(guess, x, y), jnp.asarray(FIRST_DAMPING, real), jnp.int32(0))
    if spelling.fixed:
        end = jax.lax.fori_loop(0, steps, lambda _, state: advance(state), end)
    else:
        end = jax.lax.while_loop(unfinished, advance, end)
    variance = end.sums.squares / (len(x) - VARIABLES)
    errors = [jnp.sqrt(each * variance) for each in algebra.inverse_diagonal(end.sums.normal)]
    return jnp.stack([*end.point, *errors, end.sums.squares])


@contextmanager
def doubles_allowed() -> Iterator[None]:
    """For every thread, which JAX's own context manager is not."""
    config: Any = jax.config
    before = config.jax_enable_x64
    config.update("jax_enable_x64", True)
    try:
        yield
    finally:
        config.update("jax_enable_x64", before)


class JaxFit:
    """Compiled beforehand, and timed from NumPy arrays on the host to others on the host."""

    def __init__(self, device: Any, spelling: Spelling, x: Array, y: Array) -> None:
        def fit(x: Any, rows: Any, steps: Any) -> Any:
            return jax.vmap(lambda row: fit_one_set(spelling, x, row, steps))(rows)

        self.device, self.spelling, self.x = device, spelling, x
        self.pieces = np.split(y, spelling.pieces)
        self.steps = MOST_STEPS  # an argument, so that another count needs no compiling
        sharding = jax.sharding.SingleDeviceSharding(device)
        jitted = jax.jit(fit, in_shardings=sharding, out_shardings=sharding)
        self.compiled = jitted.lower(x, self.pieces[0], np.int32(self.steps)).compile()

    def fit_piece(self, piece: Array) -> Array:
        arguments = jax.device_put((self.x, piece, np.int32(self.steps)), self.device)
        return np.asarray(self.compiled(*arguments))

    def fit(self) -> list[Array]:
        with ThreadPoolExecutor(len(self.pieces)) as threads:
            return list(threads.map(self.fit_piece, self.pieces))

    def time(self) -> float:
        began = time.perf_counter()
        self.fit()
        return time.perf_counter() - began

    def table(self) -> Array:
        return np.concatenate(self.fit())


def compile_spellings(device: Any, x: Array, y: Array) -> list[JaxFit]:
    """Side by side, since compiling takes longer than all the runs."""
    with ThreadPoolExecutor() as threads:
        return list(threads.map(lambda spelling: JaxFit(device, spelling, x, y), SPELLINGS))
