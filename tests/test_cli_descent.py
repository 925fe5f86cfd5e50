"""The named methods, through the program."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tests.support.program import EXAMPLES, ProgramTest, parse_json

# The minimum lies beyond x's upper bound, and many paths run along y's lower one.
VALLEY = "var x in [-1, 0.75]; var y in [0.125, 2]; minimize (1 - x)^2 + 5*(y - x^2)^2 + sin(x*y)/8"
LOW, HIGH = np.array([-1, 0.125]), np.array([0.75, 2])
CUBIC = ["solve", EXAMPLES / "cubic.expr", "--method", "momentum", "--lr", "0.01"]


def valley_gradient(points):
    x, y = points.T
    wave = np.cos(x * y) / 8
    return np.column_stack(
        [2 * (x - 1) - 20 * x * (y - x**2) + y * wave, 10 * (y - x**2) + x * wave]
    )


def cubic(points):
    """Its value and its gradient."""
    x, y, z = points.T
    value = 3 * x**3 - 2 * x**2 - 3 * x + 1 + 2 * y**2 - 2 * x * y + 2 * x**2 * y + x * y * z
    by_x = 9 * x**2 - 4 * x - 3 - 2 * y + 4 * x * y + y * z
    return value, np.column_stack([by_x, 4 * y - 2 * x + 2 * x**2 + x * z, x * y])


def momentum(gradient, x, steps, lr, beta, low, high):
    m = gradient(x)
    for _ in range(steps):
        m = beta * m + (1 - beta) * gradient(x)
        x = np.clip(x - lr * m, low, high)
    return x


class Momentum(ProgramTest):
    def descend(self, command, starts, **flags):
        """The answer and the end points. A descent that is cut short may exit with 0 or 1."""
        np.save(self.folder / "in.npy", starts)
        arguments = [f"--{name}={value}" for name, value in flags.items()]
        arguments += ["--init=in.npy", "--output=out.npy", "--tol=0", "--no-polish", "--json"]
        process = self.start(*command, "--method=momentum", *arguments)
        stdout, stderr = process.communicate()
        self.assertIn(process.returncode, [0, 1], stderr)
        answer = parse_json(stdout)
        self.assertEqual(process.returncode == 0, answer["status"] == "converged")
        return answer, np.load(self.folder / "out.npy")

    def check_valley(self, precision, tolerance):
        for count, steps, lr, beta in [
            (1, 1, 0.03, 0.9),
            (17, 0, 0.03, 0.9),
            (17, 2, 0.03, 0.5),
            (17, 7, 0.02, 0),
            (1001, 37, 0.03, 0.9),
            (1001, 300, 0.002, 0.95),
        ]:
            with self.subTest(count=count, steps=steps):
                starts = np.random.default_rng(steps).uniform(LOW, HIGH, (count, 2))
                flags = {"steps": steps, "lr": lr, "momentum": beta, "precision": precision}
                answer, ends = self.descend(["minimize", "-e", VALLEY], starts, **flags)
                expected = momentum(valley_gradient, starts, steps, lr, beta, LOW, HIGH)
                assert_allclose(ends, expected, rtol=0, atol=tolerance, strict=True)
                self.assertIn(answer["best"]["x"], ends.tolist())
                self.assertEqual(answer["starts"], count)
                self.assertIn(answer["evaluations"], [count * steps, count * (steps + 1)])
                if steps == 37:
                    self.assertTrue((ends[:, 0] == HIGH[0]).any() and (ends[:, 1] == LOW[1]).any())

    def test_f64_follows_the_definition(self):
        self.check_valley("f64", 1e-12)

    def test_f32_follows_the_definition(self):
        self.check_valley("f32", 1e-4)

    def test_solve_descends_the_squared_residual(self):
        def gradient(points):
            value, slopes = cubic(points)
            return 2 * value[:, None] * slopes

        starts = np.random.default_rng(0).uniform(0, 1, (17, 3))
        _, ends = self.descend(CUBIC, starts, steps=10, momentum=0.9)
        assert_allclose(ends, momentum(gradient, starts, 10, 0.01, 0.9, -100, 100), atol=1e-5)

    def test_csv_columns_follow_their_header(self):
        flags = ["--method=momentum", "--precision=f64", "--steps=0", "--tol=0", "--no-polish"]
        run = self.scree(
            "minimize", "-e", VALLEY, *flags, "--init=-", "-o", "-", stdin="y,x\n1,0.5\n", code=1
        )
        self.assertEqual(run.stdout, "x,y\n0.5,1\n")

    def test_bad_starts_are_refused(self):
        for text, flags, fragment in [
            ("0,1,1\n", [], "3 columns"),
            ("x,y\n", [], "no rows"),
            ("0,1\n", ["--starts=2"], "starts is 2"),
            ("0,1\n", ["--start-in=0,1"], "only one"),
            ("0,nan\n", [], "y"),
        ]:
            (self.folder / "in.csv").write_text(text)
            self.assert_fails(["minimize", "-e", VALLEY, "--init=in.csv", *flags], fragment)

    def test_start_in_narrows_the_draw(self):
        flags = ["--method=momentum", "--precision=f64", "--steps=0", "--tol=0", "--no-polish"]
        flags += ["--starts=1001", "--start-in=0.5,1", "-o", "out.npy"]
        self.scree("minimize", "-e", VALLEY, *flags, code=1)
        starts = np.load(self.folder / "out.npy")
        self.assertEqual(len(np.unique(starts, axis=0)), 1001)
        assert_array_equal(np.clip(starts, 0.5, [0.75, 1]), starts)
        assert_allclose([starts.min(0), starts.max(0)], [[0.5, 0.5], [0.75, 1]], atol=0.01)


class OtherMethods(ProgramTest):
    def test_they_take_other_paths_to_the_same_minimum(self):
        answers = [
            self.json("minimize", "-e", VALLEY, "--method", method, "--precision=f32")
            for method in ["momentum", "nesterov", "adam"]
        ]
        self.assertEqual(len({answer["evaluations"] for answer in answers}), 3)
        for answer in answers:
            best = np.array([answer["best"]["x"]])
            self.assertEqual(best[0, 0], HIGH[0])
            assert_allclose(valley_gradient(best)[0, 1], 0, atol=1e-7)


class Cubic(ProgramTest):
    def test_roots_lie_on_the_surface(self):
        answer = self.json(*CUBIC, "--start-in", "0,1")
        self.assertEqual(answer["status"], "converged")
        self.assertEqual(len(answer["roots"]), 100)
        assert_allclose(cubic(np.array([root["x"] for root in answer["roots"]]))[0], 0, atol=1e-12)

    def test_people_get_a_sample_of_the_surface(self):
        run = self.scree(*CUBIC, "--start-in", "0,1")
        lines = run.stdout.splitlines()
        self.assertEqual(lines[0], "converged: the roots form a surface")
        self.assertEqual(lines[2].split(), ["residual", "hits", "x", "y", "z"])
        assert_allclose(cubic(np.loadtxt(lines[3:13])[:, 2:])[0], 0, atol=1e-4)
        self.assertIn("--top", lines[13])

    def test_too_large_a_step_is_said_to_diverge(self):
        stdout, stderr = self.start(*CUBIC, "--json").communicate()
        answer = parse_json(stdout)
        self.assertGreater(answer["diverged"], 0.99 * answer["starts"])
        self.assertRegex(stderr, "note: .*diverged.*--lr")
        self.assertEqual(self.start(*CUBIC, "--quiet").communicate()[1], "")
