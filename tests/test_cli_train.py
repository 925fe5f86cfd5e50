"""scree train: what it computes, how it reads data, and what it refuses."""

import gzip
import json
import os
import struct
import subprocess

import numpy as np
from numpy.testing import assert_allclose

from tests.support.models import (
    CLASSIFIER,
    CLASSIFY,
    LAYERS,
    SEQUENCES,
    SHAPES,
    VALIDATE,
    ModelTest,
    classifier_outputs,
    cross_entropies,
)
from tests.support.picture import Picture
from tests.support.program import EXAMPLES, parse_json

NETWORKS = EXAMPLES / "networks"


class Classifier(ModelTest):
    def test_it_learns_and_reports_what_its_saved_weights_score(self):
        answer = self.json(*CLASSIFY, *VALIDATE, "--lr", 0.02)
        weights, metadata = self.read_model()
        self.assertEqual({name: array.shape for name, array in weights.items()}, SHAPES)
        self.assertEqual((metadata["scree.source"], metadata["scree.version"]), (CLASSIFIER, "1"))
        self.assertEqual(self.files(), ["model", "model.state", "net.expr", "x.npy", "y.npy"])

        first, *_, last = answer["epochs"]
        logits = classifier_outputs(weights, self.x)
        assert_allclose(last["val_loss"], cross_entropies(logits, self.y).mean(), rtol=1e-5)
        self.assertEqual(last["val_accuracy"], np.mean(logits.argmax(1) == self.y))
        self.assertLess(last["loss"], first["loss"] / 2)
        self.assertGreater(last["seconds"], 0)
        counts = [answer[key] for key in ["status", "steps", "saved_steps", "weights", "math"]]
        self.assertEqual(counts, ["finished", 50, 50, 123, "f32"])

    def test_the_seed_alone_decides_the_bits(self):
        def model(*flags):
            self.scree(*CLASSIFY, *flags)
            return self.bytes_of("model")

        plain = model()
        self.assertEqual(model(*VALIDATE, "--seed=0", "--lr=1e-3", "--optimizer=adam"), plain)
        self.assertNotEqual(model("--seed=1"), plain)
        self.assertNotEqual(model("--no-shuffle"), plain)

    def test_first_weights_fill_pytorchs_range(self):
        self.assertEqual(self.json(*CLASSIFY, "--epochs", 0)["epochs"], [])
        weights, _ = self.read_model()
        scaled = np.concatenate(
            [array.ravel() * np.sqrt(6 if "fc1" in name else 12) for name, array in weights.items()]
        )
        self.assertEqual(len(set(scaled)), 123)
        assert_allclose(
            np.quantile(scaled, [0, 0.25, 0.5, 0.75, 1]), np.linspace(-1, 1, 5), atol=0.2
        )
        self.assertLessEqual(abs(scaled).max(), 1)

    def test_every_form_of_the_same_data_trains_alike(self):
        pixels = self.random.integers(256, size=(75, 2, 3), dtype=np.uint8)
        images = struct.pack(">4I", 0x803, 75, 2, 3) + pixels.tobytes()
        (self.folder / "images.gz").write_bytes(gzip.compress(images))
        np.savetxt(self.folder / "x.csv", pixels.reshape(75, 6) / 255, delimiter=",")
        np.savetxt(self.folder / "y.csv", self.y, header="label", comments="")
        self.save(bytes=np.uint8(self.y), hot=np.eye(3, dtype=np.uint8)[self.y])

        def scores(x, y):
            data = ["--x", x, "--y", y, "--val-x", x, "--val-y", y]
            last = self.json("train", "net.expr", *data, "--batch=16", "-o", "model")["epochs"][-1]
            return last["loss"], last["val_loss"], last["val_accuracy"]

        expected = scores("x.csv", "y.csv")
        for y in ["y.npy", "bytes.npy", "hot.npy"]:
            assert_allclose(scores("images.gz", y), expected, rtol=1e-5)

    def test_a_sequences_loss_is_summed_over_its_steps(self):
        x, y = self.x[:72].reshape(18, 4, 6), self.y[:72].reshape(18, 4)
        self.put("net.expr", SEQUENCES)
        for x_now, y_now, samples, steps in [(x, y, 18, 5), (self.x[:16], self.y[:16], 1, 1)]:
            self.save(x=x_now, y=y_now)
            answer = self.json(*CLASSIFY, *VALIDATE, "--batch", 4, "--epochs", 1)
            logits = classifier_outputs(self.read_model()[0], x_now)
            (epoch,) = answer["epochs"]
            total = cross_entropies(logits, y_now).sum()
            assert_allclose(epoch["val_loss"], total / samples, rtol=1e-5)
            self.assertEqual(epoch["val_accuracy"], np.mean(logits.argmax(-1) == y_now))
            self.assertEqual(answer["steps"], steps)

    def test_a_model_file_trains_on_as_its_source_does_with_init(self):
        self.put("net.expr", f"input 6{LAYERS}")
        choices = ["--loss", "cross_entropy", "--param", "slope=0.5", "-D", "hidden=3*4"]
        self.scree(*CLASSIFY, *choices)
        os.rename(self.folder / "model", self.folder / "first")
        _, metadata = self.read_model("first")
        self.assertEqual(metadata["scree.loss"], "loss = cross_entropy\n")
        self.assertEqual(json.loads(metadata["scree.params"]), {"slope": "0.5"})
        self.assertEqual(json.loads(metadata["scree.defines"]), {"hidden": "3*4"})
        self.scree(*CLASSIFY, *choices, "--init", "first")
        expected = self.bytes_of("model")
        self.scree("train", "first", *CLASSIFY[2:])
        self.assertEqual(self.bytes_of("model"), expected)
        self.assertNotEqual(expected, self.bytes_of("first"))

    def test_standard_output_can_take_the_model(self):
        self.scree(*CLASSIFY)
        with open(self.folder / "piped", "wb") as piped:
            self.scree(*CLASSIFY[:-1], "-", stdout=piped)
        self.assertEqual(self.bytes_of("piped"), self.bytes_of("model"))

    def test_a_device_without_tensor_cores_says_so(self):
        run = self.scree(*CLASSIFY, "--math", "bf16", "--json")
        result = parse_json(run.stdout)
        self.assertIn(result["math"], ["f32", "bf16"] if "NVIDIA" in result["device"] else ["f32"])
        self.assertEqual("no tensor cores for bf16" in run.stderr, result["math"] == "f32")

    def test_notes_come_before_the_first_epoch(self):
        self.save(x=np.uint8(self.x > 0))
        lines = self.scree(*CLASSIFY, stderr=subprocess.STDOUT).stdout.splitlines()
        self.assertEqual([n for n, line in enumerate(lines) if "note: x.npy is uint8" in line], [0])
        self.assertEqual(self.scree(*CLASSIFY, "--quiet").stderr, "")

    def test_the_table_and_the_plot_show_the_epochs(self):
        epochs = self.json(*CLASSIFY, *VALIDATE)["epochs"]
        expected = np.array([[e["loss"], e["val_loss"], 100 * e["val_accuracy"]] for e in epochs])
        lines = self.scree(*CLASSIFY, *VALIDATE, "--plot", "run.svg").stdout.splitlines()
        table = np.array([line.replace("%", "").split() for line in lines[1:11]], dtype=float)
        assert_allclose(table[:, :4], np.column_stack([np.arange(1, 11), expected]), rtol=1e-3)
        self.assertIn("finished: 123 weights, 50 steps", lines[11])

        picture = Picture(self.folder / "run.svg")
        self.assertEqual(
            picture.legend, ["training loss", "validation loss", "validation accuracy"]
        )
        for panel, columns in zip(picture.panels, [[0, 1], [2]], strict=True):
            points = [(n + 1, expected[n, column]) for column in columns for n in range(10)]
            assert_allclose((panel.marks("mark") - points) / panel.pixel, 0, atol=1)


class InputScales(ModelTest):
    BYTES = "uint8 inputs, which are divided by 255"
    LARGE = "inputs well above 1, which are not scaled"

    def setUp(self):
        super().setUp()
        pixels = self.random.integers(256, size=(75, 6), dtype=np.uint8)
        self.save(uint8=pixels, large=np.float32(pixels), unit=np.float32(pixels / 255))

    def train(self, operand, x, *flags, output="model"):
        """The warnings, and what the model records."""
        run = self.scree("train", operand, f"--x={x}.npy", *CLASSIFY[4:-1], output, *flags)
        return run.stderr, self.read_model(output)[1].get("scree.inputs")

    def test_a_model_warns_of_pixels_at_the_other_scale(self):
        for own, other, warning in [
            ("uint8", "large", f"has {self.LARGE}, but the model was trained on {self.BYTES}"),
            ("large", "uint8", f"has {self.BYTES}, but the model was trained on {self.LARGE}"),
        ]:
            warning = f"warning: {other}.npy {warning}"
            self.assertEqual(self.train("net.expr", own), ("", own))
            inputs = ["--x", f"{other}.npy", f"{own}.npy", "unit.npy", "-o", "out"]
            for model in [["model"], ["net.expr", "--weights=model"]]:
                said = self.scree("predict", *model, *inputs).stderr
                self.assertIn(warning, said)
                self.assertEqual(said.count("warning"), 1)
            for operand, flags, recorded in [
                ("model", [], other),
                ("net.expr", ["--init=model"], other),
                ("model", ["--epochs=0"], own),
            ]:
                said, found = self.train(operand, other, *flags, output="next")
                self.assertIn(warning, said)
                self.assertEqual(found, recorded)

    def test_validation_inputs_are_compared_with_the_training_inputs(self):
        for x, val_x, warning in [
            ("uint8", "large", f"large.npy has {self.LARGE}, but uint8.npy has {self.BYTES}"),
            ("large", "uint8", f"uint8.npy has {self.BYTES}, but large.npy has {self.LARGE}"),
        ]:
            self.assertIn(
                warning, self.train("net.expr", x, f"--val-x={val_x}.npy", "--val-y=y.npy")[0]
            )
        self.assertEqual(
            self.train("net.expr", "unit", "--val-x=uint8.npy", "--val-y=y.npy"), ("", None)
        )

    def test_pixels_that_are_divided_already_keep_the_record(self):
        self.train("net.expr", "uint8", output="first")
        self.assertEqual(self.train("first", "unit"), ("", "uint8"))
        flags = ["--resume", "--epochs=11", "--val-x=large.npy", "--val-y=y.npy"]
        said, recorded = self.train("net.expr", "unit", *flags)
        self.assertIn(f"large.npy has {self.LARGE}, but the model was trained on uint8", said)
        self.assertEqual(recorded, "uint8")


class Regression(ModelTest):
    """One linear layer, in f64, with a loss from a file."""

    def setUp(self):
        super().setUp()
        self.put("net.expr", "input 6; layer fc = dense(6); loss = mae")
        self.put("loss.expr", "const power = 4; param k = 1; loss(y, t) = k*(y - t)^power")
        self.start_at = {"fc.weight": self.random.normal(size=(6, 6)), "fc.bias": np.zeros(6)}
        self.write_model("start", self.start_at)
        self.train = [*CLASSIFY, *VALIDATE, "--loss=loss.expr", "-Dpower=2", "--param=k=0.5"]
        self.train += ["--optimizer=momentum", "--precision=f64", "--no-shuffle", "--init=start"]

    def assert_follows_numpy(self, x, t, *flags, rate=0.01, momentum=0.9):
        run = self.scree(*self.train, "--epochs=3", *flags, "--json")
        weights = np.column_stack(list(self.start_at.values()))
        x, velocity = np.column_stack([x, np.ones(75)]), 0
        for epoch in parse_json(run.stdout)["epochs"]:
            total = 0
            for first in range(0, 75, 16):
                miss = x[first : first + 16] @ weights.T - t[first : first + 16]
                total += (miss**2).sum() / 2
                velocity = momentum * velocity + miss.T @ x[first : first + 16] / len(miss)
                weights = weights - rate * velocity
            scored = ((x @ weights.T - t) ** 2).sum() / 2
            assert_allclose([epoch["loss"], epoch["val_loss"]], [total / 75, scored / 75], 1e-12)
            self.assertIsNone(epoch["val_accuracy"])
        assert_allclose(np.column_stack(list(self.read_model()[0].values())), weights, atol=1e-12)
        return run.stderr

    def test_the_steps_are_those_of_numpy(self):
        t = self.random.normal(size=(75, 6))
        self.save(y=t)
        self.assert_follows_numpy(self.x, t, "--lr=0.1", "--momentum=0.5", rate=0.1, momentum=0.5)

    def test_byte_targets_are_scaled_only_if_they_are_images(self):
        pixels = self.random.integers(256, size=(75, 6), dtype=np.uint8)
        self.save(x=pixels, y=pixels)
        self.assertIn("divided by 255", self.assert_follows_numpy(pixels / 255, pixels / 255))
        self.save(y=pixels % 2)
        self.assertEqual(self.assert_follows_numpy(pixels / 255, pixels % 2), "")

    def test_a_divergence_names_its_step_and_keeps_the_last_whole_epoch(self):
        self.save(y=self.x)
        run = self.scree(*self.train, "--lr=1e9", "--json", "--quiet", code=1)
        answer = parse_json(run.stdout)
        epochs = len(answer["epochs"])
        self.assertEqual((answer["status"], answer["saved_steps"]), ("diverged", 5 * epochs))
        self.assertGreater(epochs, 1)
        self.assertIn(f"infinite at step {answer['steps']}, in epoch {epochs + 1}", run.stderr)
        kept = self.bytes_of("model")
        self.scree(*self.train, "--lr=1e9", "--epochs", epochs)
        self.assertEqual(self.bytes_of("model"), kept)

    def test_weights_that_overflow_under_a_finite_loss_are_not_saved(self):
        self.save(x=1e3 * self.x[:16], y=self.x[:16])
        self.put("model", "older")
        run = self.scree(*self.train, "--lr=1e308", code=1)
        self.assertIn("a weight is NaN or infinite after step 1", run.stderr)
        self.assertEqual(self.bytes_of("model"), b"older")


class Refusals(ModelTest):
    def test_data_that_does_not_fit_is_named_with_its_shape_or_its_row(self):
        def with_element(array, index, value):
            changed = np.float64(array)
            changed[index] = value
            return changed

        for data, *fragments in [
            ({"x": self.x[:, :5]}, "x.npy has the shape [75, 5]", "[samples, 6]"),
            ({"x": self.x.T}, "[6, 75]", "transpose"),
            ({"x": self.x[:0]}, "no samples"),
            ({"x": np.float32(1)}, "x.npy has the shape []"),
            ({"y": self.y[:74]}, "y.npy has the shape [74]", "[75, 3]", "[75, 6]"),
            ({"y": self.x[:, :2]}, "y.npy has the shape [75, 2]", "[75, 3]"),
            ({"x": with_element(self.x, (40, 2), np.nan)}, "x.npy has NaN in row 41, column 3"),
            ({"x": with_element(self.x, (74, 5), 1e39)}, "row 75, column 6", "range of f32"),
            ({"y": with_element(self.x[:, :3], (0, 1), -np.inf)}, "y.npy has -inf in row 1,"),
            ({"y": with_element(self.y, 9, 3)}, "label 3 in row 10", "from 0 to 2"),
            ({"y": with_element(self.y, 9, -1)}, "label -1 in row 10"),
            ({"y": with_element(self.y, 9, 0.5)}, "label 0.5 in row 10"),
        ]:
            with self.subTest(fragments[0]):
                self.save(**{"x": self.x, "y": self.y, **data})
                self.assert_fails(CLASSIFY, *fragments)
        self.save(y=self.y, other=self.y + 1)
        self.assert_fails([*CLASSIFY, "--val-x=x.npy", "--val-y=other.npy"], "other.npy", "label 3")
        self.put("net.expr", SEQUENCES)
        self.save(x=self.x.reshape(15, 5, 6), y=self.y.reshape(5, 15))
        self.assert_fails(CLASSIFY, "[5, 15]", "[15, 5, 3]")
        self.assertNotIn("model", self.files())

    def test_targets_must_suit_a_loss_of_logits(self):
        hot = np.eye(3)[self.y]
        self.save(y=hot, signs=2 * hot - 1, counts=np.uint8(255 * hot))
        for loss, y, fragments in [
            ("cross_entropy", "signs.npy", ["has -1 in row 1,", "targets of at least 0"]),
            ("binary_cross_entropy", "counts.npy", ["has 255 in row 1,", "from 0 to 1"]),
        ]:
            start = ["train", "net.expr", "--x=x.npy", "-o", "model", "--loss", loss]
            self.assert_fails([*start, "--y", y], y, *fragments)
            self.assert_fails([*start, "--y=y.npy", "--val-x=x.npy", "--val-y", y], y, *fragments)

    def test_bad_flags_are_named(self):
        self.put("broken.expr", "loss(y, t) = y +* t")
        for flags, fragment in [
            (["--optimizer", "newton"], "not 'newton'"),
            (["--pretrain", "rbm"], "--pretrain"),
            (["--batch", 0], "--batch must be"),
            (["--epochs", 1.5], "--epochs must be"),
            (["--math", "f16"], "--math must be"),
            (["--math", "tf32", "--precision", "f64"], "cannot go with f64"),
            (["--optimizer", "sgd", "--momentum", 0.5], "sgd has no momentum"),
            (["--lr", 1e-60], "range of f32"),
            (["--param", "slope=1e60"], "range of f32"),
            (["--val-x", "x.npy"], "--val-y"),
            (["--x", "x.npy"], "--x is given twice"),
            (["--loss", "cross_entropi"], "did you mean 'cross_entropy'"),
            (["--loss", "missing.expr"], "cannot read missing.expr"),
            (["--loss", "broken.expr"], "broken.expr:1:17"),
            (["--loss", "net.expr"], "a loss alone"),
            (["--loss", EXAMPLES / "himmelblau.expr"], "not a loss"),
            (["--loss", NETWORKS / "label_smoothing.expr", "--param", "k=1"], "param named 'k'"),
            (["--init", "x.npy"], "not a safetensors file"),
        ]:
            with self.subTest(fragment):
                self.assert_fails([*CLASSIFY, *flags], fragment)
        self.assert_fails(CLASSIFY[:-2], "-o MODEL")
        self.assert_fails([*CLASSIFY[:-1], "missing/model"], "cannot write missing/model")

    def test_a_source_that_cannot_be_trained_is_refused(self):
        for source, fragment in [
            (f"input 6{LAYERS}", "no loss"),
            ("x^2", "not a network"),
            ("input 6; layer p = softmax(); loss = mse", "no weights"),
            ((NETWORKS / "fashion_mnist.expr").read_text(), "[samples, 784]"),
        ]:
            self.put("net.expr", source)
            self.assert_fails(CLASSIFY, fragment)

    def test_the_plot_cannot_take_the_place_of_the_model(self):
        (self.folder / "sub").mkdir()
        os.symlink("../z.svg", self.folder / "sub/link.svg")
        os.symlink("z.svg.state", self.folder / "state.svg")
        train = [*CLASSIFY[:-1], "z.svg", "--plot"]
        for _ in ["before the model exists", "and after"]:
            for plot in ["z.svg", "./z.svg", "sub/../z.svg", self.folder / "z.svg", "sub/link.svg"]:
                self.assert_fails([*train, plot], "cannot both be z.svg")
            self.assert_fails([*train, "state.svg"], "the run's state")
            self.scree(*train, "sub/z.svg")

    def test_a_state_file_is_no_model(self):
        self.scree(*CLASSIFY)
        for arguments in [
            ["train", "model.state", *CLASSIFY[2:-1], "next"],
            [*CLASSIFY[:-1], "next", "--init=model.state"],
            ["predict", "model.state", "--x=x.npy", "-o", "out.npy"],
        ]:
            self.assert_fails(arguments, "model.state is the state of a training run", "--resume")

    def test_no_input_is_overwritten(self):
        self.write_model("start.state", self.random_weights())
        os.symlink("y.npy", self.folder / "link")
        for output in ["net.expr", "./x.npy", "link", "start.state", "start"]:
            arguments = [*CLASSIFY[:-1], output, "--init", "start.state"]
            self.assert_fails(arguments, "would destroy the input")
