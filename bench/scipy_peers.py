"""SciPy's global optimisers, each on a compiled objective."""

import math
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from compiled_objective import CompiledObjective, Vector
from numpy.random import Generator
from scipy.optimize import Bounds, differential_evolution, dual_annealing, minimize

# Stands for NaN where there is a line search, which stalls at a wall much higher than this.
WALL = 1e10

Method = Callable[[CompiledObjective, Generator], None]


@dataclass(frozen=True)
class PeerRun:
    value: float  # the best that it ever evaluated, with the file's sign
    seconds: float
    capped: bool


class OutOfTime(BaseException):
    """Not an Exception, so that no handler inside SciPy swallows it."""


def local_search(objective: CompiledObjective) -> dict[str, Any]:
    bounds = Bounds(objective.lower, objective.upper)
    return {"method": "L-BFGS-B", "jac": objective.gradient, "bounds": bounds}


def anneal(objective: CompiledObjective, chance: Generator) -> None:
    objective.reset(WALL)
    # Passing a gradient drops the local search's defaults, so they are repeated here.
    steps = min(max(6 * len(objective.lower), 100), 1000)
    local = {**local_search(objective), "options": {"maxiter": steps}}
    box = list(zip(objective.lower, objective.upper, strict=True))
    dual_annealing(objective.value, box, minimizer_kwargs=local, seed=chance, x0=objective.guess)


def evolve(objective: CompiledObjective, chance: Generator) -> None:
    # A population that stood wholly on a finite wall would count as converged.
    objective.reset(math.inf)
    box = Bounds(objective.lower, objective.upper)
    differential_evolution(objective.value, box, seed=chance, x0=objective.guess)


def restart(objective: CompiledObjective, chance: Generator) -> None:
    """Runs until it is stopped. Each new record is refined, as the default tolerances are loose."""

    def draw() -> Vector:
        return chance.uniform(objective.lower, objective.upper)

    objective.reset(WALL)
    local = local_search(objective)
    start = draw() if objective.guess is None else objective.guess
    while True:
        record = objective.least
        end = minimize(objective.value, start, **local)
        if objective.least < record:
            minimize(objective.value, end.x, **local, options={"ftol": 1e-15, "gtol": 1e-10})
        start = draw()


def run_out(*_: object) -> NoReturn:
    raise OutOfTime


def run_peer(method: Method, objective: CompiledObjective, seed: int, limit: float) -> PeerRun:
    """A timer enforces the limit, since dual_annealing calls back only when it improves."""
    previous = signal.signal(signal.SIGALRM, run_out)
    capped = False
    began = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, limit, 1)  # again each second, should one be lost
        with np.errstate(all="ignore"):
            method(objective, np.random.default_rng(seed))
    except OutOfTime:
        capped = True
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    return PeerRun(objective.sign * objective.least, time.perf_counter() - began, capped)


def run_peers(
    objective: CompiledObjective, seed: int, limit: float
) -> tuple[PeerRun, PeerRun, PeerRun]:
    """Annealing, evolution, and restarts for as long as the annealing took."""
    annealed = run_peer(anneal, objective, seed, limit)
    evolved = run_peer(evolve, objective, seed, limit)
    restarted = run_peer(restart, objective, seed, annealed.seconds)
    return annealed, evolved, PeerRun(restarted.value, restarted.seconds, capped=False)
