"""LSTMs' outputs and gradients, against NumPy in f64."""

import numpy as np

from tests.support.lstm_reference import Lstm, Recurrent, Tanh
from tests.support.models import ModelTest

# A GPU holds all the recurrent weights of 13 and 37 units, some of 101, and none of 139.
NARROW = Recurrent(5, Lstm(13, "both", True), Tanh(9), Lstm(37, "reverse"))
WIDE = Recurrent(3, Lstm(101, peephole=True), Lstm(139, "both"), Tanh(2))
TYPES = {"f32": np.float32, "f64": np.float64}
TOLERANCES = {"f32": 3e-5, "f64": 1e-11}


class LstmTest(ModelTest):
    def prepare(self, network, precision):
        self.network, self.precision = network, precision
        drawn = network.draw_weights(self.random)
        self.weights = {name: w.astype(TYPES[precision]) for name, w in drawn.items()}
        self.put("net.expr", network.source)
        self.write_model("weights", self.weights)

    def draw(self, *shape):
        return self.random.normal(size=shape).astype(TYPES[self.precision])


class Outputs(LstmTest):
    def predict(self, inputs, **how):
        self.save(**inputs)
        self.scree(
            *("predict", "net.expr", "--weights", "weights", "--precision", self.precision),
            *("--x", *(f"{name}.npy" for name in inputs), "-o", "out/"),
            **how,
        )

    def outputs(self, name):
        return np.load(self.folder / "out" / f"{name}.npy")

    def check(self, lengths):
        size = self.network.inputs
        inputs = {f"x{number}": self.draw(steps, size) for number, steps in enumerate(lengths)}
        inputs["batch"] = self.draw(3, 11, size)
        self.predict(inputs)
        for name, x in inputs.items():
            wanted = self.network.predict(self.weights, x.reshape(-1, *x.shape[-2:]))
            self.assertEqual(self.outputs(name).shape, (*x.shape[:-1], self.network.outputs))
            np.testing.assert_allclose(
                self.outputs(name).ravel(), wanted.ravel(), 0, TOLERANCES[self.precision]
            )

    def test_many_sequences_of_different_lengths(self):
        self.prepare(NARROW, "f32")
        self.check([1, 2, 300, 7, 64, *self.random.integers(1, 40, 290)])

    def test_wide_layers(self):
        self.prepare(WIDE, "f64")
        self.check([17, 1, 33, 2])

    def test_a_sequence_does_not_depend_on_its_company(self):
        self.prepare(NARROW, "f32")
        x = self.draw(50, 5)
        self.predict({"alone": x})
        self.predict({"before": self.draw(9, 61, 5), "among": x, "after": self.draw(3, 5)})
        np.testing.assert_array_equal(self.outputs("among"), self.outputs("alone"))

    def test_bytes_are_scaled_and_an_empty_sequence_has_no_outputs(self):
        self.prepare(NARROW, "f32")
        x = self.random.integers(256, size=(1, 20, 5), dtype=np.uint8)
        self.predict({"first": self.draw(0, 5), "bytes": x, "last": self.draw(2, 0, 5)})
        wanted = self.network.predict(self.weights, x / 255)
        np.testing.assert_allclose(self.outputs("bytes"), wanted, 0, TOLERANCES["f32"])
        self.assertEqual(self.outputs("first").shape, (0, 37))
        self.assertEqual(self.outputs("last").shape, (2, 0, 37))

    def test_a_bad_input_is_named_with_its_place(self):
        self.prepare(NARROW, "f32")
        bad = self.draw(2, 6, 5)
        bad[1, 3, 2] = np.nan
        self.save(good=self.draw(4, 5), bad=bad)
        command = ["predict", "net.expr", "--weights", "weights", "--x", "good.npy", "bad.npy"]
        self.assert_fails([*command, "-o", "out/"], "bad.npy has NaN in row 4 of sequence 2")
        self.assertEqual(list((self.folder / "out").iterdir()), [])


class Gradients(LstmTest):
    def train(self, x, t, *flags, batch):
        self.save(x=x, t=t)
        return self.json(
            *("train", "net.expr", "--x", "x.npy", "--y", "t.npy", "--init", "weights"),
            *("--optimizer", "sgd", "--epochs", 1, "--batch", batch, "-o", "model"),
            *("--precision", self.precision, *flags),
        )["epochs"][0]

    def check(self, samples, steps):
        """One step of SGD is the gradient, whose every element counts in a random direction."""
        x, t = (self.draw(samples, steps, n) for n in (self.network.inputs, self.network.outputs))
        epoch = self.train(x, t, "--lr", 1, batch=samples)
        tolerance = TOLERANCES[self.precision]
        np.testing.assert_allclose(epoch["loss"], self.network.loss(self.weights, x, t), tolerance)
        for name, new in self.read_model()[0].items():
            gradient = np.float64(self.weights[name]) - new
            direction = self.random.normal(size=gradient.shape)
            wanted = self.network.slope(self.weights, x, t, name, direction)
            error = abs((gradient * direction).sum() - wanted)
            self.assertLess(error, tolerance * np.linalg.norm(gradient), name)

    def test_narrow_layers(self):
        self.prepare(NARROW, "f64")
        self.check(samples=29, steps=7)

    def test_sequences_of_one_step_have_no_recurrent_gradient(self):
        self.prepare(NARROW, "f64")
        x, t = self.draw(203, 1, 5), self.draw(203, 1, 37)
        self.train(x, t, "--lr", 1, batch=203)
        for name, new in self.read_model()[0].items():
            self.assertEqual((new == self.weights[name]).all(), "weight_hh" in name, name)

    def test_wide_layers(self):
        self.prepare(WIDE, "f32")
        self.check(samples=3, steps=19)

    def test_validation_takes_whole_sequences_of_another_length(self):
        self.prepare(NARROW, "f64")
        x, t = self.draw(40, 7, 5), self.draw(40, 7, 37)
        for samples, steps in ((23, 31), (2, 250)):
            val_x, val_t = self.draw(samples, steps, 5), self.draw(samples, steps, 37)
            self.save(val_x=val_x, val_t=val_t)
            flags = ("--lr", 0.01, "--val-x", "val_x.npy", "--val-y", "val_t.npy")
            epoch = self.train(x, t, *flags, batch=29)
            wanted = self.network.loss(self.read_model()[0], val_x, val_t)
            np.testing.assert_allclose(epoch["val_loss"], wanted, TOLERANCES["f64"])
