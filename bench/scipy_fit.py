"""The Gaussian peak in scipy.optimize.curve_fit, in each fair spelling."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from fit_answers import Fits, sum_squares
from gaussian import GUESS, VARIABLES, Array, model, slopes
from harness import best_times, show
from scipy.optimize import curve_fit

SPELLINGS: dict[str, dict[str, Any]] = {
    "defaults": {},
    "unchecked": {"check_finite": False},
    "unchecked, jac": {"check_finite": False, "jac": lambda *point: slopes(*point).T},
    "unchecked, jac, col_deriv": {"check_finite": False, "jac": slopes, "col_deriv": True},
}


@dataclass
class CurveFitLoop:
    spelling: str
    x: Array
    y: Array  # a row a data set
    answers: list[tuple[Array, Array]] = field(default_factory=list)

    def fit_one(self, row: Array) -> Any:
        try:
            return curve_fit(model, self.x, row, GUESS, **SPELLINGS[self.spelling])
        except RuntimeError:  # it ran out of evaluations
            return np.full(VARIABLES, np.nan), np.full((VARIABLES, VARIABLES), np.nan)

    def time(self) -> float:
        began = time.perf_counter()
        self.answers = [self.fit_one(row) for row in self.y]
        return time.perf_counter() - began

    def fits(self) -> Fits:
        """Those of the last timed run."""
        parameters, covariances = map(np.array, zip(*self.answers, strict=True))
        errors = np.sqrt(np.linalg.diagonal(covariances))
        squares = sum_squares(self.x, self.y, parameters)
        return Fits.from_table(np.column_stack([parameters, errors, squares]))


def choose_spelling(x: Array, y: Array, repeats: int) -> str:
    """Prints each spelling's time on this sample, and gives the fastest."""
    times = best_times({each: CurveFitLoop(each, x, y).time for each in SPELLINGS}, repeats)
    for spelling, seconds in times.items():
        show(f"curve_fit, trial of {len(y):,} x {len(x):,}", f"{seconds:.3f} s", spelling)
    return min(times, key=times.__getitem__)
