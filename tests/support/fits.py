"""An independent least-squares fit, and a test case that gives the program its data."""

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import ProgramTest, parse_json

DECAY = "data t, y\nvar a\nvar k\nvar c\nfit y = a*exp(-k*t) + c"
PEAK = (
    "data t, y\nvar a = 10\nvar m = 5\nvar s = 1\nvar c = 2\nfit y = a*exp(-(t - m)^2/(2*s^2)) + c"
)


def decay(t, a, k, c):
    return a * np.exp(-k * t) + c


def peak(t, a, m, s, c):
    return a * np.exp(-((t - m) ** 2) / (2 * s**2)) + c


def noise(size, shape, seed=0):
    return np.random.default_rng(seed).normal(0, size, shape)


def least_squares(residuals, start):
    """Gauss-Newton from near the answer, with slopes by complex steps. It has the JSON's keys."""
    x = np.array(start, float)
    for _ in range(200):
        slopes = np.column_stack([residuals(x + 1e-60j * e).imag * 1e60 for e in np.eye(len(x))])
        inverse = np.linalg.pinv(slopes)
        step = inverse @ residuals(x)
        x -= step
        if all(abs(step) <= 1e-13 * abs(x)):
            break
    value, dof = (residuals(x) ** 2).sum(), len(slopes) - len(x)
    covariance = value / dof * inverse @ inverse.T
    errors = np.sqrt(np.diag(covariance))
    return {"x": x, "value": value, "dof": dof, "covariance": covariance, "stderr": errors}


def fit_curve(model, t, y, start):
    return least_squares(lambda x: model(t, *x) - y, start)


class FitTest(ProgramTest):
    def arrays(self, **columns):
        """Returns the flags that name them."""
        for name, column in columns.items():
            np.save(self.folder / f"{name}.npy", column)
        return [f"--data={name}={name}.npy" for name in columns]

    def table(self, **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (self.folder / "d.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return "d.csv"

    def run_on_data(self, command, source, *arguments, **how):
        """Leaves standard error in self.notes."""
        run = self.scree(command, "-e", source, *arguments, "--json", **how)
        self.notes = run.stderr
        return parse_json(run.stdout)

    def fit(self, source, *arguments, **how):
        return self.run_on_data("fit", source, *arguments, **how)

    def assert_agrees(self, found, reference, rtol=1e-8):
        for key in found.keys() & reference.keys():
            zero = rtol * reference["stderr"].min() ** 2 if key == "covariance" else 0
            assert_allclose(found[key], reference[key], rtol, zero, equal_nan=False, err_msg=key)
