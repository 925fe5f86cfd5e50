"""Training's losses and gradients, against NumPy in f64.

Each pairing of a network, a loss, an optimiser, a precision and a batch size is a program to build,
so the tests share them where they can.
"""

import numpy as np

from tests.support.models import read_safetensors, write_safetensors
from tests.support.network_reference import (
    ACTIVATIONS,
    Dense,
    Dropout,
    Network,
    Softmax,
)
from tests.support.program import ProgramTest

BATCH = 67
RAGGED = 2 * BATCH + 20
TYPES = {"f32": np.float32, "f64": np.float64}
# Of a loss; and of a weight's change, relative to the greatest in its tensor.
TOLERANCES = {"f64": 1e-11, "f32": 2e-5, "tf32": 5e-3, "bf16": 4e-2}


def small(activation, loss, outputs=5, **rest):
    return Network(13, [Dense(37, activation), Dense(outputs)], loss, **rest)


def deep(loss, pitch=1.5):
    """Has every activation of the library, a built-in function, and one of its own."""

    def snake(x):
        return x + np.sin(pitch * x) ** 2 / pitch, 1 + np.sin(2 * pitch * x)

    widths = [37, 16, 9, 33, 21, 8, 19]
    layers = [Dense(units, name) for units, name in zip(widths, ACTIVATIONS, strict=True)]
    layers.append(Dense(17, "asinh", lambda x: (np.arcsinh(x), 1 / np.hypot(x, 1))))
    layers.append(Dense(5, "snake", snake))
    return Network(13, layers, loss, "param pitch = 1.5; snake(x) = x + sin(pitch*x)^2/pitch")


class TrainingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)

    def prepare(self, network, precision, samples=BATCH, batch=BATCH):
        """Draws weights and data, which a test may then change."""
        self.network, self.precision, self.batch = network, precision, batch
        kind = TYPES[precision]
        weights = network.draw_weights(self.random)
        self.weights = {name: array.astype(kind) for name, array in weights.items()}
        self.x = self.random.normal(size=(samples, network.inputs)).astype(kind)
        self.t = self.random.uniform(size=(samples, network.outputs)).astype(kind)

    def draw_labels(self):
        self.t = self.random.integers(self.network.outputs, size=len(self.x))

    def train(self, *flags, optimizer="sgd", rate=1, epochs=1, init=True):
        """Gives the new weights, and the report of each epoch."""
        (self.folder / "net.expr").write_text(self.network.source)
        np.save(self.folder / "x.npy", self.x)
        np.save(self.folder / "t.npy", self.t)
        write_safetensors(self.folder / "old.safetensors", self.weights)
        result = self.json(
            *("train", "net.expr", "--x", "x.npy", "--y", "t.npy", "-o", "new.safetensors"),
            *("--optimizer", optimizer, "--lr", rate, "--epochs", epochs, "--batch", self.batch),
            *("--precision", self.precision, *flags),
            *(("--init", "old.safetensors") if init else ()),
        )
        self.assertEqual(result["steps"], epochs * -(-len(self.x) // self.batch))
        self.math = result["math"]  # f32, whatever was asked, where there are no tensor cores
        return read_safetensors(self.folder / "new.safetensors")[0], result["epochs"]

    def check(self, *flags, optimizer="sgd", rate=1, epochs=1, math=None, masks=None):
        """Compares scree's training with the reference's. One step of SGD is the gradient."""
        flags = (*flags, "--no-shuffle", *(("--math", math) if math else ()))
        got, reports = self.train(*flags, optimizer=optimizer, rate=rate, epochs=epochs)
        wanted, losses = self.network.train(
            self.weights, self.x, self.t, self.batch, optimizer, rate, epochs, masks
        )
        tolerance = TOLERANCES[self.math if math else self.precision]
        np.testing.assert_allclose([each["loss"] for each in reports], losses, rtol=tolerance)
        for name, old in self.weights.items():
            self.assertEqual((got[name].dtype, got[name].shape), (old.dtype, old.shape))
            np.testing.assert_allclose(
                got[name],
                wanted[name],
                rtol=2 * np.finfo(old.dtype).eps,
                atol=tolerance * np.abs(wanted[name] - old).max(),
                equal_nan=False,
                err_msg=name,
            )


class Gradients(TrainingTest):
    def test_every_activation(self):
        self.prepare(deep("euclidean"), "f64")
        self.check()

    def test_an_activation_follows_its_param(self):
        self.prepare(deep("euclidean", pitch=0.7), "f64")
        self.check("--param", "pitch=0.7")

    def test_a_short_last_batch_is_averaged_over_its_own_samples(self):
        for samples in (BATCH + 1, RAGGED):
            with self.subTest(samples):
                self.prepare(deep("euclidean"), "f64", samples)
                self.check(rate=0.02, epochs=2)

    def test_a_loss_by_element_from_another_file_with_params_in_both(self):
        def loss(y, t):
            root = np.hypot(y - t, 0.4)
            return root + 0.1 * t * y**2, (y - t) / root + 0.2 * t * y

        (self.folder / "loss.expr").write_text(
            "param delta = 1, decay = 0.1\nloss(y, t) = hypot(y - t, delta) + decay*t*y^2\n"
        )
        self.prepare(deep(loss, pitch=0.7), "f32")
        self.check("--loss", "loss.expr", "--param", "delta=0.4", "--param", "pitch=0.7")

    def test_a_loss_by_row_with_a_param(self):
        def loss(y, t):
            y_norm, t_norm = (np.linalg.norm(each, axis=1, keepdims=True) for each in (y, t))
            cosine = (y * t).sum(axis=1, keepdims=True) / (y_norm * t_norm)
            top, rises = y.max(axis=1, keepdims=True), np.diff(y)
            rough = (rises**2).mean(axis=1, keepdims=True)
            bends = -np.diff(np.pad(rises, [(0, 0), (1, 1)])) * 2 / rises.shape[1]
            slope = cosine * y / y_norm**2 - t / (y_norm * t_norm) + (y == top) + 0.3 * bends
            return top - cosine + 0.3 * rough, slope

        definitions = """param smooth = 1
            loss(y[k], t[k]) = max(y) - dot(y, t)/(norm(y)*norm(t))
                + smooth*mean((y[i] - y[i - 1])^2 for i in 1..k-1)"""
        self.prepare(small("swish", loss, definitions=definitions), "f64")
        self.check("--param", "smooth=0.3")

    def test_ten_thousand_classes(self):
        self.prepare(small("tanh", "cross_entropy", outputs=10_000), "f32")
        self.draw_labels()
        self.t[:2] = 0, 9999
        self.check()

    def check_each_math_mode(self, sizes, batch):
        """The activations are smooth, since rounding could carry a sum across a kink."""
        hidden = [Dense(units, ("tanh", "swish")[k % 2]) for k, units in enumerate(sizes[1:-1])]
        network = Network(sizes[0], [*hidden, Dense(sizes[-1])], "log_cosh")
        for samples, rate in ((batch, 1), (batch + batch // 3, 0.02)):
            self.prepare(network, "f32", samples, batch)
            for math in ("f32", "tf32", "bf16"):
                with self.subTest(math=math, samples=samples):
                    self.check(rate=rate, math=math)

    def test_a_narrow_network_with_a_large_batch(self):
        self.check_each_math_mode((32, 64, 64, 64, 4), batch=5000)

    def test_a_wide_network(self):
        self.check_each_math_mode((301, 256, 150, 10), batch=200)


class Logits(TrainingTest):
    def check_logits(self, *rows):
        """With no weights, the last layer gives its biases exactly."""
        self.weights["l1.weight"][:] = 0
        for logits in rows:
            with self.subTest(logits=logits):
                self.weights["l1.bias"][:] = logits
                self.check()

    def check_classes(self, loss, precision):
        self.prepare(small("relu", loss), precision)
        self.check()
        self.draw_labels()
        self.check()
        self.check_logits([1e8, -1e8, 0, 1e8, 3], [1e8] * 5, [-1e8] * 5)

    def test_cross_entropy(self):
        self.check_classes("cross_entropy", "f32")

    def test_focal(self):
        self.check_classes("focal", "f64")

    def test_binary_cross_entropy_of_one_output(self):
        self.prepare(small("leaky_relu", "binary_cross_entropy", outputs=1), "f32")
        self.check()
        self.t = self.t.round()
        self.check_logits([1e8], [-1e8])

    def test_binary_focal(self):
        self.prepare(small("gelu", "binary_focal"), "f64")
        self.check()
        self.check_logits([1e8, -1e8, 0, 40, -40])


class Optimizers(TrainingTest):
    def test_momentum_with_softmax_at_the_end(self):
        network = Network(13, [Dense(37, "tanh"), Dense(5), Softmax()], "mse")
        self.prepare(network, "f64")
        self.check(optimizer="momentum")
        self.prepare(network, "f64", RAGGED)
        self.check(optimizer="momentum", rate=0.1, epochs=3)

    def test_adam_with_softmax_in_the_middle(self):
        self.prepare(Network(13, [Dense(37, "swish"), Softmax(), Dense(5)], "huber"), "f64", RAGGED)
        self.t = 4 * self.t - 2  # on both sides of the loss's knee
        self.check(optimizer="adam", rate=0.01, epochs=3)


class Chance(TrainingTest):
    RATE = 0.3

    def prepare_dropout(self):
        """Each sample has an input of its own, so a weight changes only if its unit was kept."""
        layers = [Dense(37, "sigmoid"), Dropout(self.RATE), Dense(5)]
        self.prepare(Network(RAGGED, layers, "mae"), "f64", RAGGED)
        self.x = np.eye(RAGGED)

    def find_kept(self, *flags, epochs=1):
        new, _ = self.train("--no-shuffle", *flags, rate=0.1, epochs=epochs)
        return (new["l0.weight"] != self.weights["l0.weight"]).T

    def assert_share(self, events, chance):
        deviation = np.sqrt(chance * (1 - chance) / events.size)
        self.assertAlmostEqual(events.mean(), chance, delta=4 * deviation)

    def test_dropout_rescales_and_has_one_mask_forward_and_back(self):
        self.prepare_dropout()
        self.check(rate=0.1, masks=self.find_kept())

    def test_masks_have_their_rate_and_are_independent(self):
        self.prepare_dropout()
        dropped = ~self.find_kept()
        self.assert_share(dropped, self.RATE)
        pairs = {
            "samples": dropped[0::2] & dropped[1::2],
            "units": dropped[:, 0:-1:2] & dropped[:, 1::2],
            "steps": dropped[:BATCH] & dropped[BATCH : 2 * BATCH],
            "epochs": ~self.find_kept(epochs=2),
            "seeds": dropped & ~self.find_kept("--seed", 1),
        }
        for across, both in pairs.items():
            with self.subTest(across):
                self.assert_share(both, self.RATE**2)

    def test_dropout_is_off_in_validation_and_prediction(self):
        self.prepare_dropout()
        new, reports = self.train("--val-x", "x.npy", "--val-y", "t.npy", rate=0.1)
        loss, _ = self.network.differentiate(new, self.x, self.t)
        np.testing.assert_allclose(reports[0]["val_loss"], loss, rtol=TOLERANCES["f64"])
        self.scree("predict", "new.safetensors", "--x", "x.npy", "-o", "y.npy", "--precision=f64")
        wanted, _ = self.network.forward(new, self.x)
        np.testing.assert_allclose(np.load(self.folder / "y.npy"), wanted, rtol=0, atol=1e-13)

    def test_the_seed_decides_the_weights(self):
        self.prepare_dropout()
        first, again, other = (
            self.train("--seed", seed, rate=0.1, epochs=2, init=False)[0] for seed in (7, 7, 8)
        )
        for name in self.weights:
            self.assertEqual(first[name].tobytes(), again[name].tobytes())
            self.assertNotEqual(first[name].tobytes(), other[name].tobytes())

    def test_a_shuffled_epoch_visits_each_sample_once(self):
        """While the weights stand still, only the whole set of samples has its mean loss."""
        for samples in (BATCH, 128, 129, 1000):
            with self.subTest(samples):
                self.prepare(deep("euclidean"), "f64", samples)
                _, reports = self.train(rate=1e-30, epochs=3)
                loss, _ = self.network.differentiate(self.weights, self.x, self.t)
                np.testing.assert_allclose([each["loss"] for each in reports], loss, rtol=1e-12)

    def test_the_order_changes_with_the_seed_and_the_epoch(self):
        def differ(some, others):
            return np.abs(some["l0.weight"] - others["l0.weight"]).max() > 1e-6

        self.prepare(deep("euclidean"), "f64", RAGGED)
        one, _ = self.train(rate=0.02)
        two, _ = self.train(rate=0.02, epochs=2)
        self.assertTrue(differ(one, self.train("--no-shuffle", rate=0.02)[0]))
        self.assertTrue(differ(one, self.train("--seed", 1, rate=0.02)[0]))
        self.weights = {name: one[name] for name in self.weights}
        self.assertTrue(differ(two, self.train(rate=0.02)[0]))
