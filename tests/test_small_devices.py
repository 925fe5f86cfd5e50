"""On a device with low limits, a command gives the same answer, or says why it cannot."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from tests.devices.jobs import DECAY, JOBS
from tests.devices.running import DeviceTest, disguised, needs_simulator, preload
from tests.support.models import ModelTest, classifier_outputs
from tests.support.program import HIMMELBLAU

MEBIBYTE = 1 << 20  # the least that OpenCL lets a largest buffer be
USUAL = {"kind": "cpu", "lanes": 4}


@needs_simulator
class Groups(DeviceTest):
    expected = None

    def answers(self, names, **traits):
        """mend.c turns the optimiser off, which makes a build much quicker."""
        return {
            name: self.answer(JOBS[name], self.simulated(**traits) | preload("disguise", "mend"))
            for name in names
        }

    def assert_agrees(self, names=JOBS, **traits):
        if Groups.expected is None:
            Groups.expected = self.answers([n for n in JOBS if not JOBS[n].expected], **USUAL)
        for name, numbers in self.answers(names, **traits).items():
            with self.subTest(name):
                self.assert_close(numbers, JOBS[name].expected or Groups.expected[name])

    def test_a_gpu_with_the_least_of_everything(self):
        self.assert_agrees(kind="gpu", group=1, local=1024, f64=0, fma=0, buffer=MEBIBYTE)

    def test_an_accelerator_with_groups_of_7(self):
        self.assert_agrees(kind="other", group=7, units=3)

    def test_a_cpu_with_no_vectors_and_no_f64(self):
        self.assert_agrees(kind="cpu", lanes=1, group=8, f64=0)

    def test_each_limit_on_a_group_counts_alone(self):
        for limit in {"items": 8}, {"kernel_group": 48}, {"local": 2048}:
            with self.subTest(**limit):
                self.assert_agrees(
                    ["census", "batch fit", "pretrain", "decode"], kind="gpu", **limit
                )

    def test_a_gpus_own_kernels_need_no_f64(self):
        self.assert_agrees(["pretrain", "decode"], kind="gpu", f64=0, group=256, local=32768)

    def test_f64_is_refused_where_there_is_none(self):
        for name in "eval", "census", "solve", "momentum", "fit", "dense", "decode":
            with self.subTest(name):
                arguments = [word for word in JOBS[name].arguments if word != "--precision=f32"]
                env = self.simulated(kind="gpu", f64=0)
                self.assert_fails(
                    [*arguments, "--precision=f64"], "cannot compute in f64", code=3, env=env
                )


class Buffers(ModelTest):
    """These jobs are several times the largest buffer, so they run on the usual device."""

    SMALL = disguised(buffer=MEBIBYTE)

    def output(self, *arguments, **traits):
        self.scree(*arguments, "--output=out.npy", env=self.SMALL | disguised(**traits))
        return np.load(self.folder / "out.npy")

    def test_points_are_evaluated_in_pieces(self):
        x, y = self.random.uniform(-4, 4, (2, 300_000))
        self.save(points=np.transpose([x, y]))
        values = self.output("eval", HIMMELBLAU, "--points=points.npy", "--precision=f64")[:, 0]
        assert_allclose(values, (x * x + y - 11) ** 2 + (x + y * y - 7) ** 2, 1e-12, 1e-12)

    def test_a_search_ends_where_it_would_have(self):
        for method, buffer in ("bfgs", MEBIBYTE // 64), ("momentum", MEBIBYTE // 4):
            search = ["minimize", HIMMELBLAU, f"--method={method}", "--starts=20000", "--steps=30"]
            with self.subTest(method):
                in_pieces = self.output(*search, buffer=buffer)
                assert_array_equal(in_pieces, self.output(*search, buffer=1 << 30))

    def test_fits_take_their_data_in_pieces(self):
        fit = ["fit", "-e", DECAY, "--data=t=t.npy", "--data=y=y.npy"]
        for sets, rows in (20_000, 12), (2, 150_000):
            with self.subTest(sets=sets):
                t, tau = np.linspace(0, 5, rows), self.random.uniform(1, 2, (sets, 1))
                self.save(t=t, y=3 * np.exp(-t / tau))
                assert_allclose(self.output(*fit, buffer=MEBIBYTE // 2)[:, 1:2], tau, 1e-6)

    def test_rows_are_predicted_in_pieces(self):
        weights, x = self.random_weights(), self.random.normal(size=(100_000, 6))
        self.write_model("weights", weights)
        self.save(x=x)
        found = self.output("predict", "net.expr", "--weights=weights", "--x=x.npy")
        assert_allclose(found, classifier_outputs(weights, x), 1e-4, 1e-4)

    def test_sequences_are_predicted_in_pieces(self):
        """From a device with memory of its own, outputs of over 2 MiB pass through a buffer."""
        shapes = {"a.weight_ih_l0": (4, 1), "a.weight_hh_l0": (4, 1), "b.weight": (200, 1)}
        shapes |= {"a.bias_ih_l0": (4,), "a.bias_hh_l0": (4,), "b.bias": (200,)}
        self.write_model("weights", {key: self.random.normal(size=s) for key, s in shapes.items()})
        self.put("net.expr", "input steps, 1; layer a = lstm(1); layer b = dense(200)")
        self.save(x=self.random.normal(size=(8, 3000, 1)))
        predict = ["predict", "net.expr", "--weights=weights", "--x=x.npy"]
        in_pieces = self.output(*predict, buffer=12 * MEBIBYTE, unified=0)
        assert_array_equal(in_pieces, self.output(*predict, buffer=1 << 30))

    def test_sequences_are_decoded_in_pieces(self):
        self.save(p=np.float32(self.random.dirichlet(np.full(256, 0.1), (9, 300))))
        decode = ["decode", "p.npy", "--transitions=auto"]
        found = self.json(*decode, env=self.SMALL)
        self.assertEqual(found["sequences"], self.json(*decode)["sequences"])

    def test_what_cannot_be_divided_is_refused(self):
        self.save(long=np.zeros((50_000, 6), np.float32), labels=np.zeros(50_000, int))
        self.save(p=np.full((1100, 256), 1 / 256, np.float32))
        train = [
            "train",
            "net.expr",
            "--x=long.npy",
            "--y=labels.npy",
            "--batch=16",
            "--output=model",
        ]
        for arguments, hint in [(train, "the data must fit"), (["decode", "p.npy"], "never split")]:
            with self.subTest(hint):
                self.assert_fails(arguments, f"allows {MEBIBYTE}", hint, code=3, env=self.SMALL)
        self.assertNotIn("model", self.files())
