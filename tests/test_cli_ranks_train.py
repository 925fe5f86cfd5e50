"""Training on several ranks agrees, to rounding, with training on one."""

import numpy as np
from numpy.testing import assert_allclose

from tests.support.models import CLASSIFY, VALIDATE, ModelTest
from tests.support.ranks import RanksTest, needs_mpi

RECURRENT = """
input steps, 6
layer memory = lstm(4)
layer out = dense(3)
loss = cross_entropy
"""
SIGMOIDS = """
input 6
layer fc1 = dense(5, sigmoid)
layer fc2 = dense(3)
loss = cross_entropy
"""


def scores(answer):
    keys = ("loss", "val_loss", "val_accuracy")
    return [[epoch[key] for key in keys] for epoch in answer["epochs"]]


@needs_mpi
class Training(RanksTest, ModelTest):
    def assert_agrees(self, counts, *arguments, tolerance=2e-5):
        alone = self.json(*arguments)
        expected, _ = self.read_model()
        for count in counts:
            shared = self.json_on_ranks(count, *arguments)
            self.assertEqual(shared["steps"], alone["steps"])
            assert_allclose(scores(shared), scores(alone), tolerance)
            for name, weights in self.read_model()[0].items():
                assert_allclose(weights, expected[name], 0, tolerance, err_msg=name)
        self.assertLess(scores(alone)[-1][0], scores(alone)[0][0])

    def test_adam_with_dropout_and_a_last_batch_of_one(self):
        self.save(x=self.x[:65], y=self.y[:65])
        self.assert_agrees((2, 3), *CLASSIFY, *VALIDATE, "--epochs=4", "--lr=0.01")

    def test_sequences_stay_whole(self):
        self.put("net.expr", RECURRENT)
        self.save(x=self.x.reshape(15, 5, 6), y=self.y.reshape(15, 5))
        flags = ["--optimizer=momentum", "--batch=7", "--epochs=3"]
        self.assert_agrees((3,), *CLASSIFY, *VALIDATE, *flags)

    def test_hessian_free_after_pretraining(self):
        self.put("net.expr", SIGMOIDS)
        self.save(x=np.clip(self.x / 4 + 0.3, 0, 1))
        flags = ["--optimizer=hessian-free", "--batch=75", "--curvature-batch=40", "--epochs=3"]
        flags += ["--pretrain=rbm", "--precision=f64"]
        self.assert_agrees((2,), *CLASSIFY, *VALIDATE, *flags, tolerance=1e-7)

    def test_a_run_resumes_exactly(self):
        self.json_on_ranks(2, *CLASSIFY, "--epochs=3")
        expected = self.bytes_of("model")
        self.json_on_ranks(2, *CLASSIFY, "--epochs=1")
        self.json_on_ranks(2, *CLASSIFY, "--epochs=3", "--resume")
        self.assertEqual(self.bytes_of("model"), expected)

    def test_every_rank_stops_at_a_divergence(self):
        answer = self.json_on_ranks(2, *CLASSIFY, "--lr=1e30", code=1)
        self.assertEqual(answer["status"], "diverged")

    def test_other_data_on_one_rank_is_refused(self):
        self.save(other=np.roll(self.y, 1))
        other = [word if word != "y.npy" else "other.npy" for word in CLASSIFY]
        self.assert_ranks_fail([CLASSIFY, other], "on rank 1: the data is not the same")
        self.assertNotIn("model", self.files())
