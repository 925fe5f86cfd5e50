"""Fits of the Gaussian peak: reference answers, and how far one answer is from another."""

from dataclasses import dataclass

import numpy as np
from gaussian import VARIABLES, Array, by_variable, model, slopes
from harness import Bench, BenchError, show

REFERENCE_STEP = 1e-8  # in standard errors
REFERENCE_STEPS = 50
WORSE = 1e-9  # a share of the sum of squares, well above rounding
ASTRAY = 1e-6  # the same, well above what curve_fit's tolerance leaves


@dataclass(frozen=True)
class Fits:
    """Each array has a row a data set."""

    parameters: Array
    errors: Array
    squares: Array

    @staticmethod
    def from_table(table: Array) -> "Fits":
        """The columns are those of scree's output."""
        table = table.astype(np.float64)
        parameters, errors = table[:, :VARIABLES], table[:, VARIABLES : 2 * VARIABLES]
        parameters[:, 2] = np.abs(parameters[:, 2])  # the model ignores the width's sign
        return Fits(parameters, errors, table[:, 2 * VARIABLES])

    def distances(self, reference: "Fits") -> Array:
        """For each set, the largest difference, in the units that `Accuracy` states."""
        gaps = [
            (self.parameters - reference.parameters) / reference.errors,
            self.errors / reference.errors - 1,
            self.squares / reference.squares - 1,
        ]
        return np.asarray(np.nan_to_num(np.abs(np.column_stack(gaps)).max(axis=1), nan=np.inf))


def sum_squares(x: Array, y: Array, parameters: Array) -> Array:
    return np.asarray(((y - model(x, *by_variable(parameters))) ** 2).sum(axis=1))


def reference_fits(x: Array, y: Array, truth: Array) -> Fits:
    """Gauss-Newton in f64. It starts from the truth, so it needs no damping."""
    parameters = truth.copy()
    for _ in range(REFERENCE_STEPS):
        jacobian = slopes(x, *by_variable(parameters)).swapaxes(0, 1)
        residuals = y - model(x, *by_variable(parameters))
        squares = (residuals**2).sum(axis=1)
        inverse = np.linalg.inv(jacobian @ jacobian.mT)
        step = (inverse @ (jacobian @ residuals[:, :, np.newaxis]))[:, :, 0]
        variances = np.linalg.diagonal(inverse) * squares[:, np.newaxis] / (len(x) - VARIABLES)
        errors = np.sqrt(variances)
        if (np.abs(step) <= REFERENCE_STEP * errors).all():
            return Fits(parameters, errors, squares)
        parameters += step
    raise BenchError("the reference fits did not converge")


@dataclass(frozen=True)
class Accuracy:
    """The one test that scree and each spelling in JAX must pass."""

    TOLERANCE = 1e-4
    ONE_IN = 10_000
    MEANING = (
        f"beyond: a parameter is off by {TOLERANCE:.0e} standard errors, "
        "or an error or the sum of squares by that share"
    )

    distances: Array

    @staticmethod
    def of(table: Array, reference: Fits) -> "Accuracy":
        """The reference covers the first rows of the table."""
        return Accuracy(Fits.from_table(table[: len(reference.squares)]).distances(reference))

    @property
    def beyond(self) -> int:
        return int((self.distances > self.TOLERANCE).sum())

    @property
    def allowed(self) -> int:
        return len(self.distances) // self.ONE_IN

    @property
    def passes(self) -> bool:
        return self.beyond <= self.allowed

    def __str__(self) -> str:
        median, worst = np.median(self.distances), self.distances.max()
        return f"{self.beyond} beyond, median {median:.0e}, worst {worst:.0e}"


def judge_agreement(
    bench: Bench, x: Array, y: Array, ours: Fits, theirs: Fits, tolerance: float
) -> None:
    """Sets scree beside curve_fit. The sums of squares are computed afresh, and alike."""
    our_sum, their_sum = (
        np.nan_to_num(sum_squares(x, y, fits.parameters), nan=np.inf) for fits in (ours, theirs)
    )
    we_lose = int((our_sum > their_sum * (1 + WORSE)).sum())
    they_lose = int((their_sum > our_sum * (1 + WORSE)).sum())
    kept = their_sum <= our_sum * (1 + ASTRAY)
    remark = f"by over {WORSE:.0e} of it; {(~kept).sum()} by over {ASTRAY:.0e}, left out below"
    show("worse sum of squares, curve_fit", f"{they_lose} of {len(y):,}", remark)
    bench.check("worse sum of squares, scree", f"{we_lose} of {len(y):,}", "0", we_lose == 0)
    if not kept.any():
        raise BenchError("curve_fit reached none of scree's minima")

    def worst(differences: Array, units: Array) -> float:
        return float(np.abs(differences[kept] / units[kept]).max())

    moved = ours.parameters - theirs.parameters
    show("parameters differ, relative", f"{worst(moved, theirs.parameters):.1e}", "at worst")
    for label, gap in (
        ("parameters differ, in errors", worst(moved, theirs.errors)),
        ("errors differ, relative", worst(ours.errors - theirs.errors, theirs.errors)),
    ):
        bench.check(label, f"{gap:.1e}", f"at most {tolerance}", gap <= tolerance)
