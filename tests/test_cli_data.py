"""Objectives that sum over the rows of data: likelihoods and robust losses."""

import math

import numpy as np
from numpy.testing import assert_allclose

from tests.support.fits import FitTest, decay, noise
from tests.support.program import EXAMPLES

NORMAL = (
    "data y; var m; var s in [0, inf]\nmaximize sum(-log(s) - (y - m)^2/(2*s^2) for row in data)"
)


def read_example(name):
    return np.loadtxt(EXAMPLES / name, delimiter=",", skiprows=2).T


class Objectives(FitTest):
    def best(self, source, *arguments):
        return self.run_on_data("minimize", source, *arguments)["best"]

    def test_a_likelihood_on_short_and_on_long_data(self):
        for rows in [25, 300_000]:
            y = 1000 + noise(3, rows)
            best = self.best(NORMAL, *self.arrays(y=np.r_[y, np.nan]))
            assert_allclose(best["x"], [y.mean(), y.std()], 1e-9)
            assert_allclose(best["value"], -rows * (math.log(y.std()) + 0.5), 1e-13)
            self.assertIn(f"left out 1 of {rows + 1} rows", self.notes)

    def test_a_named_method_converges_on_all_of_long_data(self):
        y = 10 + noise(3, 100_000)
        best = self.best(NORMAL, *self.arrays(y=y), "--method", "bfgs", "--starts", 16)
        assert_allclose(best["x"], [y.mean(), y.std()], 1e-9)

    def test_a_row_outside_the_sample_still_counts(self):
        y = 5 + np.random.default_rng(0).exponential(1, 20_001)
        y[12_345] = 2
        source = "data y; var c in [0, 10]; minimize sum(-log(y - c)/1e4 - c for row in data)"
        (c,) = self.best(source, *self.arrays(y=y))["x"]
        self.assertLess(c, 2)
        assert_allclose((1 / (y - c)).mean(), 1e4, 1e-3)

    def test_the_minima_of_long_data_are_ranked_on_all_its_rows(self):
        y = np.r_[np.full(10_000, -3.0), np.full(10_001, 3.0)]
        source = "data y; var m in [-5, 5]; maximize sum(exp(-(y - m)^2) for row in data)"
        for seed in range(4):
            shuffled = np.random.default_rng(seed).permutation(y)
            minima = self.run_on_data("minimize", source, *self.arrays(y=shuffled))["minima"]
            assert_allclose([[*m["x"], m["value"]] for m in minima], [[3, 10_001], [-3, 10_000]])

    def test_absolute_and_worst_errors(self):
        y = noise(1, 31)
        table = ["--data", self.table(y=y)]
        median = self.best("data y; var m; minimize sum(abs(y - m) for row in data)", *table)
        middle = self.best("data y; var m; minimize max(abs(y - m) for row in data)", *table)
        assert_allclose(median["x"] + middle["x"], [np.median(y), (y.min() + y.max()) / 2], 1e-9)

    def test_solve_with_a_filter_and_a_nested_sum(self):
        y = noise(1, 50)
        source = (
            "data y; var m; centre = mean(y for row in data)\n"
            "solve sum(y - m for row in data if y > centre) = 0"
        )
        roots = self.run_on_data("solve", source, "--data", self.table(y=y))["roots"]
        assert_allclose([root["x"] for root in roots], [[y[y > y.mean()].mean()]])

    def test_eval_gives_a_fit_s_sum_of_squares_and_may_differentiate_by_a_column(self):
        t, y = np.linspace(0, 1, 9), noise(1, 9)
        source = "data t, y; var a, k; g(u) = a*exp(-k*u); fit y = diff(g(t), t)"
        answer = self.run_on_data("eval", source, "--data", self.table(t=t, y=y), "--at", "2,3")
        residuals = -3 * decay(t, 2, 3, 0) - y
        assert_allclose(answer["value"], residuals @ residuals)
        assert_allclose(answer["gradient"][0], residuals @ (residuals + y))

    def test_a_batch_is_refused(self):
        self.assert_fails(["minimize", "-e", NORMAL, *self.arrays(y=np.ones((3, 4)))], "a batch")


class Examples(FitTest):
    def best(self, name):
        data = EXAMPLES / f"{name}.csv"
        return self.json("minimize", EXAMPLES / f"{name}.expr", "--data", data)["best"]["x"]

    def test_the_likelihood_s_score_is_zero(self):
        hours, failed = read_example("lifetimes.csv")
        shape, scale = self.best("lifetimes")
        powers = hours**shape
        assert_allclose(scale**shape, powers.sum() / failed.sum(), 1e-8)
        mean_log = np.log(hours) @ failed / failed.sum()
        assert_allclose(1 / shape, powers @ np.log(hours) / powers.sum() - mean_log, 1e-8)

    def test_the_robust_line_is_where_reweighting_settles(self):
        load, stretch = read_example("robust_line.csv")
        line = np.polyfit(load, stretch, 1)
        for _ in range(500):
            weights = 1 / (1 + ((stretch - np.polyval(line, load)) / 0.2) ** 2)
            line = np.polyfit(load, stretch, 1, w=np.sqrt(weights))
        assert_allclose(self.best("robust_line"), line, 1e-7)
