"""Gauss-Newton products, against NumPy and finite differences."""

import runpy

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from tests.support.curvature_reference import KINDS, Sample, element_model, row_model
from tests.support.package import PackageTest, scree
from tests.support.program import SHARED, needs_shared


class Products(PackageTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)

    def open(self, source, x, t, **options):
        self.network = scree.Model(source, **options)
        self.curvature = self.network.curvature(x, t, precision="f64")

    def prepare(self, model, rows=(45,), seed=0):
        weights = model.draw_weights(self.random)
        x = self.random.normal(size=(*rows, model.inputs))
        t = np.maximum(self.random.uniform(-0.3, 1, size=(*rows, model.outputs)), 0)
        params = dict(each.split("=") for each in model.params)
        self.open(model.source, x, t, seed=seed, params=params, weights=weights)
        self.model, self.theta = model, model.join(weights)
        self.sample = Sample(x, t, model.draw_masks(seed, 1, np.prod(rows)))

    def multiply(self, direction):
        return self.curvature @ direction

    def assert_close(self, found, wanted, tolerance):
        self.assertGreater(np.abs(wanted).max(), 0)
        np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * np.abs(wanted).max())

    def by_differences(self, direction, step=1e-6):
        """J comes from the outputs alone, and H from the loss's slope."""
        sample = self.sample

        def outputs(change):
            return self.model.run(self.theta + change, sample.x, sample.masks)[0]

        def slope(y):
            return self.model.loss(y, sample.t)[1]

        changes = step * np.eye(len(direction))
        jacobian = np.stack([outputs(h) - outputs(-h) for h in changes], axis=-1) / (2 * step)
        y, moved = outputs(0), step * jacobian @ direction
        bent = (slope(y + moved) - slope(y - moved)) / (2 * step)
        return np.tensordot(bent, jacobian) / sample.size

    def check(self):
        """Twice, since a product must not spoil what the next one needs."""
        for direction in self.random.normal(size=(2, len(self.theta))):
            found = self.multiply(direction)
            self.assert_close(found, self.model.product(self.theta, self.sample, direction), 1e-12)
        self.assert_close(found, self.by_differences(direction), 1e-7)

    def test_activations_and_losses_by_element(self):
        for number, hidden in enumerate(KINDS):
            loss = ("euclidean", "binary_cross_entropy", "poisson")[number % 3]
            with self.subTest(hidden):
                self.prepare(element_model(hidden, KINDS[number - 1], loss))
                self.check()

    def test_sequences_with_softmax_dropout_and_a_loss_by_row(self):
        self.prepare(row_model(), rows=(64, 8), seed=11)
        self.check()

    @needs_shared
    def test_the_shared_reference(self):
        gauss_newton = runpy.run_path(str(SHARED / "reference" / "layers.py"))["gauss_newton"]

        def layers(vector):
            parts = self.model.split(vector)
            return [(parts[f"{name}.weight"].T, parts[f"{name}.bias"]) for name in ("l0", "l1")]

        cases = [((kind, kind, "euclidean"), "euclidean") for kind in KINDS[:5]]
        cases.append((("sigmoid", "identity", "binary_cross_entropy"), "cross_entropy"))
        for choices, loss in cases:
            with self.subTest(choices):
                self.prepare(element_model(*choices))
                direction = self.random.normal(size=len(self.theta))
                net = [(*pair, choices[0]) for pair in layers(self.theta)]
                parts = gauss_newton(net, self.sample.x, layers(direction), loss)
                wanted = np.concatenate([each.T.ravel() for pair in parts for each in pair])
                self.assert_close(self.multiply(direction), wanted, 1e-12)

    def test_the_parts_of_a_direction(self):
        self.prepare(element_model())
        found = [(name, array.shape) for name, array in self.network.weights.items()]
        self.assertEqual(found, list(self.model.shapes.items()))
        self.assertRaisesRegex(ValueError, r"\[3\], but .* \[252\]", self.multiply, np.ones(3))
        direction = np.where(np.arange(252) == 6, np.nan, 1)
        self.assertRaisesRegex(ValueError, "element 7 .* not finite", self.multiply, direction)

    def test_a_linear_operator_that_can_be_stopped(self):
        self.prepare(element_model())
        direction = self.random.normal(size=len(self.theta))
        self.assertRaises(scree.Stopped, self.curvature.matvec, direction, callback=lambda _: True)
        found = aslinearoperator(self.curvature) @ np.column_stack([direction, -direction])
        wanted = self.model.product(self.theta, self.sample, direction)
        self.assert_close(found, np.column_stack([wanted, -wanted]), 1e-12)

    def test_what_has_no_curvature_is_refused(self):
        x, t = np.ones((3, 4)), np.ones((3, 4))
        for source, report in [
            ("input 4\nlayer a = dense(4)", "no loss"),
            ("input 4\nlayer a = softmax()\nloss = mse", "no weights"),
            ("input 5\nlayer a = dense(4)\nloss = mse", r"x has the shape \[3, 4\]"),
            (
                "input steps, 4\nlayer r = lstm(4)\nloss = mse",
                ":2:.* 'r' has no R-operator",
            ),
        ]:
            self.assertRaisesRegex(ValueError, report, self.open, source, x, t)
