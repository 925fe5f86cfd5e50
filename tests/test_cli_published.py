"""scree eval against an independent reader of the language, on published problems."""

import json
import runpy

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import SHARED, ProgramTest, needs_shared

POINTS = 3
STEP = 1e-9  # of each variable's range: small enough to miss the jumps of a step function


def gradient_by_differences(objective, x, steps):
    """In extended precision, which leaves about eight digits."""
    moves = np.diag(np.longdouble(steps))
    return np.float64((objective(x[:, None] + moves) - objective(x[:, None] - moves)) / (2 * steps))


def inside_domain(objective, x, best):
    """Moves `x` toward the best known point until the objective is a number."""
    for _ in range(50):
        if np.isfinite(objective(x)):
            break
        x = (x + best) / 2
    return x


@needs_shared
class Published(ProgramTest):
    def check(self, path, reference, best):
        objective = reference.objective(np, np.longdouble)
        low, high = np.array(reference.lower), np.array(reference.upper)
        drawn = np.random.default_rng(0).uniform(low, high, (POINTS, len(low)))
        points = [inside_domain(objective, x, best) for x in drawn]
        np.save(self.folder / "p.npy", points)
        answer = self.json("eval", path, "--points", "p.npy", "-o", "out.npy")
        self.assertEqual(answer["variables"], reference.names)

        steps = STEP * (high - low)
        for x, row in zip(points, np.load(self.folder / "out.npy"), strict=True):
            value = np.float64(objective(x))
            gradient = gradient_by_differences(objective, x, steps)
            noise = 100 * float(np.finfo(np.longdouble).eps) * abs(value) / steps.min()
            slack = 1e-7 * abs(gradient).max() + noise + 1e-300
            assert_allclose(row[0], value, rtol=1e-10, atol=1e-300, equal_nan=False)
            assert_allclose(row[1:], gradient, atol=slack, equal_nan=False)

    def test_values_and_gradients(self):
        load = runpy.run_path(str(SHARED / "reference" / "exprref.py"))["load"]
        expected = json.loads((SHARED / "problems" / "expected.json").read_text())
        paths = sorted((SHARED / "problems" / "minimize").glob("*.expr"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.stem):
                self.check(path, load(path), expected[f"minimize/{path.stem}"]["x"])
