"""Tensors, models and decoding from Python, against NumPy and the command."""

import gc

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tests.support.models import (
    CLASSIFIER,
    CLASSIFY,
    SHAPES,
    VALIDATE,
    classifier_outputs,
    read_safetensors,
    write_safetensors,
)
from tests.support.package import PackageTest, scree


class Tensors(PackageTest):
    def test_every_type_and_layout_there_and_back(self):
        path = self.folder / "a.npy"
        numbers = np.arange(24).reshape(2, 3, 4)
        for code in ["?", "u1", "i1", ">u2", "i2", "u4", ">i4", "u8", "q", "f2", ">f4", "f8"]:
            for array in (
                numbers.astype(code).T,
                numbers.astype(code)[0, 0, 1],
                np.ones((0, 2), code),
            ):
                native = array.astype(array.dtype.newbyteorder("="))
                scree.write_tensor(path, array)
                assert_array_equal(np.load(path), native, strict=True)
                np.save(path, array)
                found = scree.read_tensor(path)
                path.write_bytes(b"")  # which a mapping would not survive
                assert_array_equal(found, native, strict=True)
        long = np.arange(300_000).reshape(-1, 3)  # which is written in pieces
        scree.write_tensor(self.folder / "a.csv", long)
        assert_array_equal(np.loadtxt(self.folder / "a.csv", delimiter=","), long)
        self.refuses("complex", scree.write_tensor, path, [1j])
        self.refuses("real numbers", scree.write_tensor, path, "b.npy")
        self.refuses("absent", scree.read_tensor, self.folder / "absent")

    def test_safetensors(self):
        path = self.folder / "w.safetensors"
        write_safetensors(path, {"a": np.uint16([[0x3FC0]]), "b": np.int32([7, 8])}, {"k": ""})
        tensors = [scree.TensorInfo("a", "bf16", (1, 1)), scree.TensorInfo("b", "i32", (2,))]
        self.assertEqual(scree.inspect(path), scree.Listing("safetensors", tensors, {"k": ""}))
        assert_array_equal(scree.read_tensor(path, "a"), np.float32([[1.5]]), strict=True)


class Models(PackageTest):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(2)
        self.x = self.random.normal(size=(40, 6)).astype(np.float32)
        self.y = self.random.integers(3, size=40)
        self.model = scree.Model(CLASSIFIER, seed=4)

    def assert_weights(self, model, wanted):
        self.assertEqual(list(model.weights), list(SHAPES))
        for name, array in model.weights.items():
            assert_array_equal(array, wanted[name], strict=True)

    def test_training_agrees_with_the_command(self):
        (self.folder / "net.expr").write_text(CLASSIFIER)
        np.save(self.folder / "x.npy", self.x)
        np.save(self.folder / "y.npy", self.y)
        told = self.json(*CLASSIFY, *VALIDATE, "--epochs=3", "--seed=4", "--lr=0.01")
        seen = []
        data = {"val_x": self.folder / "x.npy", "val_y": list(self.y), "callback": seen.append}
        run = self.model.train(
            np.asfortranarray(self.x), self.y, batch=16, epochs=3, lr=0.01, **data
        )
        self.assertEqual((run.success, run.steps, run.loss), (True, 9, told["epochs"][-1]["loss"]))
        for key in ("loss", "val_loss", "val_accuracy"):
            self.assertEqual(
                [getattr(e, key) for e in run.epochs], [e[key] for e in told["epochs"]]
            )
        self.assertEqual([progress.epoch for progress in seen if progress.epoch], run.epochs)
        weights, _ = read_safetensors(self.folder / "model")
        self.assert_weights(self.model, weights)
        self.assert_weights(scree.Model(self.folder / "model"), weights)
        self.assert_weights(scree.Model(CLASSIFIER, weights=self.folder / "model"), weights)

    def test_predictions_follow_the_weights(self):
        def check():
            wanted = classifier_outputs(self.model.weights, self.x)
            assert_allclose(self.model.predict(self.x), wanted, atol=1e-5)

        with self.assertWarnsRegex(scree.ScreeWarning, "untrained"):
            check()
        before = dict(self.model.weights)
        self.model.weights["fc1.bias"] = self.x[:2].ravel()
        self.assert_weights(self.model, before | {"fc1.bias": self.x[:2].ravel()})
        check()
        self.model.weights["fc2.bias"] = [1, 2, 2**30 + 1]
        self.model.save(self.folder / "wide.safetensors")
        saved, _ = read_safetensors(self.folder / "wide.safetensors")
        self.assertEqual(saved["fc2.bias"].tolist(), [1, 2, 2**30 + 1])
        assert_array_equal(saved["fc2.weight"], before["fc2.weight"])
        self.model.weights.update(before)
        check()
        self.model.train(self.x, self.y, batch=16, lr=0.1)
        check()

        wanted = classifier_outputs(self.model.weights, self.x)
        first, second = self.model.predict([self.x[:3], self.x[3:]])
        del self.model
        gc.collect()
        assert_allclose(np.vstack([first, second]), wanted, atol=1e-5)

    def test_bad_weights_change_nothing(self):
        before = dict(self.model.weights)
        for pattern, name, value in [
            ("did you mean 'fc1.bias'", "fc1.bais", np.ones(12)),
            (r"\[6, 12\], but .* \[12, 6\]", "fc1.weight", np.ones((6, 12))),
            ("NaN", "fc2.bias", [0, np.nan, 0]),
        ]:
            self.refuses(pattern, self.model.weights.__setitem__, name, value)
        self.assertRaisesRegex(ValueError, "read-only", self.model.weights["fc1.bias"].fill, 0)
        self.assert_weights(self.model, before)
        self.refuses("lacks 'fc1.weight'", scree.Model, CLASSIFIER, weights={"fc2.bias": [1, 2, 3]})

    def test_a_stopped_run_keeps_its_weights(self):
        def train(model, callback, epochs=10**9):
            return model.train(self.x, self.y, batch=16, epochs=epochs, callback=callback)

        def interrupt(progress):
            if progress.epoch:
                raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, train, self.model, interrupt)
        stopped, whole = (scree.Model(CLASSIFIER, seed=4) for _ in range(2))
        self.assertEqual(train(stopped, lambda now: bool(now.epoch)).status, "interrupted")
        train(whole, None, epochs=1)
        self.assert_weights(self.model, whole.weights)
        self.assert_weights(stopped, whole.weights)
        self.refuses("cannot use the model", train, whole, lambda _: whole.predict(self.x))
        self.assertRaises(scree.Stopped, whole.predict, self.x, callback=lambda _: True)

    def test_divergence_is_an_outcome(self):
        run = self.model.train(self.x, self.y, batch=16, lr=1e30)
        self.assertEqual((run.success, run.status), (False, "diverged"))
        self.assertIn("diverged: ", repr(run))

    def test_warnings_come_once(self):
        self.model.train(np.uint8(np.abs(self.x) * 50), self.y, batch=16, epochs=1)
        with self.assertWarnsRegex(scree.ScreeWarning, "uint8") as caught:
            self.model.train(np.abs(self.x) * 50, self.y, batch=16, epochs=1)
        self.assertEqual([each.filename for each in caught.warnings], [__file__])


class Decoding(PackageTest):
    def test_it_agrees_with_the_command(self):
        random = np.random.default_rng(3)
        reads = [random.dirichlet(np.full(17, 0.1), size) for size in (30, (2, 9))]
        np.save(self.folder / "a.npy", reads[0])
        np.save(self.folder / "b.npy", reads[1])
        told = self.json("decode", "a.npy", "b.npy", "--drop-junk", "--transitions=auto")
        found = scree.decode(reads, drop_junk=True, transitions="auto")
        self.assertEqual([each.input for each in found], [0, 1, 1])
        self.assertEqual(
            [(each.score, each.bases, each.path.tolist(), each.kept.tolist()) for each in found],
            [
                (each["score"], each["bases"], each["path"], each["kept"])
                for each in told["sequences"]
            ],
        )
        self.assertRaises(
            scree.Stopped, scree.decode, reads, drop_junk=True, callback=lambda _: True
        )

    def test_transitions_and_a_network(self):
        events = np.eye(16)[[1, 6, 6]]
        weights = np.log([[0.5, 0.25, 0.25]] * 2)
        (found,) = scree.decode(events, transitions=weights)
        self.assertEqual(found.bases, "ACG")
        assert_allclose(found.score, np.log(0.25 / 4 * 0.5), rtol=1e-6)
        self.refuses("2 inputs", scree.decode, [events, events], transitions=weights)
        same = {"fc.weight": np.eye(16), "fc.bias": np.zeros(16)}
        model = scree.Model("input steps, 16\nlayer fc = dense(16)", weights=same)
        self.assertEqual(model.decode(events, transitions=weights)[0].score, found.score)
