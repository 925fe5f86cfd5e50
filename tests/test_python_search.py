"""scree.minimize, solve and fit, against the command's JSON, known answers and NumPy."""

import inspect
import pickle
import re
import types

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import LinearConstraint, NonlinearConstraint

from tests.support.package import PackageTest, scree
from tests.support.program import EXAMPLES, HIMMELBLAU

BOWL = "param k = 1\nconst c = 2\nvar a, p[1..2, 0..1]\nminimize (a - k)^2 + sum((p[i, j] - c)^2 "
BOWL += "for i in 1..2 for j in 0..1)"
LINE = "data x, y\nvar a, b\nfit y = a*x + b\n"
X = np.arange(8.0)
Y = np.array([1.0, 2, 4, 5, 9, 10, 14, 17])


def line_through(x, y):
    """The coefficients, their covariance, and the sum of squares."""
    design = np.column_stack([x, np.ones_like(x)])
    best, squares, *_ = np.linalg.lstsq(design, y, rcond=None)
    return best, np.linalg.inv(design.T @ design) * squares[0] / (len(x) - 2), squares[0]


class Frame:
    """As much of a pandas frame as the package may count on."""

    def __init__(self, *pairs):
        self.columns = [name for name, _ in pairs]
        self.cells = dict(pairs)

    def __getitem__(self, name):
        return self.cells[name]


class Labelled:
    """As pandas's Series has it."""

    def __init__(self, **values):
        self.values = values

    def keys(self):
        return list(self.values)

    def __getitem__(self, labels):
        return Labelled(**{label: self.values[label] for label in labels})

    def __array__(self, dtype=None, copy=None):
        return np.array(list(self.values.values()), dtype).T


class LabelledRows(Labelled):
    columns = property(Labelled.keys)


class Searches(PackageTest):
    def test_minimize_agrees_with_the_command(self):
        found = scree.minimize(HIMMELBLAU, starts=500, seed=3, top=3, start_in=(-4, 4.5))
        told = self.json(
            "minimize", HIMMELBLAU, "--starts=500", "--seed=3", "--top=3", "--start-in=-4,4.5"
        )
        self.assertEqual((found.success, found.status), (True, "converged"))
        self.assertEqual((found.x.tolist(), found.fun), (told["best"]["x"], told["best"]["value"]))
        self.assertEqual(
            [(each.x.tolist(), each.fun, each.hits, each.gradient_norm) for each in found.minima],
            [(m["x"], m["value"], m["hits"], m["gradient_norm"]) for m in told["minima"]],
        )
        self.assertEqual(found.nfev, told["evaluations"])
        self.assertEqual(list(found.variables), told["variables"])
        for key in ("starts", "converged", "diverged", "dimension", "chance_of_new", "device"):
            self.assertEqual(getattr(found, key), told[key])
        self.assertRegex(repr(found), r"(?s)success: True.*variables: x, y\n.*minima: a list of 3")
        assert_array_equal(pickle.loads(pickle.dumps(found)).x, found.x)

    def test_a_source_is_text_or_a_path(self):
        for source in (str(HIMMELBLAU), HIMMELBLAU.read_text() + "# as in himmelblau.expr"):
            self.assertEqual(len(scree.minimize(source, starts=200).minima), 4)
        self.refuses("absent.expr", scree.minimize, "absent.expr")
        (self.folder / "bowl").write_text("x^2")
        self.refuses("pathlib.Path", scree.minimize, str(self.folder / "bowl"))
        self.assertEqual(scree.Problem(self.folder / "bowl").variables, ("x",))
        self.refuses("Python function", scree.minimize, lambda x: x)
        self.refuses("bytes", scree.minimize, b"x^2")
        self.refuses("zero byte", scree.minimize, "a\0b.expr")

    def test_every_flag_is_a_keyword(self):
        elsewhere = {"plot", "json", "quiet", "help", "version", "param", "init"}
        for command, function in [
            ("minimize", scree.minimize),
            ("solve", scree.solve),
            ("fit", scree.fit),
            ("train", scree.Model.train),
            ("decode", scree.Model.decode),
        ]:
            flags = re.findall(
                r"(?m)^ +(?:-\w, )?--(?:no-)?([\w-]+)", self.scree(command, "-h").stdout
            )
            wanted = {flag.replace("-", "_") for flag in flags} - elsewhere
            self.assertGreater(len(wanted), 5)
            missing = wanted - set(inspect.signature(function).parameters)
            self.assertLessEqual(missing, {"loss", "model", "weights", "seed"}, command)

    def test_defines_params_bounds_and_guesses(self):
        def best(**options):
            return scree.minimize(BOWL, starts=20, **options).x

        assert_allclose(best(params={"k": np.float32(0.5)}), [0.5, 2, 2, 2, 2])
        assert_allclose(best(define={"c": "1 + 1"}, bounds=(1.5, None)), [1.5, 2, 2, 2, 2])
        assert_allclose(best(bounds=[(None, 0), *[(3, 4)] * 3, (-1, np.inf)]), [0, 3, 3, 3, 2])
        assert_allclose(best(bounds={"p": ([[3, 4], [5, 6]], 9)}), [1, 3, 4, 5, 6])
        assert_allclose(best(bounds={"p[2, 0]": (7, 7)}), [1, 2, 2, 7, 2])
        assert_allclose(best(bounds=types.SimpleNamespace(lb=[-9], ub=[0])), 0)
        for x0, minimum in [([3.1, 2.1], [3, 2]), ({"x": -3, "y": 3}, [-2.805118, 3.131313])]:
            assert_allclose(scree.minimize(HIMMELBLAU, x0=x0, starts=200).x, minimum, rtol=1e-6)
        for pattern, options in [
            ("no such variable", {"bounds": {"q": (0, 1)}}),
            (r"shape \(3, 2\)", {"bounds": [(0, 1)] * 3}),
            ("be a LinearConstraint", {"bounds": LinearConstraint(np.ones(5), 2, 3)}),
            ("be a NonlinearConstraint", {"bounds": NonlinearConstraint(np.prod, 2, 3)}),
            ("pairs of", {"bounds": {"a": 1}}),
            (r"bounds of a, \[2, 1\]", {"bounds": (2, 1)}),
            ("NaN", {"bounds": (np.nan, 1)}),
            ("outside its bounds", {"bounds": (0, 1), "x0": 2}),
            (r"shape \(2,\)", {"x0": {"p": [1, 2]}}),
            ("finite", {"x0": np.inf}),
            ("no param named 'kk'", {"params": {"kk": 1}}),
            ("must map", {"params": [1]}),
        ]:
            self.refuses(pattern, best, **options)

    def test_labelled_points_are_read_by_name(self):
        f = scree.compile("x + 10y")
        self.assertEqual((f.value(Labelled(y=1, x=2)), f.value(Labelled(a=1, b=2))), (12, 21))
        assert_array_equal(f.value(LabelledRows(y=[1, 3], x=[2, 4])), [12, 34])
        for start in ({"x0": Labelled(y=3, x=-3)}, {"init": LabelledRows(y=[3], x=[-3])}):
            found = scree.minimize(HIMMELBLAU, starts=1, **start)
            assert_allclose(found.x, [-2.805118, 3.131313], rtol=1e-6)
        self.refuses("each variable once", f, Labelled(y=1, z=2))
        self.refuses("not a dict", f, {"y": 1, "x": 2})
        bounds = LabelledRows(x=[0, 1], y=[2, 3])
        self.refuses("either way round", scree.minimize, HIMMELBLAU, bounds=bounds)

    def test_init_and_output(self):
        starts = np.asfortranarray([[3, 3], [-4, 3]])
        np.save(self.folder / "starts.npy", starts)
        for init in (starts, self.folder / "starts.npy"):
            scree.minimize(HIMMELBLAU, init=init, output=self.folder / "ends.npy")
            assert_allclose(np.load(self.folder / "ends.npy"), [[3, 2], [-2.805, 3.131]], rtol=1e-3)
        self.refuses(r"\[starts, 2\]", scree.minimize, HIMMELBLAU, init=[1, 2, 3])

    def test_roots_and_the_lack_of_them(self):
        source = "param c = 2\nvar x in [-9, 9]\nsolve x^2 = c"
        found = scree.solve(source, starts=100)
        assert_allclose([root.x[0] for root in found.roots], [-(2**0.5), 2**0.5], rtol=1e-14)
        found = scree.solve(source, params={"c": -3}, starts=100)
        self.assertEqual((found.success, found.status, found.roots), (False, "no_root", []))
        assert_allclose([found.fun, found.residual], [9, 3], rtol=1e-6)
        found = scree.minimize(BOWL, params={"k": np.inf}, starts=20, precision="f64")
        self.assertFalse(found.success)

    def test_errors_carry_the_diagnostic(self):
        with self.assertRaises(ValueError) as caught:
            scree.minimize("x +* 2")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertIsInstance(error, scree.Error)
        self.assertRegex(str(error), rf"(?s)<source>:1:4: error: {re.escape(error.message)}.*\^")
        self.assertRaisesRegex(TypeError, "strats", scree.minimize, "x^2", strats=1)
        self.assertRaisesRegex(scree.SystemFailure, "abacus", scree.minimize, "x", device="abacus")
        for name, value in [
            ("starts", 0.5),
            ("starts", True),
            ("polish", 0),
            ("lr", 1j),
            ("tol", []),
        ]:
            self.refuses(name, scree.minimize, "x^2", **{name: value})

    def test_a_warning_points_at_the_caller(self):
        with self.assertWarnsRegex(scree.ScreeWarning, "Pi") as caught:
            scree.Problem("E + Pi")
        self.assertEqual([each.filename for each in caught.warnings], [__file__] * 2)

    def test_all_devices(self):
        self.assertEqual(len(scree.minimize(HIMMELBLAU, starts=200, device="all").minima), 4)

    def test_devices_agree_with_the_command(self):
        told = self.json("devices")["devices"]
        self.assertEqual([each.name for each in scree.devices()], [each["name"] for each in told])


class Fits(PackageTest):
    def assert_line(self, found, x=X, y=Y):
        best, covariance, squares = line_through(x, y)
        assert_allclose([*found.x, found.fun], [*best, squares], rtol=1e-9)
        assert_allclose(found.covariance, covariance, rtol=1e-9)
        assert_allclose(found.stderr**2, np.diag(covariance), rtol=1e-9)
        self.assertEqual((found.dof, found.rows), (len(x) - 2, len(x)))

    def test_a_table_agrees_with_the_command(self):
        files = EXAMPLES / "cooling.expr", EXAMPLES / "cooling.csv"
        found, told = scree.fit(*files), self.json("fit", *files)["best"]
        self.assertEqual((found.x.tolist(), found.stderr.tolist()), (told["x"], told["stderr"]))

    def test_any_layout_of_numbers(self):
        np.save(self.folder / "y.npy", Y)
        unaligned = np.frombuffer(b"\0" + Y.tobytes(), offset=1)
        layouts = [Y.astype(code) for code in (">f8", "f2", "i1", ">u8", "g", "O")]
        others = [list(Y), np.repeat(Y, 2)[::2], unaligned, self.folder / "y.npy"]
        for y in layouts + others:
            self.assert_line(scree.fit(LINE, {"x": range(8), "y": y, "unused": "text"}))
        self.assert_line(scree.fit(LINE, np.rec.fromarrays([Y, X], names="y,x")))
        headed = LINE.replace("x, y", 'x = "Time (s)", y = 3', 1)
        self.assert_line(scree.fit(headed, Frame(("x", Y), ("Time (s)", X), (7, Y))))
        self.assert_line(scree.fit(headed, {"x": X, "y": Y}))

    def test_missing_values_are_left_out_aloud(self):
        for y in (np.ma.masked_equal(Y.astype(int), 1), [None, *Y[1:]], [np.nan, *Y[1:]]):
            with self.assertWarnsRegex(scree.ScreeWarning, "1 of 8 rows"):
                self.assert_line(scree.fit(LINE, {"x": X, "y": y}), X[1:], Y[1:])

    def test_bad_data(self):
        for pattern, y in [
            ("complex", Y + 0j),
            ("real numbers", Y.astype(str)),
            ("real numbers", Y.astype(str).astype(object)),
            ("datetime", Y.astype("M8[s]")),
            ("real numbers", [[1], [1, 2]]),
            (r"\(7,\)", Y[1:]),
            ("flatten", Y[:, None]),
            (r"shape \(\)", 1),
            (r"shape \(0,\)", []),
        ]:
            self.refuses(pattern, scree.fit, LINE, {"x": X, "y": y})
        self.refuses("no column 'y'; it has 'x', 'Y'", scree.fit, LINE, {"x": X, "Y": Y})
        self.refuses("2 columns named", scree.fit, LINE, Frame(("x", X), ("y", Y), ("y", X)))
        self.refuses("named columns", scree.fit, LINE, np.ones((8, 2)))
        self.refuses("uses none", scree.minimize, "x^2", data={"x": X})
        self.refuses("lowers", scree.fit, LINE, {"x": X, "y": Y}, bounds=([0, 0], [5, 5]))

    def test_a_batch_of_arrays(self):
        sets = np.asfortranarray([Y, Y[::-1], np.full(8, np.nan)])
        with self.assertWarns(scree.ScreeWarning):
            found = scree.fit(LINE, {"x": X, "y": sets})
        self.assertEqual(found.statuses.tolist(), ["converged", "converged", "undefined"])
        self.assertEqual((found.success, found.names), (False, None))
        self.assertIn("2 of 3 data sets converged", repr(found))
        for row in range(2):
            best, covariance, squares = line_through(X, sets[row])
            assert_allclose([*found.x[row], found.fun[row]], [*best, squares], rtol=1e-6)
            assert_allclose(found.stderr[row] ** 2, np.diag(covariance), rtol=1e-6)

    def test_groups_in_memory_are_those_of_a_table(self):
        runs = np.array(list("zazzaazz"))
        rows = "".join(f"{run},{x},{y}\n" for run, x, y in zip(runs, X, Y, strict=True))
        (self.folder / "runs.csv").write_text(f"run,x,y\n{rows}")
        for data in (self.folder / "runs.csv", {"run": runs.astype(object), "x": X, "y": Y}):
            found = scree.fit(LINE, data, by="run")
            self.assertEqual((found.success, found.names), (True, ("z", "a")))
            wanted = [line_through(X[runs == run], Y[runs == run])[0] for run in "za"]
            assert_allclose(found.x, wanted, rtol=1e-6)
        with self.assertWarnsRegex(scree.ScreeWarning, "1 of 8 rows"):
            found = scree.fit(LINE, {"run": runs, "x": X, "y": [None, *Y[1:]]}, by="run")
        assert_allclose(found.x[0], line_through(X[[2, 3, 6, 7]], Y[[2, 3, 6, 7]])[0], rtol=1e-6)
        for labels in ([np.nan, *X[1:]], [np.nan, *runs[1:]], np.array([b"", *[b"a"] * 7])):
            self.refuses("no group", scree.fit, LINE, {"g": labels, "x": X, "y": Y}, by="g")
        self.refuses("7 rows", scree.fit, LINE, {"g": runs[1:], "x": X, "y": Y}, by="g")
