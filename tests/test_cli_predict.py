"""scree predict, and the files of weights that it reads."""

import gzip
import io

import numpy as np
from numpy.testing import assert_allclose

from tests.support.models import CLASSIFIER, CLASSIFY, SEQUENCES, ModelTest, classifier_outputs

PREDICT = ["predict", "net.expr", "--weights", "weights", "--x", "x.npy", "-o", "out.npy"]
FROM_MODEL = ["predict", "model", *PREDICT[4:]]


class Predict(ModelTest):
    def setUp(self):
        super().setUp()
        self.weights = self.random_weights()
        self.write_model("weights", self.weights)

    def assert_outputs(self, x, name="out.npy", atol=2e-5, **how):
        found, expected = np.load(self.folder / name), classifier_outputs(self.weights, x, **how)
        self.assertEqual((found.dtype, found.shape), (np.float32, expected.shape))
        assert_allclose(found, expected, atol=atol)

    def test_a_model_brings_its_source_and_values(self):
        self.put("net.expr", CLASSIFIER.replace("hidden = 12", "hidden = 5"))
        self.scree(*CLASSIFY, "-D", "hidden=12", "--param", "slope=0.5")
        (self.folder / "net.expr").unlink()
        self.weights, _ = self.read_model()
        self.assertEqual(self.scree(*FROM_MODEL).stdout, "")
        self.assert_outputs(self.x, slope=0.5)
        self.scree(*FROM_MODEL, "--param", "slope=-1")
        self.assert_outputs(self.x, slope=-1)

    def test_weights_may_be_of_any_float_type(self):
        weights = self.weights
        bf16 = np.uint16(weights["fc2.weight"].view(np.uint32) >> 16)
        weights["fc2.weight"] = (np.uint32(bf16) << 16).view(np.float32)
        weights["fc1.weight"] = np.float16(weights["fc1.weight"])
        weights["fc1.bias"] = np.float64(weights["fc1.bias"])
        self.write_model("weights", weights | {"fc2.weight": bf16})
        self.scree(*PREDICT)
        self.assert_outputs(self.x)

    def test_inputs_of_any_length_and_fitting_shape(self):
        many = self.random.normal(size=(70001, 6))
        pixels = self.random.integers(256, size=(9, 3, 2), dtype=np.uint8)
        for given, rows in [
            (many, many),
            (many[:0], many[:0]),
            (many[0], many[:1]),
            (pixels, pixels.reshape(9, 6) / 255),
        ]:
            self.save(x=given)
            self.scree(*PREDICT)
            self.assert_outputs(rows)
        self.put("net.expr", SEQUENCES)
        for sequences in [self.x, self.x.reshape(5, 15, 6)]:
            self.save(x=sequences)
            self.scree(*PREDICT)
            self.assert_outputs(sequences)

    def test_inputs_of_every_type_predict_as_f32_does(self):
        def predict(x):
            self.save(x=x)
            self.scree(*PREDICT)
            return self.bytes_of("out.npy")

        signed = ["f2", ">f2", ">f4", "f8", ">f8", "i1", "i2", ">i4", "i8"]
        whole = np.round(20 * self.x).clip(-128, 127)
        for x, kinds in [
            (whole, signed),
            (whole / 64, signed[:5]),
            (whole + 128, ["u2", ">u4", "u8"]),
            (whole > 0, ["bool"]),
        ]:
            expected = predict(np.float32(x))
            self.assert_outputs(x, atol=1e-3)
            for kind in kinds:
                with self.subTest(kind):
                    self.assertEqual(predict(x.astype(kind)), expected)
            self.assertEqual(predict(np.asfortranarray(x, kinds[0])), expected)

    def test_images_must_have_the_axes_of_the_input(self):
        for shape, fitting, refused in [
            ("3, 2, 1", [(3, 2, 1), (1, 3, 2), (3, 2), (6,)], [(2, 1, 3), (1, 1, 6)]),
            ("1, 2, 3", [(2, 3, 1), (2, 3)], [(1, 3, 2)]),
        ]:
            self.put("net.expr", CLASSIFIER.replace("input 6", f"input {shape}"))
            for axes in fitting:
                self.save(x=self.x.reshape(75, *axes))
                self.scree(*PREDICT)
                self.assert_outputs(self.x)
            for axes in refused:
                self.save(x=self.x.reshape(75, *axes))
                self.assert_fails(PREDICT, f"{[75, *axes]}", f"[samples, {shape}]", "channels")

    def test_text_goes_through_pipes(self):
        run = self.scree(*PREDICT[:4], "--x", "-", "-o", "-", stdin="1,2,3,4,5,6\n0,0,0,0,0,1\n")
        expected = classifier_outputs(self.weights, [[1, 2, 3, 4, 5, 6], [0, 0, 0, 0, 0, 1]])
        assert_allclose(np.loadtxt(io.StringIO(run.stdout), delimiter=","), expected, atol=2e-5)

    def test_several_inputs_fill_a_folder(self):
        (self.folder / "read.1.csv.gz").write_bytes(gzip.compress(b"1,2,3,4,5,6\n"))
        answer = self.json(*PREDICT[:6], "read.1.csv.gz", "-o", "new")
        self.assertEqual(answer["outputs"], ["new/x.npy", "new/read.1.npy"])
        self.assert_outputs(self.x, "new/x.npy")
        self.assert_outputs([[1, 2, 3, 4, 5, 6]], "new/read.1.npy")
        self.assertEqual(self.json(*PREDICT[:6], "-o", "new/")["outputs"], ["new/x.npy"])

    def test_outputs_that_would_lose_something_are_refused(self):
        for rest, fragment in [
            (["-o", "x.npy"], "would destroy the input x.npy"),
            (["-o", "."], "would destroy the input x.npy"),
            (["-o", "weights"], "would destroy the input weights"),
            (["other/x.csv", "-o", "new"], "would both be new/x.npy"),
            (["y.npy", "-o", "out.npy"], "must name a folder"),
            (["-o", "out.txt"], "cannot tell the format"),
            ([], "needs -o"),
        ]:
            self.assert_fails([*PREDICT[:6], *rest], fragment)
        self.assertEqual(self.files(), ["net.expr", "weights", "x.npy", "y.npy"])

    def test_a_late_bad_row_leaves_the_old_output(self):
        self.put("out.npy", "older")
        x = np.zeros((5000, 6))
        x[4321, 0] = np.inf
        self.save(x=x)
        self.assert_fails(PREDICT, "x.npy has inf in row 4322, column 1")
        self.save(x=x[:, :4])
        self.assert_fails(PREDICT, "[5000, 4]", "[samples, 6]")
        self.assertEqual(self.bytes_of("out.npy"), b"older")

    def test_the_first_output_that_is_not_finite_is_named(self):
        self.write_model("weights", {name: abs(array) + 1 for name, array in self.weights.items()})
        x = np.zeros((5000, 6), np.float32)
        x[[300, 4999]] = 3e38
        self.save(x=x, good=self.x)
        said = self.scree(*PREDICT[:6], "good.npy", "-o", "new").stderr
        self.assertRegex(said, r"^.*warning: .* x.npy .* the first is infinite, in row 301,.*\n$")
        self.assertTrue(np.isinf(np.load(self.folder / "new/x.npy")[300]).all())
        self.assertEqual(self.scree(*PREDICT, "--quiet").stderr, "")

    def test_weights_that_do_not_fit_are_named(self):
        weights = self.weights
        renamed = {name.replace("fc2.b", "out.b"): array for name, array in weights.items()}
        for tensors, *fragments in [
            (renamed, "lacks 'fc2.bias'", "extra 'out.bias'"),
            (weights | {"fc1.weight": weights["fc1.weight"].T}, "[6, 12]", "needs [12, 6]"),
            (weights | {"fc2.bias": np.zeros(3, np.int32)}, "'fc2.bias' in weights is i32"),
            (weights | {"fc2.bias": np.array([0, np.nan, 0])}, "'fc2.bias'", "NaN"),
        ]:
            self.write_model("weights", tensors)
            self.assert_fails(PREDICT, *fragments)
        self.assert_fails(["predict", "net.expr", *PREDICT[4:]], "no weights", "--weights")

    def test_a_file_that_is_no_model_of_this_version_is_refused(self):
        good = {"scree.version": "1", "scree.source": CLASSIFIER}
        for metadata, fragment in [
            ({}, "not the source of a network"),
            ({"scree.version": "2"}, "format version 2, but this scree reads only up to version 1"),
            (good | {"scree.version": "one"}, "'one'"),
            (good | {"scree.source": "input 6\nlayer fc1 = dens(12)"}, "model:2:13"),
            (good | {"scree.params": '{"slope": "steep"}'}, "damaged --param values"),
            (good | {"scree.defines": "["}, "damaged -D values"),
        ]:
            self.write_model("model", self.weights, metadata)
            self.assert_fails(FROM_MODEL, fragment)
