"""What searches find."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, copy_floats, view
from ._handles import Handle, each, text
from ._keywords import with_keywords
from ._library import lib
from ._problem import Parsed

MAX_ITEMS_SHOWN = 12

MESSAGES = {
    "converged": "converged",
    "not_converged": "not converged: x is the best point that was reached",
    "unbounded": "unbounded: the value improves without limit",
    "no_root": "no root was found: x has the least residual",
    "undefined": "undefined: no start ended at a number",
    "interrupted": "interrupted: the callback stopped the search",
    "infeasible": "infeasible: no point was found that meets the constraints",
}


def show_fields(result: object, names: tuple[str, ...]) -> str:
    """A line for each, as SciPy shows a result."""
    width = max(map(len, names)) + 1
    lines = []
    for name in names:
        value = getattr(result, name)
        if isinstance(value, np.ndarray):
            shown = np.array2string(value, threshold=MAX_ITEMS_SHOWN, max_line_width=90 - width)
        elif isinstance(value, list):
            shown = f"a list of {len(value)}"
        elif isinstance(value, tuple):
            shown = ", ".join(value[:MAX_ITEMS_SHOWN]) + ", ..." * (len(value) > MAX_ITEMS_SHOWN)
        else:
            shown = str(value)
        lines.append(f"{name:>{width}}: " + shown.replace("\n", "\n" + " " * (width + 2)))
    return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class Solution:
    """A minimum or a root. `hits` counts the starts that ended here."""

    x: Floats
    fun: float
    hits: int
    gradient_norm: float


@dataclass(frozen=True, eq=False, repr=False)
class _Search:
    success: bool
    status: str
    message: str
    variables: tuple[str, ...]
    nfev: int
    starts: int
    converged: int
    diverged: int
    undefined: int
    compile_seconds: float
    search_seconds: float
    device: str

    _shown: ClassVar[tuple[str, ...]] = ()

    def __repr__(self) -> str:
        first = ("message", "success", "status", "variables", "x", "fun")
        return show_fields(self, (*first, *self._shown, "starts", "nfev"))


@dataclass(frozen=True, eq=False, repr=False)
class _Best(_Search):
    x: Floats
    fun: float
    violation: float
    dimension: int
    chance_of_new: float | None


@dataclass(frozen=True, eq=False, repr=False)
class MinimizeResult(_Best):
    """`x` and `fun` are the best of the `minima`, and NaN if no start ended at a number."""

    minima: list[Solution]

    _shown = ("minima",)


@dataclass(frozen=True, eq=False, repr=False)
class SolveResult(_Best):
    """`fun` is the sum of the squared residuals at `x`, and `residual` is its square root."""

    residual: float
    roots: list[Solution]
    more_roots: bool

    _shown = ("roots",)


@dataclass(frozen=True, eq=False, repr=False)
class FitResult(_Best):
    """`fun` is the weighted sum of squares."""

    minima: list[Solution]
    stderr: Floats
    covariance: Floats
    dof: float
    rows: int
    rows_left_out: int

    _shown = ("stderr", "dof", "rows")


@dataclass(frozen=True, eq=False, repr=False)
class BatchResult(_Search):
    """Arrays have a row for each data set. `success` is true only if all of them converged."""

    table: Floats
    names: tuple[str, ...] | None
    rows: int
    rows_left_out: int

    _shown = ("stderr", "statuses")

    @property
    def x(self) -> Floats:
        return self.table[:, : len(self.variables)]

    @property
    def stderr(self) -> Floats:
        return self.table[:, len(self.variables) : -2]

    @property
    def fun(self) -> Floats:
        return self.table[:, -2]

    @property
    def statuses(self) -> NDArray[np.str_]:
        words = np.array(["converged", "not_converged", "undefined", "interrupted"])
        return words[np.nan_to_num(self.table[:, -1], nan=3).astype(np.intp)]


def _shared_fields(result: Handle, problem: Parsed, device: str) -> dict[str, Any]:
    summary = lib.scree_result_describe(result)[0]
    status = text(lib.scree_outcome_name(summary.outcome))
    verdict = MESSAGES.get(status, status)
    if summary.sets and status != "interrupted":
        verdict = f"{summary.sets_converged} of {summary.sets} data sets converged"
    notes = text(lib.scree_result_cause(result)) + text(lib.scree_result_advice(result))
    return {
        "success": status == "converged" and summary.sets_converged >= summary.sets,
        "status": status,
        "message": with_keywords(f"{verdict}\n{notes}".rstrip()),
        "variables": problem.variables,
        "nfev": summary.evaluations,
        "starts": summary.starts,
        "converged": summary.converged,
        "diverged": summary.diverged,
        "undefined": summary.undefined,
        "compile_seconds": summary.compile_seconds,
        "search_seconds": summary.search_seconds,
        "device": device,
    }


def _read_batch(result: Handle, problem: Parsed, fields: dict[str, Any]) -> BatchResult:
    summary = lib.scree_result_describe(result)[0]
    shape = (summary.sets, 2 * len(problem.variables) + 2)
    address = ctypes.cast(lib.scree_result_table(result), ctypes.c_void_p).value
    return BatchResult(
        **fields,
        table=view(address, np.float64, shape, result) if address else np.full(shape, np.nan),
        names=tuple(map(text, each(lib.scree_problem_group_name, problem.handle))) or None,
        rows=summary.rows,
        rows_left_out=summary.rows_left_out,
    )


def read_result(goal: str, result: Handle, problem: Parsed, device: str) -> Any:
    summary = lib.scree_result_describe(result)[0]
    fields = _shared_fields(result, problem, device)
    if summary.sets:
        return _read_batch(result, problem, fields)

    count = len(problem.variables)
    pointer = lib.scree_result_best(result)
    best = pointer[0] if pointer else None
    fields |= {
        "x": copy_floats(best and best.x, count),
        "fun": best.value if best else math.nan,
        "violation": best.violation if best else math.nan,
        "dimension": summary.dimension,
        "chance_of_new": None if math.isnan(summary.chance_of_new) else summary.chance_of_new,
    }
    solutions = [
        Solution(copy_floats(found.x, count), found.value, found.hits, found.gradient_norm)
        for found in (pointer[0] for pointer in each(lib.scree_result_solution, result))
    ]
    if goal == "minimize":
        return MinimizeResult(**fields, minima=solutions)
    if goal == "solve":
        residual = best.residual if best else math.nan
        more = summary.more_solutions
        return SolveResult(**fields, residual=residual, roots=solutions, more_roots=more)
    return FitResult(
        **fields,
        minima=solutions,
        stderr=copy_floats(best and best.standard_errors, count),
        covariance=copy_floats(best and best.covariance, count, count),
        dof=best.degrees_of_freedom if best and best.standard_errors else math.nan,
        rows=summary.rows,
        rows_left_out=summary.rows_left_out,
    )
