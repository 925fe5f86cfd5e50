"""fit --plot."""

import csv

import numpy as np
from numpy.testing import assert_allclose

from tests.support.picture import SVG, Picture, numbers, of_class
from tests.support.program import ProgramTest

DECAY = "data t, y; var a = 1; var k = 1; fit y = a*exp(-k*t)"
T = np.linspace(0, 5, 20)
NOISE = np.random.default_rng(0).normal(0, 0.05, T.size)
Y = 3 * np.exp(-0.7 * T) + NOISE


def points(panel):
    (path,) = of_class(panel.element, "data")
    return panel.places(numbers(path.get("d").replace("h0", "")))


def titles(panel):
    return panel.texts("across-title") + panel.texts("up-title")


def captions(picture):
    return [caption.text for caption in of_class(picture.root, "caption")]


class FitPlotTest(ProgramTest):
    def write(self, header, rows):
        with open(self.folder / "d.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])

    def plot(self, source, *arguments, logarithmic="", **how):
        self.answer = self.json("fit", "-e", source, *arguments, "--plot=plot.svg", **how)
        return Picture(self.folder / "plot.svg", logarithmic)

    def plot_table(self, source, columns, **how):
        self.write(columns, zip(*columns.values(), strict=True))
        return self.plot(source, "d.csv", **how)

    def plot_arrays(self, source, **columns):
        for name, values in columns.items():
            np.save(self.folder / f"{name}.npy", values)
        return self.plot(source, *[f"--data={name}={name}.npy" for name in columns])

    def decay(self, t):
        a, k = self.answer["best"]["x"]
        return a * np.exp(-k * t)

    def assert_points(self, panel, across, up):
        assert_allclose(
            points(panel) / panel.pixel, np.column_stack([across, up]) / panel.pixel, atol=0.3
        )
        self.assertTrue(((panel.low < points(panel)) & (points(panel) < panel.high)).all())

    def assert_shows(self, panel, *point):
        self.assertLess(np.abs((points(panel) - point) / panel.pixel).max(axis=1).min(), 0.3)


class OneSet(FitPlotTest):
    def test_the_data_the_curve_and_the_residuals(self):
        picture = self.plot_table(DECAY, {"t (s)": T, "Y": Y})
        above, below = picture.panels
        self.assert_points(above, T, Y)
        self.assert_points(below, T, Y - self.decay(T))
        ((run,),) = above.curves()
        between = np.linspace(0, 5, 500)
        assert_allclose(np.interp(between, *run.T), self.decay(between), atol=above.pixel[1] / 2)
        self.assertEqual([titles(above), titles(below)], [["Y"], ["t (s)", "residual"]])
        a, k = self.answer["best"]["x"]
        self.assertEqual(picture.legend, ["data", f"model: a = {a:.6g}, k = {k:.6g}"])
        value = self.answer["best"]["value"]
        self.assertEqual(picture.subtitle, f"converged: sum of squares {value:.6g}")

    def test_the_model_may_stand_on_the_left(self):
        source = "data t, y; var a = 1; var k = 1; fit a*exp(-k*t) = y"
        above, below = self.plot_table(source, {"t": T, "y": Y}).panels
        self.assert_points(above, T, Y)
        self.assert_points(below, T, Y - self.decay(T))

    def test_weights_scale_the_residuals_and_zero_leaves_a_row_out(self):
        source = "data t, y, w; var a = 1; var k = 1; fit y = a*exp(-k*t) weighted by w"
        above, below = self.plot_table(source, {"t": T, "y": Y, "w": T**2}).panels
        self.assert_points(above, T[1:], Y[1:])
        self.assert_points(below, T[1:], (T * (Y - self.decay(T)))[1:])
        self.assertEqual(below.texts("up-title"), ["weighted residual"])

    def test_each_statement_has_its_panels_and_several_predictors_go_by_the_fitted_value(self):
        z = 3 * T + 0.7 * Y + NOISE[::-1]
        source = f"{DECAY}; data z; fit z = a*t + k*y"
        first, _, above, below = self.plot_table(source, {"t": T, "y": Y, "z": z}).panels
        a, k = self.answer["best"]["x"]
        fitted = a * T + k * Y
        self.assert_points(first, T, Y)
        self.assert_points(above, fitted, z)
        self.assert_points(below, fitted, z - fitted)
        ((diagonal,),) = above.curves()
        assert_allclose(*diagonal.T, atol=above.pixel[1] / 2)
        self.assertEqual(titles(above) + titles(below), ["z", "fitted value", "residual"])

    def test_an_implicit_fit_goes_by_row(self):
        t, y = 1 + (2 + NOISE) * np.cos(T), (2 + NOISE) * np.sin(T)
        source = "data t, y; var a; var r = 1; fit hypot(t - a, y) - r = 0"
        _, below = self.plot_table(source, {"t": t, "y": y}).panels
        a, r = self.answer["best"]["x"]
        self.assert_points(below, np.arange(T.size) + 1, np.hypot(t - a, y) - r)
        self.assertEqual(below.texts("across-title"), ["row"])

    def test_only_crowded_decades_get_a_logarithmic_axis(self):
        t = np.logspace(-3, 1, T.size)
        y = 3 * np.exp(-0.7 * t) + NOISE
        above, _ = self.plot_table(DECAY, {"t": t, "y": y}, logarithmic="x").panels
        self.assert_points(above, np.log10(t), y)
        above, _ = self.plot_table(DECAY, {"t": T + 0.001, "y": Y}).panels
        self.assert_points(above, T + 0.001, Y)

    def test_a_pole_breaks_the_curve_and_does_not_set_the_scale(self):
        source = "data t, y; var c = 2.21; fit y = 1/(t - c)"
        above, _ = self.plot_table(source, {"t": T, "y": 1 / (T - 2.2) + NOISE}).panels
        (runs,) = above.curves()
        assert_allclose([run[0, 0] for run in runs], [0, 2.2], atol=0.02)
        self.assertLess(above.high[1], 20)

    def test_long_data_is_thinned_but_keeps_its_outliers_and_ends(self):
        t = np.linspace(0, 5, 300_000)
        y = 3 * np.exp(-0.7 * t) + np.random.default_rng(1).normal(0, 0.05, t.size)
        y[[123_456, 234_567]] = 4, -1
        y[5:1000] = np.nan
        picture = self.plot_arrays(DECAY, t=t, y=y)
        above, below = picture.panels
        for row in [0, 123_456, 234_567, -1]:
            self.assert_shows(above, t[row], y[row])
            self.assert_shows(below, t[row], y[row] - self.decay(t[row]))
        assert_allclose(np.histogram(points(above)[:, 0], bins=5)[0], 410, rtol=0.2)
        self.assertIn("a sample of the data, and the rows furthest", picture.legend[0])
        self.assertLess(picture.size, 100_000)

    def test_with_no_answer_the_data_is_drawn_alone(self):
        source = "data t, y; var a; fit y = sqrt(-1 - a^2)*t"
        picture = self.plot_table(source, {"t": T, "y": Y}, code=1)
        (panel,) = picture.panels
        self.assert_points(panel, T, Y)
        self.assertEqual((panel.curves(), picture.legend), ([], ["data"]))
        self.assertEqual(titles(panel), ["t", "y"])
        self.assertIn("undefined", picture.subtitle)


class Batches(FitPlotTest):
    def plot_groups(self, names, *more_rows):
        rows = [
            (name, t, (place + 1) * y)
            for place, name in enumerate(names)
            for t, y in zip(T, Y, strict=True)
        ]
        self.write(["g", "t", "y"], [*rows, *more_rows])
        return self.plot(DECAY, "d.csv", "--by=g")

    def test_the_first_sets_are_drawn_each_with_its_own_fit(self):
        picture = self.plot_groups("lkjihgfedcba")
        self.assertEqual(captions(picture), list("lkjihgfed"))
        self.assertEqual(
            picture.subtitle, "12 of 12 data sets converged; showing the first 9 of 12"
        )
        self.plot_table(DECAY, {"t": T, "y": Y})
        for place in range(9):
            above, below = picture.panels[2 * place : 2 * place + 2]
            self.assert_points(above, T, (place + 1) * Y)
            self.assert_points(below, T, (place + 1) * (Y - self.decay(T)))

    def test_panels_neither_overlap_nor_leave_the_page(self):
        root = self.plot_groups("abcde").root
        boxes = np.array(
            [
                [frame.get(key) for key in ["x", "y", "width", "height"]]
                for frame in of_class(root, "frame")
            ],
            dtype=float,
        )
        low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        overlaps = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
        np.testing.assert_array_equal(overlaps, np.eye(10, dtype=bool))
        self.assertTrue((high < [float(root.get("width")), float(root.get("height"))]).all())

    def test_names_stay_text(self):
        picture = self.plot_groups(["<b>", "=1+1", 'a&"b', "c\x01d\uffff", "]]>", "é" * 300])
        self.assertEqual(captions(picture)[:5], ["<b>", "=1+1", 'a&"b', "c d\ufffd", "]]>"])
        self.assertRegex(captions(picture)[5], r"^é{20,50}\.\.\.$")
        self.assertFalse(any(len(text) for text in picture.root.iter(f"{SVG}text")))

    def test_a_set_with_no_answer_says_so(self):
        picture = self.plot_groups(["good"], ("lone", 1, 2), ("empty", 1, ""))
        self.assertEqual(captions(picture), ["good", "(undefined) lone", "(undefined) empty"])
        _, _, lone, empty = picture.panels
        self.assert_points(lone, [1], [2])
        self.assertEqual((lone.curves(), len(points(empty))), ([], 0))

    def test_arrays_go_by_number(self):
        picture = self.plot_arrays(DECAY, t=T, y=[Y, 2 * Y])
        self.assertEqual(captions(picture), ["set 0", "set 1"])
        self.assertEqual(picture.subtitle, "2 of 2 data sets converged")
        self.assert_points(picture.panels[2], T, 2 * Y)
