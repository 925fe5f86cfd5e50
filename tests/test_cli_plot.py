"""--plot, and the marks on variables that are at a bound."""

import math
import os
import signal

import numpy as np
from numpy.testing import assert_allclose

from tests.support.picture import Picture, of_class
from tests.support.program import EXAMPLES, HIMMELBLAU, ProgramTest, read_terminal

ENDLESS = ["minimize", HIMMELBLAU, "--starts", "1e15"]


class PlotTest(ProgramTest):
    def plot(self, *arguments, logarithmic="", **how):
        self.answer = self.json(*arguments, "--plot", "plot.svg", **how)
        return Picture(self.folder / "plot.svg", logarithmic)

    def panel(self, command, source, **how):
        return self.plot(command, "-e", source, **how).panels[0]

    def assert_marks(self, panel, name, wanted):
        marks = panel.marks(name)
        self.assertEqual(len(marks), len(wanted))
        for point in wanted:
            self.assertLess(np.abs((marks - point) / panel.pixel).max(axis=1).min(), 0.5, point)


class Curves(PlotTest):
    def test_the_curve_and_its_maximum(self):
        picture = self.plot("minimize", EXAMPLES / "projectile.expr", "--param=height=0")
        (panel,) = picture.panels
        ((run,),) = panel.curves()
        assert_allclose(run[[0, -1], 0], [0, 90], atol=0.05)
        assert_allclose(run[:, 1], 144 / 9.81 * np.sin(np.radians(2 * run[:, 0])), atol=0.02)
        self.assert_marks(panel, "best", [[45, 144 / 9.81]])
        self.assertEqual(
            (picture.title, panel.texts("across-title")), ("projectile.expr", ["angle"])
        )

    def test_poles_break_the_curve_and_do_not_set_the_scale(self):
        panel = self.panel("solve", "var x in [-4, 4]; solve tan(x) = 1")
        self.assert_marks(panel, "mark", [[math.pi * k, 0] for k in [-0.75, 0.25, 1.25]])
        (runs,) = panel.curves()
        assert_allclose([run[0, 0] for run in runs], [-4, -math.pi / 2, math.pi / 2], atol=0.02)
        self.assertLess(panel.high[1], 100)

    def test_nan_is_hatched(self):
        panel = self.panel("minimize", "var x in [-1, 3]; minimize x - 2*sqrt(x)")
        self.assertEqual([panel.covers("undefined", x, 0) for x in [-0.02, 0.02]], [True, False])
        self.assertGreater(panel.curves()[0][0][0, 0], -0.01)

    def test_fixed_variables_do_not_count(self):
        panel = self.panel("minimize", "var a, b in [2, 2]; var x in [0, 9]; minimize (x - a*b)^2")
        self.assertEqual(panel.texts("across-title"), ["x"])
        self.assert_marks(panel, "best", [[4, 0]])

    def test_crowded_roots_get_a_close_up(self):
        picture = self.plot("solve", "-e", "var x in [-1e6, 1e6]; solve x^2 - 3x + 2 = 0")
        self.assertLess(picture.panels[1].pixel[0], 0.01)
        self.assert_marks(picture.panels[1], "mark", [[1, 0], [2, 0]])

    def test_labels_far_from_zero_leave_out_an_offset(self):
        panel = self.panel("minimize", "var t in [1e9, 1e9 + 8]; minimize (t - 1e9 - 3)^2")
        self.assertEqual(panel.texts("across-title"), ["t - 1000000000"])
        self.assert_marks(panel, "best", [[3, 0]])


class Maps(PlotTest):
    def test_contours_lie_at_the_levels_in_the_key(self):
        picture = self.plot("minimize", HIMMELBLAU)
        (panel,) = picture.panels
        self.assert_marks(panel, "mark", [minimum["x"] for minimum in self.answer["minima"]])
        self.assert_marks(panel, "best", [self.answer["best"]["x"]])
        levels = panel.texts("level")
        self.assertGreater(len(levels), 8)
        for level, band in zip(levels, of_class(panel.element, "band")[1:], strict=False):
            points = np.vstack(panel.runs(band))
            x, y = points[np.abs(points).max(axis=1) < 4.99].T
            assert_allclose((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2, float(level), rtol=0.03)
        self.assertLess(picture.size, 100_000)

    def test_each_equation_has_its_curve(self):
        picture = self.plot("solve", EXAMPLES / "intersections.expr")
        (panel,) = picture.panels
        (circle,), branches = panel.curves()
        assert_allclose(np.hypot(*circle.T), math.sqrt(5), atol=0.01)
        assert_allclose(circle[0], circle[-1], atol=1e-9)
        assert_allclose(np.vstack(branches).prod(axis=1), 2, atol=0.03)
        self.assert_marks(panel, "mark", [[1, 2], [2, 1], [-1, -2], [-2, -1]])
        self.assertEqual(picture.legend, ["solve x^2 + y^2 = 5", "solve x*y = 2", "4 roots"])

    def test_a_pole_is_no_zero_curve(self):
        panel = self.panel("solve", "var x, y in [-3, 3]; solve 1/x = y; solve x = y")
        assert_allclose(np.vstack(panel.curves()[0]).prod(axis=1), 1, atol=0.03)

    def test_what_is_infeasible_is_shaded(self):
        constraints = "subject to x^2 + y^2 <= 1; subject to x >= -0.5"
        panel = self.panel("minimize", f"var x, y in [-2, 2]; minimize x^2 + y^2; {constraints}")
        for x, y, shaded in [
            (0.98, 0, False),
            (1.02, 0, True),
            (-0.48, 0, False),
            (-0.52, 0, True),
        ]:
            self.assertEqual(panel.covers("infeasible", x, y), shaded, (x, y))

    def test_nan_and_infinity_are_hatched(self):
        panel = self.panel("minimize", "var x, y in [-2, 2]; minimize x - sqrt(x) + exp(500*y^2)")
        for x, y, hatched in [(-1, 0, True), (1, 0, False), (1, 1.1, False), (1, 1.3, True)]:
            self.assertEqual(panel.covers("undefined", x, y), hatched, (x, y))

    def test_a_window_without_bounds_suits_each_variable(self):
        panel = self.panel("minimize", "var x; var y; minimize (x - 300)^2/1e4 + y^2")
        self.assert_marks(panel, "best", [[300, 0]])
        assert_allclose((panel.low + panel.high) / 2, [300, 0], atol=0.5)
        assert_allclose(np.log10(panel.high - panel.low), [3, 0.5], atol=0.5)

    def test_tiny_scales(self):
        panel = self.panel(
            "minimize", "var x, y in [0, 5e-9]; minimize (x - 1e-9)^2 + (y - 3e-9)^2"
        )
        self.assert_marks(panel, "best", [[1e-9, 3e-9]])
        levels = np.array(panel.texts("level"), dtype=float)
        self.assertTrue(len(levels) > 8 and (np.diff(levels) > 0).all() and levels[-1] < 3e-17)

    def test_levels_follow_a_huge_range(self):
        panel = self.panel("minimize", "var x, y in [-9, 9]; minimize exp(x^2 + y^2)")
        self.assertLess(float(panel.texts("level")[0]), 100)
        self.assertGreater(float(panel.texts("level")[-1]), 1e30)

    def test_a_constant_has_no_levels(self):
        self.assertEqual(
            self.panel("minimize", "var x, y in [0, 1]; minimize 7 + 0*x*y").texts("level"), []
        )

    def test_a_narrow_well_gets_a_close_up(self):
        source = "var x, y in [-100, 100]; minimize -1/(1 + (x - 3)^2 + y^2)"
        close_up = self.plot("minimize", "-e", source).panels[1]
        self.assert_marks(close_up, "best", [[3, 0]])
        self.assertLess(close_up.high[0] - close_up.low[0], 20)

    def test_noise_makes_no_huge_file(self):
        source = "var x, y in [1, 2]; minimize sin(1e4*x*y)"
        self.scree("minimize", "-e", source, "--starts=17", "--plot=plot.svg")
        self.assertLess(Picture(self.folder / "plot.svg").size, 1_200_000)


class Progress(PlotTest):
    def test_more_variables_get_the_best_value_against_the_work(self):
        source = "var x[1..3] in [-1, 1]; minimize 5 + sum((x[i] - i/4)^2 for i in 1..3)"
        (panel,) = self.plot("minimize", "-e", source, logarithmic="x").panels
        self.assertEqual(panel.texts("across-title"), ["gradients computed"])
        ((work, _),) = panel.marks("best")
        self.assertLess(work, math.log10(self.answer["evaluations"]) + 0.01)
        self.assertGreater(work, panel.low[0])

    def test_a_larger_system_gets_its_count_of_roots(self):
        source = "var x[3] in [-2, 2]; solve x[i]^2 = 1 for i in 0..2"
        (panel,) = self.plot("solve", "-e", source, logarithmic="x").panels
        ((_, count),) = panel.marks("best")
        self.assertAlmostEqual(count, 8, delta=0.05)


class Files(PlotTest):
    def test_a_search_with_no_answer_is_drawn(self):
        for command, source, verdict in [
            ("minimize", "var x, y; minimize sqrt(-1 - x^2) + y", "undefined"),
            ("minimize", "var x, y, z; minimize sqrt(-1 - x^2) + y + z", "undefined"),
            ("minimize", "var x; minimize -x", "unbounded"),
            ("solve", "var x in [-1, 1]; solve x^2 + 1 = 0", "no root"),
        ]:
            with self.subTest(source):
                self.assertIn(verdict, self.plot(command, "-e", source, code=1).subtitle)

    def test_an_interrupted_search_is_drawn(self):
        process, terminal = self.start_on_terminal(*ENDLESS, "--plot=plot.svg")
        read_terminal(terminal, until=b"starts")
        process.send_signal(signal.SIGINT)
        self.finish(process, code=130)
        self.assertIn("interrupted", Picture(self.folder / "plot.svg").subtitle)

    def test_a_bad_name_is_refused_before_the_search(self):
        (self.folder / "folder.svg").mkdir()
        for name, fragment in [
            ("plot.png", "ends in .svg"),
            ("-", "ends in .svg"),
            ("absent/plot.svg", "cannot write absent/plot.svg"),
            ("folder.svg", "cannot write folder.svg"),
        ]:
            with self.subTest(name):
                self.assert_fails([*ENDLESS, "--plot", name], fragment)
        self.assertEqual(self.files(), ["folder.svg"])

    def test_a_failure_keeps_the_old_plot(self):
        (self.folder / "plot.svg").write_text("old")
        self.assert_fails(["solve", HIMMELBLAU, "--plot=plot.svg"], "minimize")
        self.assertEqual((self.folder / "plot.svg").read_text(), "old")
        self.assertEqual(self.files(), ["plot.svg"])

    def test_any_name_is_escaped(self):
        name = os.fsdecode(b'<a&b>"\x01\xff.expr')
        (self.folder / name).write_text("var θ in [0, 3]; minimize cos(2*θ)", encoding="utf-8")
        picture = self.plot("minimize", name)
        self.assertEqual(picture.title, '<a&b>" \ufffd.expr')
        self.assertEqual(picture.panels[0].texts("across-title"), ["θ"])

    def test_the_locale_changes_nothing(self):
        def drawn(locale):
            self.scree("minimize", HIMMELBLAU, "--plot=plot.svg", env={"LC_ALL": locale})
            return (self.folder / "plot.svg").read_bytes()

        self.assertEqual(drawn("de_DE.UTF-8"), drawn("C"))


class ActiveBounds(ProgramTest):
    def test_bounds_are_named_but_fixed_variables_are_not(self):
        source = "var p[1..3] in [0, 1]; var k in [2, 2]; minimize k*p[1] - p[2] + (p[3] - 0.5)^2"
        answer = self.json("minimize", "-e", source)
        for point in [answer["best"], answer["minima"][0]]:
            self.assertEqual(point["active_bounds"], {"p[1]": "lower", "p[2]": "upper"})
        lines = self.scree("minimize", "-e", source).stdout.splitlines()
        self.assertEqual(
            [line.split()[2:] for line in lines[1:5]],
            [["(lower", "bound)"], ["(upper", "bound)"], [], []],
        )

    def test_the_table_marks_them(self):
        table = self.scree("minimize", "-e", "var x in [-1, 2]; minimize -x^2").stdout
        self.assertRegex(table, r" 2\*\n.* -1\*\n  \* at a bound\n")
