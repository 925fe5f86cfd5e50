"""subject to."""

import math

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import EXAMPLES, ProgramTest


class Constraints(ProgramTest):
    def test_the_best_point_on_a_boundary(self):
        source = "var x, y; minimize x + y; subject to x^2 + y^2 <= 1"
        for method in ("auto", "bfgs"):
            minima = self.minimize(source, f"--method={method}")["minima"]
            assert_allclose([minimum["x"] for minimum in minima], [[-math.sqrt(0.5)] * 2])

    def test_a_constraint_that_does_not_bind(self):
        source = "var x in [-9, 9]; maximize -(x - 1)^2; subject to -3 <= x^3 <= 8"
        assert_allclose(self.minimize(source)["best"]["x"], [1])

    def test_an_equality(self):
        best = self.json("minimize", EXAMPLES / "can.expr")["best"]
        radius = (330 / (2 * math.pi)) ** (1 / 3)
        assert_allclose(best["x"], [radius, 2 * radius], rtol=1e-8)
        self.assertLess(best["violation"], 330e-12)

    def test_how_a_constraint_is_scaled_does_not_matter(self):
        source = "param c = 1; var x, y in [0, 9]; minimize x + 4y; subject to c*x*y >= c"
        for size in (1e-20, 1, 1e20):
            assert_allclose(self.minimize(source, f"--param=c={size}")["best"]["x"], [2, 0.5])

    def test_a_triangular_family(self):
        source = """var x[1..5] in [0, 10]; minimize sum(x)
                    subject to x[j] - x[i] >= (j - i)^2/4 for i in 1..5 for j in i+1..5 if j != 3"""
        best = self.minimize(source.replace("    ", ""))["best"]
        assert_allclose(best["x"], [0, 0.25, 0, 2.25, 4], atol=1e-9)

    def test_each_piece_of_a_feasible_set_has_its_minimum(self):
        source = "var x, y in [-2, 2]; minimize (x - 1)^2 + (y - 0.5)^2; subject to x*y = 0"
        minima = self.minimize(source)["minima"]
        assert_allclose([minimum["x"] for minimum in minima], [[1, 0], [0, 0.5]], atol=1e-8)

    def test_an_infeasible_point_is_never_the_answer(self):
        source = "param c = 9\nvar x, y in [0, 4]\nminimize x - y\nsubject to x + y >= c"
        for least in (9, 8.000001):
            answer = self.minimize(source, f"--param=c={least}", code=1)
            self.assertEqual((answer["status"], answer["minima"]), ("infeasible", []))
            assert_allclose(answer["best"]["violation"], least - 8, rtol=1e-6)
        self.assertRegex(self.scree("minimize", "-e", source, code=1).stderr, ":4:1: note: .* by 1")
        assert_allclose(self.minimize(source, "--param=c=8")["best"]["x"], [4, 4])

    def test_unbounded_only_within_the_constraints(self):
        for goal in ("minimize x + y; subject to x - y = 1", "maximize y; subject to y = x^2 + 1"):
            self.assertEqual(self.minimize(f"var x, y; {goal}", code=1)["status"], "unbounded")
        best = self.minimize("var x; minimize x^5; subject to x >= -2")["best"]
        assert_allclose(best["value"], -32)

    def test_far_points_cannot_cheat(self):
        for sign in ("x", "2x"):
            source = f"var x, y; minimize 2x + 3y; subject to x*y >= 6; subject to {sign} >= 0"
            assert_allclose(self.minimize(source)["best"]["value"], 12)
        for source in (
            "var x, y; minimize x + y; subject to x - y = 1; subject to x - y = 2",
            "var x in [-1e18, 1e18]; minimize x^2; subject to 2x >= 2; subject to 2x <= 1",
        ):
            self.assertEqual(self.minimize(source, code=1)["status"], "infeasible")

    def test_a_best_value_of_0_at_the_origin(self):
        for goal in (
            "minimize x; subject to (x - 1)^2 + y^2 <= 1",
            "minimize x + y^2; subject to exp(x) >= 1",
            "minimize x + y; subject to (x - 1)^2 + (y - 1)^2 <= 2",
            "minimize exp(x) + exp(y) - 2; subject to x + y = 0",
        ):
            for box in ("", "in [-3, 3]"):
                answer = self.minimize(f"var x, y {box}; {goal}")
                assert_allclose([each["x"] for each in answer["minima"]], [[0, 0]], atol=1e-7)
                self.assertLess(answer["starts"], 10**6)

    def test_a_cusp(self):
        source = "var x, y in [0, inf]; minimize (x - 2)^2 + y^2; subject to (1 - x)^3 >= y"
        assert_allclose(self.minimize(source)["best"]["value"], 1, rtol=1e-8)

    def test_a_bound_written_as_a_constraint_is_kept_exactly(self):
        source = "var x[1..3]; minimize x[1] - x[2] + sqrt(x[3] - 0.3)"
        best = self.minimize(f"{source}; subject to i/10 <= x[i] <= i for i in 1..3")["best"]
        self.assertEqual(best["x"], [0.1, 2, 0.3])

    def test_they_choose_among_roots(self):
        roots = self.solve("var x in [0, 20]; solve sin(x) = 0; subject to cos(x/2) >= 0.5")[
            "roots"
        ]
        assert_allclose([root["x"][0] for root in roots], np.array([0, 4]) * math.pi)

    def test_first_order_methods_refuse_them(self):
        self.assert_fails(
            ["minimize", EXAMPLES / "can.expr", "--method=adam"], "subject to", "bfgs"
        )
