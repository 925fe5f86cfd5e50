"""A network and the decoder together."""

import json

import numpy as np

from tests.support.models import ModelTest
from tests.support.program import SHARED, needs_shared

NANONET = SHARED / "nanonet"
CLEAN = ["--drop-junk", "--transitions", "auto"]


@needs_shared
class RealReads(ModelTest):
    def setUp(self):
        super().setUp()
        self.expected = json.loads((NANONET / "expected.json").read_text())
        self.inputs = [NANONET / f"{read}.features.npy" for read in self.expected]
        self.network = [NANONET / "network.expr", "--weights", NANONET / "network.safetensors"]

    def test_posteriors_scores_and_paths(self):
        self.scree("predict", *self.network, "--x", *self.inputs, "-o", "out")
        outputs = [self.folder / "out" / path.name for path in self.inputs]
        apart = self.json("decode", *outputs, *CLEAN)["sequences"]
        joined = self.json("decode", *self.inputs, "--model", *self.network, *CLEAN)["sequences"]
        for read, output, found, twin in zip(self.expected, outputs, apart, joined, strict=True):
            posteriors, kept, path = (
                np.load(NANONET / f"{read}.{part}.npy") for part in ("posterior50", "kept", "path")
            )
            np.testing.assert_allclose(np.load(output)[:50], posteriors, 0, 1e-5)
            np.testing.assert_allclose(found["score"], self.expected[read]["score"], 1e-5)
            np.testing.assert_array_equal(found["kept"], kept)
            np.testing.assert_array_equal(found["path"], path)
            self.assertEqual(found["bases"], self.expected[read]["sequence"])
            self.assertEqual({**found, "file": ""}, {**twin, "file": ""})


class Outputs(ModelTest):
    def setUp(self):
        super().setUp()
        self.put("net.expr", "input steps, 6\nlayer a = dense(16)\nlayer p = softmax()\n")
        weights = {"a.weight": self.random.normal(size=(16, 6)), "a.bias": np.zeros(16)}
        self.write_model("weights", weights)
        self.model = ["--model", "net.expr", "--weights", "weights"]

    def test_a_batch_with_given_transitions_is_decoded_as_its_saved_outputs_are(self):
        self.save(x=self.x.reshape(3, 25, 6), w=np.log(self.random.dirichlet([1] * 3, (3, 24))))
        self.scree("predict", *self.model[1:], "--x", "x.npy", "-o", "p.npy")
        apart = self.json("decode", "p.npy", "--transitions", "w.npy")["sequences"]
        joined = self.json("decode", "x.npy", *self.model, "--transitions", "w.npy")["sequences"]
        self.assertEqual(len(joined), 3)
        self.assertEqual(joined, [{**each, "file": "x.npy"} for each in apart])

    def test_logits_are_decoded_as_their_softmax_is(self):
        self.put(
            "logits.expr", "const n = 3; input steps, 6; layer a = dense(n); loss = cross_entropy"
        )
        (wanted,) = self.json("decode", "x.npy", *self.model, *CLEAN[1:])["sequences"]
        for flags in ([], ["--log"]):
            logits = ["--model", "logits.expr", "-D", "n=16", *self.model[2:], *flags]
            (found,) = self.json("decode", "x.npy", *logits, *CLEAN[1:])["sequences"]
            self.assertEqual(found["path"], wanted["path"])
            np.testing.assert_allclose(found["score"], wanted["score"], 1e-5)

    def test_what_cannot_be_decoded_is_refused(self):
        self.assert_fails(["decode", "x.npy", *self.model[2:]], "--model")
        self.assert_fails(["decode", "x.npy", *self.model[:2]], "no weights")
        self.assert_fails(["decode", "y.npy", *self.model], "y.npy has the shape [75]")
        self.assert_fails(["decode", "x.npy", *self.model, "--drop-junk"], "output for x.npy")
        self.put("net.expr", (self.folder / "net.expr").read_text().replace("steps, ", ""))
        self.assert_fails(["decode", "x.npy", *self.model], "input steps")
