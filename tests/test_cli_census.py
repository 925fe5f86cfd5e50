"""Which minima and roots are listed, and what is said of them."""

import math

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import EXAMPLES, HIMMELBLAU, ProgramTest


class Minima(ProgramTest):
    def test_a_saddle_is_not_listed_even_from_a_guess_on_it(self):
        source = "var x = 0 in [-2, 2]; var y = 0 in [-2, 2]; minimize x^2 + y^2 - 2.001*x*y + x^4"
        x = math.sqrt((1.0005**2 - 1) / 2)
        minima = sorted(minimum["x"] for minimum in self.minimize(source)["minima"])
        assert_allclose(minima, [[-x, -1.0005 * x], [x, 1.0005 * x]], rtol=1e-6)

    def test_close_minima_stay_apart_and_a_flat_one_is_one(self):
        minima = self.minimize("var x in [-50, 70]; minimize ((x - 1)*(x - 1.001))^2")["minima"]
        assert_allclose(sorted(minimum["x"] for minimum in minima), [[1], [1.001]], rtol=1e-9)
        answer = self.minimize("var x, y in [-2, 3]; minimize x^4 + y^6")
        self.assertEqual([minimum["x"] for minimum in answer["minima"]], [[0, 0]])
        self.assertEqual(answer["dimension"], 0)

    def test_hits_count_every_start(self):
        answer = self.json("minimize", HIMMELBLAU, "--method=bfgs", "--starts=20000")
        assert_allclose(sum(minimum["hits"] for minimum in answer["minima"]), 20000, rtol=0.002)
        self.assertLess(answer["chance_of_new"], 1e-3)

    def test_active_bounds_are_named(self):
        source = "var x, y, z in [0.1, 0.7]; minimize x - y + (z - 0.3)^2"
        best = self.minimize(source)["best"]
        self.assertEqual(best["active_bounds"], {"x": "lower", "y": "upper"})
        self.assertEqual(best["x"][:2], [0.1, 0.7])

    def test_a_tail_that_underflows_is_no_minimum(self):
        answer = self.minimize("var x, y in [-100, 100]; minimize -exp(-(x - 30)^2 - (y + 47)^2)")
        assert_allclose([minimum["x"] for minimum in answer["minima"]], [[30, -47]])
        self.assertLess(answer["chance_of_new"], 1e-3)

    def test_starts_that_the_user_cuts_short_still_count(self):
        for flag in ("--tol=0", "--steps=1"):
            self.assertEqual(len(self.json("minimize", HIMMELBLAU, flag)["minima"]), 4)

    def test_a_ring_of_minima_is_a_curve(self):
        source = "var x, y, z in [-2, 3]; minimize (x^2 + y^2 - 1)^2 + z^2"
        self.assertEqual(self.minimize(source)["dimension"], 1)
        self.assertIn("minima form a curve", self.scree("minimize", "-e", source).stdout)
        self.assertEqual(self.json("minimize", HIMMELBLAU)["dimension"], 0)


class Roots(ProgramTest):
    def assert_roots(self, source, wanted, *flags, atol=1e-9):
        with self.subTest(source):
            answer = self.solve(source, *flags, code=0 if wanted else 1)
            self.assertEqual(answer["status"], "converged" if wanted else "no_root")
            self.assertEqual(answer["dimension"], 0)
            found = [root["x"] for root in answer["roots"]]
            assert_allclose(found, np.reshape(wanted, np.shape(found)), atol=atol)

    def test_how_an_equation_is_scaled_does_not_matter(self):
        x = math.sqrt(3 / 5)
        source = "var x, y in [-5, 5]; solve 1.6e-19*(x - 2y) = 0; solve 1e12*(x^2 + y^2) = 3e12"
        self.assert_roots(source, [[-2 * x, -x], [2 * x, x]])
        self.assert_roots("solve 1e-200*(x - 1) = 0", [1])

    def test_multiple_roots_are_listed_once(self):
        self.assert_roots("var x in [-3, 3]; solve (x - 1)^8*(x + 2)^2 = 0", [-2, 1], atol=1e-7)
        self.assert_roots(
            "var x in [-3, 3]; solve x^5 - 5x^4 + 10x^3 - 10x^2 + 5x = 1", [1], atol=3e-3
        )
        self.assert_roots("var x, y in [-3, 3]; solve x^2 + y^2 = 0", [[0, 0]], atol=0)

    def test_poles_and_jumps_are_not_roots(self):
        self.assert_roots("var x in [0, 7]; solve tan(x) = 0", [0, math.pi, 2 * math.pi])
        self.assert_roots("var x = pi/2 in [0, pi/2]; solve tan(x) = -1", [])
        self.assert_roots("var x in [-1, 3]; solve sign(x - 1) = 0.5", [])

    def test_a_flat_tail_is_no_root_and_hides_none(self):
        self.assert_roots("solve tanh(x) = 1", [])
        self.assert_roots("solve x/(x + 1) = 1", [])
        self.assert_roots("var x in [-10, 2000]; solve (x + 1)*exp(-x) = 0", [-1])

    def test_an_equation_may_hold_all_along_a_bound(self):
        source = "var x, y in [0, 5]; solve x*(3 - x - 2y) = 0; solve y*(2 - x - y) = 0"
        self.assert_roots(source, [[0, 0], [0, 2], [1, 1], [3, 0]])

    def test_curves_that_only_approach_have_no_root(self):
        self.assert_roots("var x, y; solve y = exp(x); solve y = 0", [])
        self.assert_roots("var x, y; solve x*y = 1; solve x = 0", [])
        self.assert_roots("var x, y; solve x^2 - y^2 = 1; solve x = y", [])

    def test_curves_that_touch_have_one(self):
        source = "var x, y in [-3, 3]; solve y = x^2/2; solve x^2 + (y - 1)^2 = 1"
        self.assert_roots(source, [[0, 0]], atol=1e-3)

    def test_double_roots_are_listed_once_when_unrefined_too(self):
        source = "var x, y, z in [-3, 3]; solve x^2 + y + z = 1; solve x + y^2 + z = 1"
        answer = self.solve(f"{source}; solve x + y + z^2 = 1", "--no-polish")
        self.assertEqual(len(answer["roots"]), 5)

    def test_roots_of_any_size(self):
        self.assert_roots("var x in [0, 1]; solve log10(x) = -25", [1e-25], atol=0)
        self.assert_roots("var x in [0, 1e16]; solve x*(x - 1)*(x - 1e15) = 0", [0, 1, 1e15])
        self.assert_roots(
            "var x in [1, 400]; solve exp(x)*sin(x)", list(math.pi * np.arange(1, 128))
        )

    def test_one_equation_s_rounding_or_underflow_spoils_no_other(self):
        source = "var x, y in [-3, 3]; solve x = 1e-10; solve x + y = 1/3; solve y = 1/3 - 1e-10"
        self.assert_roots(source, [[1e-10, 1 / 3 - 1e-10]], atol=1e-16)
        source = "var x, y in [0, 3]; solve x^2 + exp(-1000*x) = 2; solve y = 0"
        self.assert_roots(source, [[math.sqrt(2), 0]])

    def test_a_factor_that_is_exactly_zero(self):
        source = "var x in [0.5, 2.5]; solve prod(x - k for k in 1..20) = 1e-7*x^19"
        self.assert_roots(source, [1, 2])

    def test_hundreds_of_roots_are_all_listed_in_order(self):
        source = "var x in [0, 1000]; solve sin(x) = 0"
        self.assert_roots(source, list(math.pi * np.arange(319)))
        self.assertLess(self.solve(source)["chance_of_new"], 1e-3)
        self.assertGreater(self.solve(source, "--starts=200")["chance_of_new"], 0.2)

    def test_each_method_finds_them(self):
        source = (EXAMPLES / "intersections.expr").read_text()
        for method in ("lm", "bfgs", "adam"):
            self.assert_roots(source, [[-2, -1], [-1, -2], [1, 2], [2, 1]], f"--method={method}")

    def test_more_equations_than_variables(self):
        self.assert_roots("var x in [-3, 3]; solve x^2 = 1; solve x^3 = 1", [1])
        best = self.solve("var x in [-3, 3]; solve x = 1; solve 2x = 0", code=1)["best"]
        assert_allclose([*best["x"], best["value"]], [0.2, 0.8])

    def test_a_system_too_large_for_the_kernel_s_matrices(self):
        source = """const n = 300; var u[0..n] in [-1, 2]; solve u[0] = 0; solve u[n] = 1
                    solve u[i - 1] - 2*u[i] + u[i + 1] = 2/n^2 for i in 1..n-1"""
        self.assert_roots(source.replace("    ", ""), [(np.arange(301) / 300) ** 2])

    def test_curves_and_surfaces(self):
        self.assertEqual(self.json("solve", EXAMPLES / "cubic.expr")["dimension"], 2)
        answer = self.solve("var x, y, z in [-1e3, 1e3]; solve x^2 + y^2 + z^2 = 1; solve x = y")
        self.assertEqual((answer["dimension"], len(answer["roots"])), (1, 100))
        self.assertEqual(self.solve("solve sin(x) = 0.5")["dimension"], 0)
