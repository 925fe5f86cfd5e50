"""scree eval."""

import json
import math

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tests.support.program import HIMMELBLAU, SHARED, ProgramTest, needs_shared

WEIGHTED = """
param k = 1
var a, p[1..2, 0..1]
minimize k*a + sum(p[i, j]^2*(2*i + j) for i in 1..2 for j in 0..1)
"""


def himmelblau(points):
    x, y = points.T
    u, v = x**2 + y - 11, x + y**2 - 7
    return np.column_stack([u**2 + v**2, 4 * x * u + 2 * v, 2 * u + 4 * y * v])


class OnePoint(ProgramTest):
    def test_json(self):
        answer = self.json("eval", HIMMELBLAU, "--at", "x=1,y=2", "--hessian")
        self.assertIn(answer.pop("device"), [d["name"] for d in self.json("devices")["devices"]])
        expected = {"variables": ["x", "y"], "value": 68, "gradient": [-36, -32]}
        self.assertEqual(answer, {**expected, "hessian": [[-22, 12], [12, 26]]})
        self.assertNotIn("hessian", self.json("eval", HIMMELBLAU, "--at", "1,2"))

    def test_table(self):
        run = self.scree("eval", HIMMELBLAU, "--at", "1,2", "--hessian")
        rows = [line.split() for line in run.stdout.splitlines()]
        for row in ["value = 68", "x 1 -36", "y 2 -32", "x -22 12", "y 12 26"]:
            self.assertIn(row.split(), rows)
        self.assertEqual(run.stderr, "")

    def test_bounds_are_ignored(self):
        answer = self.json("eval", HIMMELBLAU, "--at", "-10,20")
        assert_array_equal(
            [answer["value"], *answer["gradient"]], himmelblau(np.array([[-10, 20]]))[0]
        )

    def test_elements_by_name_or_in_order(self):
        for point in ["5,1,2,3,4", "p[2,1]=4, p[1, 0] = 1,a=5,p[2,0]=3,p[1,1]=2"]:
            answer = self.json("eval", "-e", WEIGHTED, "--at", point, "--param", "k=2")
            self.assertEqual(answer["variables"], ["a", "p[1,0]", "p[1,1]", "p[2,0]", "p[2,1]"])
            self.assertEqual((answer["value"], answer["gradient"]), (140, [2, 4, 12, 24, 40]))

    def test_doubles_round_trip(self):
        def value_at(text):
            return self.json("eval", "-e", "x", "--at", text)["value"]

        for value in [0.1 + 0.2, 1 / 3, 5e-324, 1.7976931348623157e308, -1e22, 2.0**53 + 2]:
            self.assertEqual(value_at(repr(value)), value)
        self.assertEqual(math.copysign(1, value_at("-0")), -1)
        for text, word in [("nan", "NaN"), ("inf", "Infinity"), ("-inf", "-Infinity")]:
            self.assertEqual(value_at(text), word)

    def test_f32(self):
        answer = self.json("eval", "-e", "x", "--at", "0.1", "--precision", "f32")
        self.assertEqual(answer["value"], float(np.float32(0.1)))

    def test_a_formula_with_no_variables(self):
        answer = self.json(
            "eval", "-e", "param k = 1; minimize k*2^3^2", "--param=k=2", "--hessian"
        )
        self.assertEqual((answer["value"], answer["gradient"], answer["hessian"]), (1024, [], []))
        self.assertEqual(self.scree("eval", "-e", "1/2").stdout, "value = 0.5\n")

    def test_a_new_param_needs_no_new_kernel(self):
        env = {"SCREE_CACHE": str(self.folder / "cache")}
        for k in [2, 3]:
            flags = ["--at", "1,0,0,0,0", "--param", f"k={k}"]
            self.assertEqual(self.json("eval", "-e", WEIGHTED, *flags, env=env)["value"], k)
            self.assertEqual(len(list((self.folder / "cache").iterdir())), 1)

    def test_a_bad_point_is_refused(self):
        for flags, fragment in [
            ([], "needs a point"),
            (["--at", "1"], "1 value for 2 variables"),
            (["--at", "1,2,3"], "3 values for 2 variables"),
            (["--at", "x=1"], "missing y"),
            (["--at", "x=1,x=2"], "'x' twice"),
            (["--at", "x=1,yy=2"], "did you mean 'y'"),
            (["--at", "x=1,2"], "NAME=VALUE"),
            (["--at", "1,2x"], "'2x'"),
            (["--at", "1,"], "where a number should be"),
            (["--at", "1,1e999"], "'1e999'"),
            (["--at", "1,2", "--at", "3,4"], "twice"),
            (["--at", "1,2", "--points", "p.npy"], "only one"),
            (["--points", "p.npy"], "needs -o"),
        ]:
            with self.subTest(flags):
                self.assert_fails(["eval", HIMMELBLAU, *flags], fragment)


class ManyPoints(ProgramTest):
    def test_npy(self):
        for rows in [0, 1, 17, 1001]:
            points = np.random.default_rng(rows).uniform(-5, 5, (rows, 2))
            np.save(self.folder / "p.npy", np.asfortranarray(points))
            answer = self.json("eval", HIMMELBLAU, "--points", "p.npy", "-o", "out.npy")
            self.assertEqual(answer["rows"], rows)
            got = np.load(self.folder / "out.npy")
            assert_allclose(got, himmelblau(points), atol=1e-11, strict=True)

    def test_a_special_value_spoils_no_other_point(self):
        special = [0, -0.0, np.inf, -np.inf, np.nan, 1e300, 1e-300, -2, 1]
        random = np.random.default_rng(1)
        points = random.uniform(0.5, 9, (4096, 2))
        odd = random.random(points.shape) < 0.2
        points[odd] = random.choice(special, odd.sum())
        np.save(self.folder / "p.npy", points)
        plain = ~odd.any(axis=1)
        x, y = points[plain].T
        for formula, expected in [("x^y", x**y), ("x^2.5 + y", x**2.5 + y), ("mod(x, y)", x % y)]:
            (self.folder / "f.expr").write_text(f"var x, y\nminimize {formula}\n")
            self.json("eval", "f.expr", "--points", "p.npy", "-o", "out.npy")
            got = np.load(self.folder / "out.npy")[plain, 0]
            assert_allclose(got, expected, rtol=1e-13, err_msg=formula)

    def test_csv_columns_follow_their_header(self):
        flags = ["--points", "-", "-o", "-", "--hessian"]
        run = self.scree("eval", HIMMELBLAU, *flags, stdin="y,x\n2,1\n2,3\n")
        header = "value,df_dx,df_dy,d2f_dx_dx,d2f_dx_dy,d2f_dy_dx,d2f_dy_dy"
        expected = [header, "68,-36,-32,-22,12,12,26", "0,0,0,74,20,20,34"]
        self.assertEqual(run.stdout.splitlines(), expected)

    def test_bad_files_leave_the_old_output(self):
        (self.folder / "out.npy").write_text("old")
        for text, fragment in [
            ("1,2,3\n", "3 columns for 2 variables"),
            ("x,z\n1,2\n", "'z'"),
            ("1,2\n3,four\n", "p.csv:2:3"),
        ]:
            (self.folder / "p.csv").write_text(text)
            self.assert_fails(["eval", HIMMELBLAU, "--points", "p.csv", "-o", "out.npy"], fragment)
        self.assert_fails(["eval", HIMMELBLAU, "--at", "1,2", "-o", "out.txt"], ".npy or .csv")
        self.assertEqual((self.folder / "out.npy").read_text(), "old")
        self.assertEqual(self.files(), ["out.npy", "p.csv"])


@needs_shared
class EdgeCases(ProgramTest):
    def cases(self, command):
        cases = json.loads((SHARED / "problems" / "edge-cases.json").read_text())
        chosen = [case for case in cases if case["command"] == command]
        self.assertTrue(chosen)
        return chosen

    def test_eval(self):
        for case in self.cases("eval"):
            with self.subTest(case["id"]):
                point = ",".join(f"{name}={value!r}" for name, value in case["at"].items())
                answer = self.json("eval", "-e", case["expr"], "--at", point)
                self.assertEqual(answer["variables"], list(case["at"]))
                assert_allclose(float(answer["value"]), case["value"], rtol=case["rtol"])
                assert_allclose(np.float64(answer["gradient"]), case["gradient"], rtol=case["rtol"])

    def test_reject(self):
        for case in self.cases("reject"):
            with self.subTest(case["id"]):
                self.assert_fails(["eval", "-e", case["expr"], "--at", "1"], "<expression>:", "^")
