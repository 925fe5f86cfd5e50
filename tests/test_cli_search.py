"""scree minimize and scree solve, with the default method."""

import math
import os
import signal

import numpy as np
from numpy.testing import assert_allclose

from tests.support.program import EXAMPLES, HIMMELBLAU, ProgramTest, parse_json, read_terminal

MINIMA = [
    [-3.779310253377747, -3.283185991286170],
    [-2.805118086952745, 3.131312518250573],
    [3, 2],
    [3.584428340330492, -1.848126526964404],
]
ENDLESS = ["minimize", HIMMELBLAU, "--starts", "1e15"]


def without_times(answer):
    return {key: value for key, value in answer.items() if key != "seconds"}


class Minimize(ProgramTest):
    def test_json(self):
        answer = self.json("minimize", HIMMELBLAU)
        keys = "status variables best minima starts converged evaluations seconds device ranks"
        self.assertLessEqual(set(keys.split()), set(answer))
        self.assertEqual((answer["status"], answer["ranks"]), ("converged", 1))
        self.assertEqual(answer["variables"], ["x", "y"])
        minima = answer["minima"]
        assert_allclose(sorted(minimum["x"] for minimum in minima), MINIMA, atol=1e-9)
        self.assertEqual(
            [answer["best"][key] for key in ("x", "value")],
            [minima[0][key] for key in ("x", "value")],
        )
        for minimum in minima:
            self.assertLess(minimum["value"], 1e-20)
            self.assertLess(minimum["gradient_norm"], 1e-9)
        self.assertLessEqual(sum(minimum["hits"] for minimum in minima), answer["starts"])
        self.assertLessEqual(answer["converged"], answer["starts"])
        self.assertGreater(answer["evaluations"], answer["starts"])
        seconds = answer["seconds"]
        self.assertLessEqual(seconds["compile"] + seconds["search"], seconds["total"])

    def test_table(self):
        run = self.scree("minimize", "-", stdin=HIMMELBLAU.read_text())
        lines = run.stdout.splitlines()
        self.assertRegex(lines[0], r"\Aconverged: best value \S+ at\Z")
        self.assertEqual(lines[4].split(), ["value", "hits", "x", "y"])
        assert_allclose(sorted(np.loadtxt(lines[5:9])[:, 2:].tolist()), MINIMA, atol=1e-5)
        self.assertEqual(run.stderr, "")

    def test_any_count_of_starts(self):
        for count in [1, 17, 1001]:
            answer = self.json("minimize", HIMMELBLAU, "--starts", count, "--output", "ends.npy")
            self.assertEqual(answer["starts"], count)
            self.assertLess(answer["best"]["value"], 1e-20)
            ends = np.load(self.folder / "ends.npy")
            self.assertEqual(ends.shape, (count, 2))
            distances = np.linalg.norm(ends[:, None] - MINIMA, axis=2).min(axis=1)
            self.assertLess(np.median(distances), 1e-3)

    def test_the_seed_fixes_every_bit(self):
        def outcome(*flags):
            answer = self.json("minimize", HIMMELBLAU, "--starts=1001", "-o", "ends.npy", *flags)
            return without_times(answer), (self.folder / "ends.npy").read_bytes()

        self.assertEqual(outcome(), outcome("--seed=0"))
        self.assertEqual(outcome("--seed=7"), outcome("--seed=7"))
        self.assertNotEqual(outcome("--seed=7")[1], outcome()[1])
        self.assertNotEqual(outcome(f"--seed={2**32}")[1], outcome()[1])

    def test_top_limits_the_list(self):
        all_minima = self.json("minimize", HIMMELBLAU)["minima"]
        self.assertEqual(self.json("minimize", HIMMELBLAU, "--top=2")["minima"], all_minima[:2])

    def test_time_and_target_end_a_search(self):
        for flag in ["--time=0.3", "--target=1e-3"]:
            answer = self.json(*ENDLESS, flag)
            self.assertLess(answer["starts"], 1e15)
            self.assertLess(answer["best"]["value"], 1e-3)

    def test_a_missed_target_is_noted(self):
        run = self.scree("minimize", HIMMELBLAU, "--starts=17", "--target=-1")
        self.assertIn("target -1 was not reached", run.stderr)

    def test_maximize_keeps_its_sign(self):
        projectile = ["minimize", EXAMPLES / "projectile.expr"]
        for height in [0, 2]:
            answer = self.json(*projectile, "--param", f"height={height}")
            landing_speed = math.sqrt(12**2 + 2 * 9.81 * height)
            assert_allclose(answer["best"]["value"], 12 * landing_speed / 9.81, rtol=1e-12)
            assert_allclose(answer["best"]["x"], math.degrees(math.atan2(12, landing_speed)))
        self.assertLess(self.json(*projectile, "--starts=1e15", "--target=16")["starts"], 1e15)

    def test_no_answer_exits_1(self):
        source = "param c = 0; var x; minimize sqrt(c) - x"
        self.assertEqual(self.json("minimize", "-e", source, code=1)["status"], "unbounded")
        answer = self.json("minimize", "-e", source, "--param=c=-1", code=1)
        self.assertEqual((answer["status"], answer["best"]), ("undefined", None))
        answer = self.json(
            "minimize", HIMMELBLAU, "--steps=1", "--starts=17", "--no-polish", code=1
        )
        self.assertEqual(answer["status"], "not_converged")

    def test_no_start_is_better_than_the_answer(self):
        answer = self.json("minimize", "-e", "var x in [0, 2]; minimize if(x >= 1, x, 1e6)")
        assert_allclose(answer["best"]["value"], 1)

    def test_a_pole_is_no_minimum_but_a_narrow_well_is(self):
        for goal in ("minimize 1/(x - 1)", "maximize tan(x)"):
            answer = self.json("minimize", "-e", f"var x in [0, 3]; {goal}", code=1)
            self.assertEqual(answer["status"], "unbounded")
        answer = self.json("minimize", "-e", "var x in [0, 3]; minimize -1/((x - 1)^2 + 1e-20)")
        assert_allclose(answer["best"]["value"], -1e20)

    def test_a_bound_that_f32_cannot_hold_is_reached(self):
        source = "var x in [0.1, 0.7]; maximize x"
        self.assertEqual(self.json("minimize", "-e", source, "--no-polish")["best"]["x"], [0.7])


class Interruption(ProgramTest):
    def interrupt(self, *flags):
        """Waits for the progress bar, which shows that the search has begun."""
        process, terminal = self.start_on_terminal(*ENDLESS, *flags)
        self.assertRegex(read_terminal(terminal, until=b"starts"), r"\r\[.*\] +\d+%")
        process.send_signal(signal.SIGINT)
        return read_terminal(terminal), self.finish(process, code=130).stdout

    def test_ctrl_c_prints_the_best_so_far(self):
        answer = parse_json(self.interrupt("--json")[1])
        self.assertEqual(answer["status"], "interrupted")
        self.assertLess(answer["best"]["value"], 1)

    def test_ctrl_c_keeps_the_old_output(self):
        (self.folder / "ends.npy").write_text("old")
        shown, stdout = self.interrupt("--output=ends.npy")
        self.assertIn("interrupted: best value", stdout)
        self.assertIn("'ends.npy' was not written", shown)
        self.assertEqual((self.folder / "ends.npy").read_text(), "old")
        self.assertEqual(self.files(), ["ends.npy"])

    def test_a_killed_search_leaves_no_file(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            self.skipTest("this file system has no nameless files")
        process, terminal = self.start_on_terminal(*ENDLESS, "--output=ends.npy")
        read_terminal(terminal, until=b"starts")
        process.kill()
        self.finish(process, code=-signal.SIGKILL)
        self.assertEqual(self.files(), [])

    def test_the_bar_needs_a_terminal_and_no_quiet(self):
        self.assertEqual(self.scree(*ENDLESS, "--time=0.5").stderr, "")
        process, terminal = self.start_on_terminal(*ENDLESS, "--time=0.5", "--quiet")
        self.assertEqual(read_terminal(terminal), "")
        self.finish(process)


class Solve(ProgramTest):
    def test_a_system(self):
        answer = self.json("solve", EXAMPLES / "intersections.expr")
        self.assertNotIn("minima", answer)
        roots = answer["roots"]
        assert_allclose(sorted(root["x"] for root in roots), [[-2, -1], [-1, -2], [1, 2], [2, 1]])
        for root in roots:
            self.assertLess(root["residual"], 1e-12)
            self.assertGreater(root["hits"], 0)
        table = self.scree("solve", EXAMPLES / "intersections.expr").stdout
        self.assertEqual(table.splitlines()[0], "converged: 4 roots")

    def test_a_function_is_solved_for_zero(self):
        source = "param c = 2; f(x) = x^2 - c"
        roots = self.json("solve", "-e", source)["roots"]
        assert_allclose(sorted(root["x"][0] for root in roots), [-math.sqrt(2), math.sqrt(2)])
        answer = self.json("solve", "-e", source, "--param=c=-1", code=1)
        self.assertEqual((answer["status"], answer["roots"]), ("no_root", []))

    def test_an_underflow_is_no_root(self):
        def roots(equation, code=0):
            source = f"var x in [-10, 2000]; solve {equation}"
            return [root["x"][0] for root in self.json("solve", "-e", source, code=code)["roots"]]

        self.assertEqual(roots("exp(-x) = 0", code=1), [])
        assert_allclose(roots("exp(-x^2) + x = 100"), [100])
        self.assertGreater(max(roots("relu(5 - x) = 0")), 1000)

    def test_a_near_miss_is_no_root(self):
        for source in (
            "var t in [1.7e9, 1.8e9]; solve sin(t) = 1.5",
            "var t in [1.7e9, 1.8e9]; solve (t - 1.75e9)^2 + 0.5 = 0",
            "var x in [0, 1e5]; solve sqrt(x^2 + 1) = x",
        ):
            with self.subTest(source):
                self.assertEqual(self.json("solve", "-e", source, code=1)["status"], "no_root")

    def test_close_roots_stay_apart_and_a_multiple_root_is_one(self):
        for source, wanted in (
            ("var x in [-1e6, 1e6]; solve x^2 - 3x + 2 = 0", [1, 2]),
            ("solve x^2 = 1e-14", [-1e-7, 1e-7]),
            ("var x in [-5, 5]; solve x^3 - 3x^2 + 3x - 1 = 0", [1]),
            ("var x in [0, pi]; solve sin(x) = 0", [0, math.pi]),
        ):
            with self.subTest(source):
                roots = self.json("solve", "-e", source)["roots"]
                assert_allclose(sorted(root["x"][0] for root in roots), wanted, rtol=1e-4)

    def test_an_equation_is_not_read_as_a_definition(self):
        self.assert_fails(["solve", "-e", "cos(x) = x"], "new definition", "'solve'")

    def test_the_goal_must_suit_the_command(self):
        self.assert_fails(["solve", HIMMELBLAU], "minimize")
        self.assert_fails(["minimize", EXAMPLES / "cubic.expr"], "solve")
