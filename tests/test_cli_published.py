"""Published problems: eval against an independent reader of the language, and the search."""

import itertools
import json
import re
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


def is_solved(answer, value):
    error = abs(answer["best"]["value"] - value)
    return answer["status"] == "converged" and error <= 1e-6 * max(1, abs(value))


def assert_same_points(found, wanted, tolerance):
    found, wanted = np.array([point["x"] for point in found]), np.array(wanted)
    assert found.shape == wanted.shape, f"{len(found)} points, not {len(wanted)}"
    distances = abs(found[:, None] - wanted).max(axis=2)
    assert_allclose(distances.min(axis=0), 0, atol=tolerance)


@needs_shared
class Searched(ProgramTest):
    def answers(self, folder, command):
        expected = json.loads((SHARED / "problems" / "expected.json").read_text())
        for path in sorted((SHARED / "problems" / folder).glob("*.expr")):
            yield path.stem, self.json(command, path), expected[f"{folder}/{path.stem}"]

    def test_global_minima(self):
        answers = list(self.answers("minimize", "minimize"))
        missed = {name for name, answer, known in answers if not is_solved(answer, known["value"])}
        self.assertEqual(len(answers), 30)
        # These two are found from most seeds, and which ones depends on the device's rounding.
        self.assertLessEqual(missed, {"ab_protein13", "lj38"})

    def test_constrained_minima(self):
        answers = list(self.answers("constrained", "minimize"))
        self.assertEqual(len(answers), 5)
        for name, answer, known in answers:
            self.assertTrue(is_solved(answer, known["value"]), name)
            self.assertLess(answer["best"]["violation"], 1e-9, name)

    def test_every_root(self):
        answers = list(self.answers("solve", "solve"))
        self.assertEqual(len(answers), 6)
        for name, answer, known in answers:
            with self.subTest(name):
                assert_same_points(answer["roots"], known["roots"], 1e-8)

    def test_edge_cases(self):
        cases = json.loads((SHARED / "problems" / "edge-cases.json").read_text())
        cases = [case for case in cases if case["command"] in ("minimize", "solve")]
        self.assertTrue(cases)
        for case, seed in itertools.product(cases, range(5)):
            with self.subTest(case["id"], seed=seed):
                answer = self.json(case["command"], "-e", case["expr"], "--seed", seed)
                if "roots" in case:
                    assert_same_points(answer["roots"], case["roots"], case["atol"])
                else:
                    assert_allclose(answer["best"]["value"], case["value"], 0, case["atol"])
                    assert_allclose(answer["best"]["x"], case["argmin"], rtol=1e-7)


@needs_shared
class Fitted(ProgramTest):
    def test_certified_values_from_both_starts(self):
        expected = json.loads((SHARED / "problems" / "expected.json").read_text())
        paths = sorted((SHARED / "problems" / "fit").glob("*.expr"))
        self.assertEqual(len(paths), 27)
        for path in paths:
            known, first = expected[f"fit/{path.stem}"], path.read_text()
            second = first
            for number, guess in enumerate(known["start2"], 1):
                second, count = re.subn(f"var b{number} = .*", f"var b{number} = {guess}", second)
                self.assertEqual(count, 1)
            for source in [first, second]:
                with self.subTest(source):
                    best = self.json("fit", "-e", source, path.with_suffix(".csv"))["best"]
                    assert_allclose(best["x"], known["x"], 1e-6)
                    # Lanczos1's residuals are near rounding.
                    error = 1e-2 if path.stem == "Lanczos1" else 1e-4
                    assert_allclose(best["stderr"], known["stderr"], error)

    def test_edge_cases(self):
        cases = json.loads((SHARED / "problems" / "edge-cases.json").read_text())
        cases = [case for case in cases if case["command"] == "fit"]
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case["id"]):
                (self.folder / "d.csv").write_text(case["csv"])
                best = self.json("fit", "-e", case["expr"], "d.csv")["best"]
                assert_allclose(
                    [*best["x"], best["value"]], [*case["x"], case["rss"]], case["rtol"]
                )
