"""scree.compile and scree.Problem, against SciPy's Rosenbrock function and the command."""

import concurrent.futures
import copy
import gc

import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import minimize, rosen, rosen_der, rosen_hess

from tests.support.package import PackageTest, scree
from tests.support.program import HIMMELBLAU

ROSENBROCK = """param k = 100
const n = 2
var x[n]
minimize sum(k*(x[i + 1] - x[i]^2)^2 + (1 - x[i])^2 for i in 0..n-2)"""


def along(function, points):
    return np.apply_along_axis(function, -1, points)


class Functions(PackageTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(1)
        self.f = scree.compile(ROSENBROCK, define={"n": 5})

    def test_any_shape_on_the_host_and_on_the_device(self):
        for shape in [(), (3,), (41, 50), (1,), (3001,), (2, 1, 2)] * 2:
            x = self.random.normal(size=(*shape, 5))
            value, gradient = self.f(x)
            assert_allclose(value, along(rosen, x), rtol=1e-13, strict=True)
            assert_allclose(self.f.value(x), value, rtol=0, strict=True)
            assert_allclose(gradient, along(rosen_der, x), atol=1e-10, strict=True)
            assert_allclose(self.f.hessian(x), along(rosen_hess, x), atol=1e-10, strict=True)
        self.assertIsInstance(self.f([1] * 5)[0], float)
        self.assertEqual([part.shape for part in self.f(np.ones((0, 5)))], [(0,), (0, 5)])

    def test_points_of_several_launches(self):
        x = self.random.normal(size=(600_003, 5))
        seen = []
        assert_allclose(self.f(x, callback=seen.append)[0], rosen(x.T), rtol=1e-12)
        self.assertTrue(0 < seen[-1].rows < len(x) and seen[-1].fraction == seen[-1].rows / len(x))
        self.assertRaises(scree.Stopped, self.f, x, callback=lambda progress: progress.rows > 0)
        hessians = self.f.hessian(x[:200_001])
        assert_allclose(hessians[::5000], along(rosen_hess, x[:200_001:5000]), atol=1e-10)

    def test_any_layout_of_numbers(self):
        x = self.random.integers(-3, 4, size=(4, 5))
        layouts = [x.tolist(), np.asfortranarray(1.0 * x), x.astype(">f8"), np.ma.array(x)]
        for points in (x, np.repeat(1.0 * x, 2, axis=1)[:, ::2], *layouts):
            assert_allclose(self.f.value(points), along(rosen, x))
        self.refuses("complex", self.f, x + 0j)
        self.refuses("masked", self.f, np.ma.array(x, mask=x == x[0, 0]))
        self.refuses("masked", self.f, [np.ma.array(x[0], mask=True), x[1]])
        self.refuses(r"shape \(5, 4\)", self.f, x.T)
        self.assertEqual(scree.compile("x^3")(2), (8, [12]))
        self.assertEqual(scree.compile("2^3").value([]), 8)

    def test_scipy_takes_it(self):
        found = minimize(self.f, np.zeros(5), jac=True, hess=self.f.hessian, method="trust-exact")
        assert_allclose(found.x, 1, rtol=1e-5)

    def test_a_param_changes_in_place(self):
        for x in (np.full(5, 2.0), np.full((3000, 5), 2.0)):
            for k in (100, 1, -0.25):
                self.f.params["k"] = k
                assert_allclose(self.f.value(x), 4 * (4 * k + 1))
        self.assertEqual(dict(self.f.params), {"k": -0.25})
        self.refuses("no param named 'n'", self.f.params.update, n=3)
        self.refuses("NaN", self.f.params.update, k=np.nan)

    def test_f32(self):
        f = scree.compile(ROSENBROCK, precision="f32")
        value = f.value([0.1, 0.2])
        self.assertEqual(value, np.float32(value))
        assert_allclose(value, rosen([0.1, 0.2]), rtol=1e-6)
        f.params["k"] = 1e300
        self.refuses("outside the range of f32", f, [0.1, 0.2])

    def test_data_is_copied(self):
        y = self.random.normal(size=50)
        wanted = np.sum((y - 0.5) ** 2)
        f = scree.compile("data y; var m; minimize sum((y - m)^2 for row in data)", data={"y": y})
        y[:] = 0
        gc.collect()
        assert_allclose(f.value(0.5), wanted)

    def test_threads(self):
        def work(seed):
            x = np.random.default_rng(seed).normal(size=(1 + 500 * (seed % 5), 5))
            assert_allclose(self.f.value(x), rosen(x.T), rtol=1e-12)
            return scree.minimize(HIMMELBLAU, starts=200).minima[0].hits

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            self.assertEqual(len(set(pool.map(work, range(16)))), 1)

    def test_a_handle_is_not_duplicated(self):
        self.assertRaises(TypeError, copy.deepcopy, self.f)


class Problems(PackageTest):
    def test_code_agrees_with_the_command(self):
        problem = scree.Problem(HIMMELBLAU)
        told = self.scree("compile", HIMMELBLAU, "--name=g", "--precision=f64", "--hessian").stdout
        self.assertEqual(problem.emit(name="g", precision="f64", hessian=True), told)
        self.assertEqual(problem.diff(), self.scree("diff", HIMMELBLAU).stdout)
        self.assertEqual((problem.variables, problem.loss), (("x", "y"), None))

    def test_losses_and_their_params(self):
        source = "param z = 1; param a = 2; loss(y, t) = z*(y - t)^a"
        problem = scree.Problem(source, params={"a": 4})
        self.assertEqual(list(problem.params.items()), [("z", 1), ("a", 4)])
        self.assertEqual(problem.loss, "element")
        self.assertEqual(scree.Problem("loss = cross_entropy").loss, "row")
