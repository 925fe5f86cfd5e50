"""Fits of one data set, against an independent reference."""

import signal

import numpy as np
from numpy.testing import assert_allclose

from tests.support.fits import DECAY, PEAK, FitTest, decay, fit_curve, least_squares, noise, peak
from tests.support.program import EXAMPLES, parse_json, read_terminal

T = np.linspace(0, 5, 40)
TRUTH = [3, 0.8, 0.5]
Y = decay(T, *TRUTH) + noise(0.03, 40)
REFERENCE = fit_curve(decay, T, Y, TRUTH)
SINE = "data t, y; var a, f, p; fit y = a*sin(2*pi*f*t + p)"


def sine(t, a, f, p):
    return a * np.sin(2 * np.pi * f * t + p)


class Answers(FitTest):
    def test_a_fit_has_errors_covariance_and_freedom(self):
        answer = self.fit(DECAY, self.table(t=T, y=Y))
        self.assertEqual((answer["status"], answer["rows"], self.notes), ("converged", 40, ""))
        self.assertLessEqual(REFERENCE.keys(), answer["best"].keys())
        self.assert_agrees(answer["best"], REFERENCE)

    def test_the_table_shows_the_errors(self):
        shown = self.scree("fit", "-e", DECAY, self.table(t=T, y=Y)).stdout
        self.assertIn(f"± {REFERENCE['stderr'][1]:.5g}", shown)
        self.assertIn("40 rows, 37 degrees of freedom", shown)

    def test_every_way_of_searching_is_refined_to_the_same_answer(self):
        for flags in [["--precision", "f32"], ["--method", "lm"], ["--method", "bfgs"]]:
            with self.subTest(flags):
                self.assert_agrees(self.fit(DECAY, self.table(t=T, y=Y), *flags)["best"], REFERENCE)

    def test_a_seed_gives_the_same_bits(self):
        first, again = (self.fit(DECAY, self.table(t=T, y=Y), "--seed", 3) for _ in range(2))
        self.assertEqual({**first, "seconds": 0}, {**again, "seconds": 0})

    def test_starts_come_from_a_file_and_ends_go_to_one(self):
        np.save(self.folder / "i.npy", [[1, 1, 1], [5, 0.5, 0]])
        answer = self.fit(DECAY, self.table(t=T, y=Y), "--init", "i.npy", "-o", "o.npy")
        self.assertEqual(answer["starts"], 2)
        assert_allclose(np.load(self.folder / "o.npy"), [REFERENCE["x"]] * 2, 1e-5)
        self.assertEqual(self.fit(DECAY, "d.csv", "--starts", 77)["starts"], 77)

    def test_weights_multiply_the_squares_and_a_zero_leaves_a_row_out(self):
        source = DECAY.replace("t, y", "t, y, w") + " weighted by w"
        w = np.where(np.arange(40) % 7, 1 + T, 0)
        answer = self.fit(source, self.table(t=T, y=np.where(w, Y, np.inf), w=w))
        reference = least_squares(lambda x: (np.sqrt(w) * (decay(T, *x) - Y))[w > 0], TRUTH)
        self.assert_agrees(answer["best"], reference)
        self.assert_fails(["fit", "-e", source, self.table(t=T, y=Y, w=T - 1)], "weight is -1")

    def test_a_weight_may_hold_variables_and_loses_no_row_to_overflow(self):
        mask = np.sign(np.arange(40) % 7)
        for weight, root in [("w/f", lambda f: f**-0.5), ("w*f^-2", lambda f: 1 / f)]:
            source = "data t, y, w; var k = 1; f = 3*exp(-k*t) + 0.5; fit y = f weighted by "
            answer = self.fit(source + weight, self.table(t=T, y=Y, w=mask))

            def residuals(x, root=root):
                f = decay(T, 3, x[0], 0.5)
                return (root(f) * (f - Y))[mask > 0]

            self.assert_agrees(answer["best"], least_squares(residuals, [0.8]))

    def test_an_inequality_is_noted_and_stands_in_for_no_row(self):
        source = DECAY + "\nsubject to k <= 0.5"
        self.fit(source, self.table(t=T, y=Y))
        self.assertIn("no account of inequality constraints", self.notes)
        self.assert_fails(["fit", "-e", source, self.table(t=T[:2], y=Y[:2])], "too few")

    def test_several_statements_share_their_variables(self):
        z = 1 - np.exp(-0.8 * T) + noise(0.02, 40, 1)
        source = DECAY.replace("t, y", "t, y, z") + "\nfit z = 1 - exp(-k*t) weighted by 4"
        reference = least_squares(
            lambda x: np.r_[decay(T, *x) - Y, 2 * (1 - np.exp(-x[1] * T) - z)], TRUTH
        )
        self.assert_agrees(self.fit(source, self.table(t=T, y=Y, z=z))["best"], reference)

    def test_an_implicit_model_with_an_array_of_variables(self):
        u, v = 4 + 2 * np.cos(T) + noise(0.05, 40), 2 * np.sin(T) - 1 + noise(0.05, 40, 1)
        source = "data u, v; var c[2]; var r; fit sqrt((u - c[0])^2 + (v - c[1])^2) = r"
        reference = least_squares(
            lambda x: np.sqrt((u - x[0]) ** 2 + (v - x[1]) ** 2) - x[2], [4, -1, 2]
        )
        self.assert_agrees(self.fit(source, self.table(u=u, v=v))["best"], reference)

    def test_a_bound_or_a_fixed_variable_holds_while_the_others_adapt(self):
        reference = least_squares(lambda x: decay(T, 2.75, *x) - Y, TRUTH[1:])
        best = self.fit(DECAY.replace("var a", "var a in [0, 2.75]"), self.table(t=T, y=Y))["best"]
        assert_allclose(best["x"], [2.75, *reference["x"]], 1e-7)
        self.assertEqual(best["active_bounds"], {"a": "upper"})
        self.assertIn("the bound on a", self.notes)
        best = self.fit(DECAY.replace("var a", "var a in [2.75, 2.75]"), "d.csv")["best"]
        assert_allclose(best["stderr"], [0, *reference["stderr"]], 1e-7)
        self.assertEqual(best["dof"], 38)

    def test_an_equality_constraint_counts_in_the_errors(self):
        best = self.fit(DECAY + "\nsubject to a + c == 3.4", self.table(t=T, y=Y))["best"]
        reference = least_squares(lambda x: decay(T, *x, 3.4 - x[0]) - Y, TRUTH[:2])
        assert_allclose(best["x"][:2], reference["x"], 1e-7)
        assert_allclose(best["stderr"], reference["stderr"][[0, 1, 0]], 1e-6)
        self.assertEqual(best["dof"], 38)

    def test_a_model_may_sum_over_the_data(self):
        source = "data t, y; var a, k; fit y = a*exp(-k*t)/sum(exp(-k*t) for row in data)"
        reference = least_squares(
            lambda x: x[0] * np.exp(-x[1] * T) / np.exp(-x[1] * T).sum() - Y, [50, 0.5]
        )
        self.assert_agrees(self.fit(source, self.table(t=T, y=Y))["best"], reference, 1e-7)
        long = self.arrays(t=np.tile(T, 2000), y=np.tile(Y, 2000))
        self.assert_fails(["fit", "-e", source, *long], "takes too long")
        source = "data t, y; var a, b; fit y = a + b*(t - mean(t for row in data))"
        assert_allclose(self.fit(source, *long)["best"]["x"], [Y.mean(), np.polyfit(T, Y, 1)[0]])

    def test_the_example(self):
        t, y = np.loadtxt(EXAMPLES / "cooling.csv", delimiter=",", skiprows=2).T
        best = self.json("fit", EXAMPLES / "cooling.expr", EXAMPLES / "cooling.csv")["best"]
        reference = least_squares(lambda x: decay(t, x[0] - x[1], 1 / x[2], x[1]) - y, [90, 20, 20])
        self.assert_agrees(best, reference)

    def test_a_point_where_only_rounding_holds_a_descent_is_no_minimum(self):
        answer = self.json("fit", EXAMPLES / "cooling.expr", EXAMPLES / "cooling.csv")
        self.assertLess(max(minimum["gradient_norm"] for minimum in answer["minima"]), 1e-3)


class Searches(FitTest):
    def test_no_guess_is_needed_at_any_scale(self):
        for t_unit, y_unit in [(1e-9, 1e6), (1e7, 1e-12)]:
            best = self.fit(DECAY, self.table(t=T * t_unit, y=Y * y_unit))["best"]
            assert_allclose(best["x"], REFERENCE["x"] * [y_unit, 1 / t_unit, y_unit], 1e-8)

    def test_a_peak_far_from_its_guess_is_found_with_the_guess_s_sign(self):
        t, truth = np.linspace(640, 680, 400), [1200, 656.3, 0.8, 300]
        y = peak(t, *truth) + noise(20, 400)
        best = self.fit(PEAK, self.table(t=t, y=y))["best"]
        self.assert_agrees(best, fit_curve(peak, t, y, truth), 1e-7)

    def test_a_high_frequency_is_found(self):
        t, truth = np.linspace(0, 0.5, 600), [0.01, 171, 2]
        y = sine(t, *truth) + noise(0.005, 600)
        for seed in range(3):
            best = self.fit(SINE, self.table(t=t, y=y), "--seed", seed)["best"]
            assert_allclose(best["value"], fit_curve(sine, t, y, truth)["value"], 1e-9)

    def test_a_long_set_is_fitted_on_all_its_rows(self):
        t = np.linspace(0, 5, 300_001)
        y = decay(t, *TRUTH) + noise(0.3, len(t))
        y[::1000] = np.nan
        answer = self.fit(DECAY, *self.arrays(t=t, y=y))
        self.assert_agrees(answer["best"], fit_curve(decay, t[y == y], y[y == y], TRUTH))
        self.assertIn("left out 301 of 300001 rows", self.notes)

    def test_a_long_set_is_sampled_among_its_usable_rows(self):
        t, y, w = np.zeros((3, 100_000))
        t[500:540], y[500:540], w[500:540] = T, Y, 1
        masked = DECAY.replace("t, y", "t, y, w") + " weighted by w"
        self.assert_agrees(self.fit(masked, *self.arrays(t=t, y=y, w=w))["best"], REFERENCE)
        sparse = self.arrays(t=t, y=np.where(w, y, np.nan))
        self.assert_agrees(self.fit(DECAY, *sparse)["best"], REFERENCE)

    def test_a_sample_holds_each_of_several_interleaved_channels(self):
        t, channel = np.divmod(np.arange(3072.0), 3)
        y = peak(t, 5, 200 + 300 * channel, 10, 0) + noise(0.1, len(t))
        source = (
            "data t, y, c; var a, m[3], s; centre = if(c == 0, m[0], if(c == 1, m[1], m[2]))\n"
            "fit y = a*exp(-((t - centre)/s)^2)"
        )
        best = self.fit(source, *self.arrays(t=t, y=y, c=channel))["best"]
        assert_allclose(best["x"][1:4], [200, 500, 800], atol=0.5)

    def test_a_guess_finds_what_a_sample_of_a_long_set_misses(self):
        t, truth = np.linspace(0, 20_000, 400_000), [9, 5.2, 0.8, 2]
        y = peak(t, *truth) + noise(0.3, len(t))
        best = self.fit(PEAK, *self.arrays(t=t, y=y))["best"]
        assert_allclose(best["x"], fit_curve(peak, t, y, truth)["x"], 1e-7)
        self.assertEqual(self.notes, "")

    def test_ctrl_c_prints_the_best_so_far(self):
        arguments = ["fit", "-e", DECAY, self.table(t=T, y=Y), "--time", 200, "--json"]
        process, terminal = self.start_on_terminal(*arguments)
        read_terminal(terminal, until=b"%")
        process.send_signal(signal.SIGINT)
        answer = parse_json(self.finish(process, 130).stdout)
        self.assertEqual(answer["status"], "interrupted")
        assert_allclose(answer["best"]["x"], REFERENCE["x"], 1e-5)


class Doubts(FitTest):
    def test_variables_that_the_data_leaves_open_are_named(self):
        source = "data t, y; var a, b, k, c, spare; fit y = a*exp(b - k*t) + c"
        best = self.fit(source, self.table(t=T, y=Y))["best"]
        self.assertIn("cannot tell apart a and b:", self.notes)
        self.assertIn("cannot determine spare,", self.notes)
        self.assertEqual([best["stderr"][i] for i in (0, 1, 4)], ["Infinity"] * 3)
        assert_allclose(best["stderr"][2:4], REFERENCE["stderr"][1:], 1e-7)

    def test_a_fit_of_mere_noise_says_that_others_are_as_good(self):
        self.fit(SINE, self.table(t=np.sort(noise(1, 200, 5)), y=noise(1, 200)))
        self.assertIn("several other minima fit about as well", self.notes)

    def test_too_few_rows(self):
        self.assert_fails(["fit", "-e", DECAY, self.table(t=T[:2], y=Y[:2])], "too few to fit 3")
        best = self.fit(DECAY, self.table(t=T[::15], y=Y[::15]))["best"]
        self.assertEqual((best["dof"], best["stderr"]), (0, ["NaN"] * 3))
        self.assertIn("no degree of freedom", self.notes)

    def test_the_row_that_leaves_a_fit_undefined_is_named(self):
        source = "data t, y; var a, b; fit log(y) = a*t + b"
        answer = self.fit(source, self.table(t=[1, 2, 3, 4], y=[1, 2, -5, 4]), code=1)
        self.assertEqual((answer["status"], answer["best"]), ("undefined", None))
        self.assertIn("1:26: note: this is nan in the row where t = 3, y = -5", self.notes)

    def test_a_fit_needs_its_data_and_its_command(self):
        self.assert_fails(["fit", "-e", DECAY], "none was given")
        self.assert_fails(["fit", "-e", DECAY, *self.arrays(t=T)], "for the column 'y'")
        self.assert_fails(["minimize", "-e", DECAY, "--data", self.table(t=T, y=Y)], "fit command")
        self.assert_fails(["compile", "-e", DECAY], "depends on data")
