"""conv, maxpool and avgpool, against NumPy in f64. Each network is a program to build."""

import numpy as np

from tests.support.image_reference import Conv, ImageNetwork, Pool
from tests.support.models import write_safetensors
from tests.support.network_reference import Dense, Dropout
from tests.test_cli_gradients import RAGGED, TrainingTest


def classifier():
    """Every size leaves something over. The images are 19 by 15, 9 by 7, 6 by 5 and 2 by 1."""
    layers = [
        Conv(7, 2, padding=1),
        Pool("max", 2),
        Conv(13, 3, "tanh", stride=2, padding=2),
        Pool("avg", 3),
        Dense(5),
    ]
    return ImageNetwork((3, 18, 14), layers, "cross_entropy")


def dropping():
    """Begins with a pool, and ends with a conv whose stride passes over some of its input."""
    layers = [
        Pool("avg", 2),
        Conv(3, 3),
        Dropout(0.3),
        Pool("max", 2),
        Dropout(0.2),
        Conv(2, 2, stride=3, padding=1),
    ]
    return ImageNetwork((2, 21, 33), layers, "euclidean")


class Images(TrainingTest):
    def test_gradients_of_whole_and_short_batches(self):
        self.prepare(classifier(), "f64", RAGGED)
        self.check(rate=0.1, epochs=2)

    def test_targets_whose_channels_come_last_are_refused(self):
        np.save(self.folder / "x.npy", np.zeros((8, 3, 4, 6)))
        np.save(self.folder / "t.npy", np.zeros((8, 4, 6, 3)))
        source = "input 3, 4, 6; layer a = conv(3, 1); loss = mse"
        command = ["train", "-e", source, "--x", "x.npy", "--y", "t.npy", "-o", "model"]
        self.assert_fails(command, "the network gives [8, 3, 4, 6]", "channels come last")

    def test_the_first_of_equals_takes_the_gradient(self):
        self.prepare(classifier(), "f64")
        self.x = self.x.round()
        self.weights["l0.weight"] = np.sign(self.weights["l0.weight"]) / 4
        self.weights["l0.bias"] = self.weights["l0.bias"].round()
        self.check()

    def test_first_weights_are_within_the_root_of_the_window(self):
        self.prepare(classifier(), "f64")
        first, _ = self.train(rate=1e-30, init=False)
        for name, terms in (("l0", 3 * 2 * 2), ("l2", 7 * 3 * 3)):
            self.assertEqual(first[f"{name}.weight"].shape, self.weights[f"{name}.weight"].shape)
            self.assertAlmostEqual(np.abs(first[f"{name}.weight"]).max() * terms**0.5, 0.95, 1)
            self.assertLessEqual(np.abs(first[f"{name}.bias"]).max(), terms**-0.5)

    def test_dropout_has_one_mask_forward_and_back(self):
        """The seed fixes the masks, so the gradient is the slope of the loss that is reported."""
        self.prepare(dropping(), "f64")
        old = self.weights
        new, (report,) = self.train("--val-x", "x.npy", "--val-y", "t.npy")
        plain = [self.network.differentiate(each, self.x, self.t)[0] for each in (old, new)]
        self.assertGreater(abs(report["loss"] / plain[0] - 1), 0.05)
        np.testing.assert_allclose(report["val_loss"], plain[1], rtol=1e-11)
        for name in old:
            step, losses = 1e-7 * self.random.normal(size=old[name].shape), []
            for sign in (1, -1):
                self.weights = {**old, name: old[name] + sign * step}
                losses.append(self.train()[1][0]["loss"])
            slope = np.sum((old[name] - new[name]) * step)
            np.testing.assert_allclose((losses[0] - losses[1]) / 2, slope, rtol=1e-5, err_msg=name)

    def test_predictions_are_images_and_a_nan_beats_any_number(self):
        source = "input 1, 5, 7; layer a = conv(1, 1, log); layer b = maxpool(2)"
        (self.folder / "net.expr").write_text(source)
        weights = {"a.weight": np.ones((1, 1, 1, 1), "f4"), "a.bias": np.zeros(1, "f4")}
        write_safetensors(self.folder / "weights", weights)
        x = self.random.choice(np.float32([-1, 0, 0, 0, 0, 1, 2, 3]), (41, 1, 5, 7))
        np.save(self.folder / "x.npy", x)
        self.scree("predict", "net.expr", "--weights", "weights", "--x", "x.npy", "-o", "y.npy")
        with np.errstate(all="ignore"):
            wanted = np.log(x)[..., :4, :6].reshape(41, 1, 2, 2, 3, 2).max(axis=(3, 5))
        self.assertTrue(np.isnan(wanted).any() and np.isinf(wanted).any())
        np.testing.assert_allclose(np.load(self.folder / "y.npy"), wanted, atol=1e-6, strict=True)
