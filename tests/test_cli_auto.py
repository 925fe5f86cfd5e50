"""The default method finds the best point with no tuning, and says so only when it has."""

import math

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import HIMMELBLAU, ProgramTest

RIPPLES = """
var x[1..12] in [-5, 5]
ripple(t) = t^2 + 10*(1 - cos(2*pi*t))
minimize 1 + sum(ripple(x[i] - 3*sin(i)) for i in 1..12)
"""


class Finding(ProgramTest):
    def assert_best(self, source, x, value=None, *flags, rtol=1e-7):
        with self.subTest(source):
            best = self.minimize(source, *flags)["best"]
            assert_allclose(best["x"], x, rtol=rtol)
            if value is not None:
                assert_allclose(best["value"], value, rtol=1e-12, atol=1e-300)

    def test_hops_find_what_starts_alone_do_not(self):
        self.assert_best(RIPPLES, 3 * np.sin(np.arange(1, 13)), 1)
        alone = self.minimize(RIPPLES, "--method=bfgs", "--starts=2000")
        self.assertGreater(alone["best"]["value"], 1.5)
        self.assertGreater(alone["chance_of_new"], 0.5)

    def test_scales_need_no_care(self):
        self.assert_best("var a, b; minimize (a/1e-9 - 2)^2 + (b/1e6 - 3)^2", [2e-9, 3e6])
        self.assert_best("var x, y in [-1e9, 1e9]; minimize 100*(y - x^2)^2 + (1 - x)^2", [1, 1])
        for size in (1e-200, 1e-18, 1e200):
            source = "param c = 1; var x in [-9, 9]; minimize c*(x^2/50 - cos(x - 2*pi))"
            best = self.minimize(source, f"--param=c={size}")["best"]
            assert_allclose([best["x"][0], best["value"] / size], [0, -1], atol=1e-7)

    def test_f64_takes_over_where_f32_overflows_or_is_blind(self):
        self.assert_best("var x in [0, 9]; maximize log(1 + exp(200 - 30*(x - 4)^2))", [4], 200)
        # The walls are high enough to make f32 look safe, and it cannot see the floor's slope.
        source = "var x in [-60, 60]; minimize 1e3 + 9*relu(abs(x) - 20)^2 + (1 - cos(2*pi*x))/9"
        self.assert_best(f"{source} + 1e-8*(x - 7)^2", [7], 1e3)

    def test_kinks_and_narrow_valleys_leave_one_minimum(self):
        for formula in ("100*abs(x - y) + (x + y - 14)^2", "1e16*(x - y)^2 + (x - 7)^2"):
            with self.subTest(formula):
                minima = self.minimize(f"var x, y in [-10, 10]; minimize {formula}")["minima"]
                assert_allclose([minimum["x"] for minimum in minima], [[7, 7]], rtol=1e-6)

    def test_the_edge_of_a_domain_that_f32_misplaces(self):
        source = "var x in [0, 5]; minimize sqrt(x - 1.3) + 0.2*(x - 4)^2"
        for precision in ("auto", "f32"):
            best = self.minimize(source, f"--precision={precision}", "--seed=1")["best"]
            assert_allclose([*best["x"], best["value"]], [1.3, 1.458], rtol=1e-7)

    def test_a_minimax_fit_levels_its_errors(self):
        # The best parabola to t^3 at Chebyshev's points leaves T3(t)/4.
        error = "abs(cos(k*pi/12)^3 - a - b*cos(k*pi/12) - c*cos(k*pi/12)^2)"
        best = self.minimize(f"var a, b, c in [-5, 9]; minimize max({error} for k in 0..12)")
        assert_allclose([best["best"]["value"], *best["best"]["x"]], [0.25, 0, 0.75, 0], atol=1e-9)

    def test_many_variables(self):
        source = "var x[400] in [-2, 3]; minimize sum((x[i] - x[i - 1] - 1/400)^2 for i in 1..399)"
        best = self.minimize(f"{source} + x[0]^2")["best"]
        assert_allclose(best["x"], np.arange(400) / 400, atol=1e-7)

    def test_the_seed_fixes_every_bit_of_a_whole_search(self):
        answers = [self.minimize(RIPPLES, f"--seed={seed}") for seed in (3, 3, 4)]
        for answer in answers:
            del answer["seconds"]
        self.assertEqual(answers[0], answers[1])
        self.assertNotEqual(answers[0], answers[2])

    def test_time_is_used_and_a_target_ends_the_search(self):
        usual = self.json("minimize", HIMMELBLAU)["starts"]
        self.assertGreaterEqual(
            self.json("minimize", HIMMELBLAU, "--time=0.3")["seconds"]["search"], 0.3
        )
        self.assertLess(self.json("minimize", HIMMELBLAU, "--target=0")["starts"], usual)

    def test_starts_cover_the_box_evenly(self):
        flags = ["--method=bfgs", "--steps=0", "--starts=1024", "--output=starts.npy"]
        self.json("minimize", HIMMELBLAU, *flags)
        starts = np.load(self.folder / "starts.npy")
        counts = np.histogram2d(*starts.T, bins=4, range=[[-5, 5], [-5, 5]])[0]
        self.assertLess(counts.std(), 4)  # independent starts would give 8

    def test_a_method_must_suit_its_goal(self):
        self.assert_fails(["minimize", HIMMELBLAU, "--method=lm"], "equations", "bfgs")
        self.assertIn("had no effect", self.scree("minimize", HIMMELBLAU, "--lr=0.1").stderr)


class Honesty(ProgramTest):
    def test_a_limit_that_is_never_reached_is_no_minimum(self):
        for source in ("var x; minimize exp(x)", "var x in [0, inf]; maximize x/(1 + x)"):
            with self.subTest(source):
                run = self.scree("minimize", "-e", source, code=1)
                self.assertIn("not converged", run.stdout)
                self.assertIn("levels off", run.stderr)
        self.assertEqual(self.minimize("var x; minimize relu(x)")["best"]["value"], 0)

    def test_a_slow_fall_is_unbounded(self):
        answer = self.minimize("var x in [1, inf]; minimize -log(x)", code=1)
        self.assertEqual(answer["status"], "unbounded")
        self.assertTrue(math.isfinite(answer["best"]["x"][0]))

    def test_swings_that_grow_and_logarithmic_poles_are_unbounded(self):
        for source in ("var x; minimize x*sin(x)", "var x in [-2, 2]; minimize log(abs(x^2 - 2))"):
            self.assertEqual(self.minimize(source, code=1)["status"], "unbounded")

    def test_undefined_points_at_its_cause(self):
        run = self.scree("minimize", "-e", "var x = 1 in [0, 4]\nminimize x + log(x - 5)", code=1)
        self.assertIn("undefined", run.stdout)
        self.assertIn(":2:14: note: log(-4) is NaN, at x = 1", run.stderr)
        self.assertIn("^~~~~~~~~", run.stderr)
        run = self.scree("solve", "-e", "var x in [0, 4]; solve x = 1; solve sqrt(-1 - x)", code=1)
        self.assertRegex(run.stderr, r"note: sqrt\(-[\d.]+\) is NaN")
