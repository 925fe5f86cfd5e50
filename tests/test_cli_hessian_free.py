"""--optimizer hessian-free and --pretrain rbm, against transcriptions of the methods."""

import signal

import numpy as np

from tests.support.curvature_reference import HessianFree, element_model, row_model
from tests.support.keyed_random import GIBBS_STREAM, draw_bits
from tests.support.models import SIGMOIDS, VALIDATE, ModelTest
from tests.support.network_reference import sigmoid
from tests.support.program import parse_json, read_terminal

TRAIN = ["train", "net.expr", "--x", "x.npy", "--y", "y.npy", "-o", "model"]
HESSIAN_FREE = [*TRAIN, "--optimizer=hessian-free"]
PRETRAIN = [*HESSIAN_FREE, "--pretrain=rbm", "--rbm-batch=29"]


def losses(answer):
    return [epoch["loss"] for epoch in answer["epochs"]]


class Steps(ModelTest):
    def prepare(self, model, rows, scale=1):
        self.weights = model.draw_weights(self.random)
        self.x = self.random.normal(size=(*rows, model.inputs))
        self.t = scale * self.random.uniform(size=(*rows, model.outputs))
        self.save(x=self.x, y=self.t)
        self.put("net.expr", model.source)
        self.write_model("first", self.weights)
        params = [f"--param={each}" for each in model.params]
        return [*HESSIAN_FREE, *params, "--precision=f64", "--init=first", "--no-shuffle", "--json"]

    def check(self, model, rows, batch, few, epochs, scale=1):
        """Gives the branches that were taken, and the warnings."""
        command = self.prepare(model, rows, scale)
        sizes = f"--batch={batch}", f"--curvature-batch={few}", f"--epochs={epochs}"
        run = self.scree(*command, *sizes, "--seed=3")
        method = HessianFree(model, model.join(self.weights))
        wanted = method.train(self.x, self.t, batch, few, epochs, seed=3)
        np.testing.assert_allclose(losses(parse_json(run.stdout)), wanted, rtol=1e-6)
        tensors, metadata = self.read_model("model.state")
        solution = model.join({name: tensors[f"moment1/{name}"] for name in model.shapes})
        np.testing.assert_allclose(model.join(tensors), method.theta, atol=1e-5)
        np.testing.assert_allclose(solution, method.solution, atol=1e-5)
        self.assertAlmostEqual(float(metadata["scree.run.damping"]) / method.damping, 1)
        return method.events, run.stderr

    def test_every_branch_of_the_method(self):
        events, warnings = self.check(element_model(), (91,), 45, 20, 3)
        self.assertIn("note: hessian-free fits each batch closely", warnings)
        self.assertNotIn("warning", warnings)
        events |= self.check(element_model("swish", loss="poisson"), (45,), 45, 2, 5, scale=30)[0]
        dampings = {f"damping times {factor}" for factor in (0.7, 1.0, 1.5)}
        moves = {"whole", "passed a tie", "backtracked", "shortened"}
        self.assertLessEqual(moves | dampings, events)

    def test_a_batch_in_pieces_keeps_its_masks(self):
        self.check(row_model(), (301, 8), 160, 41, 2)

    def test_negative_curvature_is_reported_and_damped(self):
        events, warnings = self.check(element_model(loss="wavy"), (45,), 45, 45, 12)
        self.assertLessEqual({"not convex", "whole"}, events)
        self.assertEqual(warnings.count("warning: the curvature is negative"), 1)

    def test_a_stall_is_noted_and_moves_nothing(self):
        run = self.scree(*self.prepare(element_model(loss="flat"), (45,)))
        self.assertEqual(run.stderr.count("no move lowered the loss in steps 1 to 5"), 1)
        tensors, metadata = self.read_model("model.state")
        np.testing.assert_equal({name: tensors[name] for name in self.weights}, self.weights)
        self.assertEqual(float(metadata["scree.run.damping"]), 1.5**10)

    def test_divergence(self):
        for loss, cause in [("root", "the loss is NaN"), ("steep", "gradient is NaN or too large")]:
            run = self.scree(*self.prepare(element_model(loss=loss), (45,)), code=1)
            self.assertEqual(parse_json(run.stdout)["status"], "diverged")
            self.assertIn(f"{cause} at step 1,", run.stderr)
            self.assertNotIn("model", self.files())


class SigmoidTest(ModelTest):
    def setUp(self):
        super().setUp()
        self.x = np.float32(sigmoid(self.x))
        self.save(x=self.x)
        self.put("net.expr", SIGMOIDS)


class Runs(SigmoidTest):
    def test_the_defaults_learn_and_a_resumed_run_equals_an_unbroken_one(self):
        whole = self.json(*PRETRAIN, *VALIDATE, "--epochs=40", "--plot=run.svg")
        self.assertGreater(whole["epochs"][-1]["val_accuracy"], 0.85)
        self.assertIn("run.svg", self.files())
        expected = self.bytes_of("model")
        self.scree(*PRETRAIN, *VALIDATE, "--epochs=0")
        self.scree(*PRETRAIN, *VALIDATE, "--epochs=17", "--resume")
        resumed = self.json(*TRAIN, *VALIDATE, "--epochs=40", "--resume")
        self.assertEqual((losses(resumed), self.bytes_of("model")), (losses(whole), expected))

    def test_ctrl_c_abandons_the_step_under_way(self):
        self.save(x=np.tile(self.x, (40, 1)), y=np.tile(self.y, 40))
        command = [*HESSIAN_FREE, "--batch=75"]
        process, terminal = self.start_on_terminal(*command, "--epochs=1e9", "--json")
        self.assertIn(" steps ", read_terminal(terminal, until=b" steps "))
        process.send_signal(signal.SIGINT)
        stopped = parse_json(self.finish(process, code=130).stdout)
        self.assertEqual(stopped["saved_steps"], stopped["steps"])
        command += ["--epochs", len(stopped["epochs"]) + 1]
        resumed = losses(self.json(*command, "--resume")), self.bytes_of("model")
        self.assertEqual(resumed, (losses(self.json(*command)), self.bytes_of("model")))

    def test_a_curvature_that_overflows_ends_the_run(self):
        self.put("net.expr", "input 6\nlayer a = dense(1)\nloss = mse")
        self.save(x=1e9 * (2 + self.x))
        run = self.scree(*HESSIAN_FREE, code=1)
        for fragment in ("only 10 steps", "curvature is NaN or too large at step 1", "f64"):
            self.assertIn(fragment, run.stderr)

    def test_a_state_that_does_not_suit_is_refused(self):
        self.scree(*HESSIAN_FREE, "--epochs=1")
        resume = [*TRAIN, "--resume"]
        self.assert_fails([*resume, "--curvature-batch=9"], "curvature-batch is 9")
        self.assert_fails([*resume, "--pretrain=rbm"], "pretrain is rbm", "has none")
        self.assert_fails([*resume, "--lr=1"], "--lr means nothing")
        tensors, metadata = self.read_model("model.state")
        self.write_model("model.state", tensors, metadata | {"scree.run.damping": "0"})
        self.assert_fails(resume, "no valid scree.run.damping")

    def test_flags_that_mean_nothing_are_refused(self):
        self.assert_fails([*HESSIAN_FREE, "--momentum=0.5"], "--momentum means nothing")
        self.assert_fails([*TRAIN, "--curvature-batch=8"], "needs --optimizer hessian-free")
        self.assert_fails([*HESSIAN_FREE, "--batch=8", "--curvature-batch=9"], "a part of --batch")
        self.assert_fails([*TRAIN, "--rbm-k=1"], "--rbm-k needs --pretrain rbm")
        self.assert_fails([*PRETRAIN, "--rbm-k=0"], "--rbm-k must be")
        self.assert_fails([*PRETRAIN, "--rbm-lr=1e-60"], "outside the range of f32")

    def test_a_layer_without_an_r_operator_is_refused_by_name(self):
        images = [("1, 2, 3", layer) for layer in ("conv(2, 1)", "maxpool(2)", "avgpool(2)")]
        for shape, layer in [*images, ("steps, 6", "lstm(2)")]:
            layers = f"layer odd = {layer}\nlayer b = dense(3)"
            self.put("net.expr", f"input {shape}\n{layers}\nloss = cross_entropy")
            self.assert_fails(HESSIAN_FREE, "net.expr:2:", "'odd' has no R-operator")


def contrastive_divergence(weights, x, k, rate, steps, seed, batch=29):
    weights = {name: np.float64(array) for name, array in weights.items()}
    number, starts = 0, range(0, len(x), batch)
    for layer in ("fc1", "fc2"):
        matrix, bias = weights[f"{layer}.weight"], weights[f"{layer}.bias"]
        visible_bias = np.zeros(x.shape[1])
        for _ in range(steps):
            v0 = x[starts[number % len(starts)] :][:batch]
            p = p0 = sigmoid(v0 @ matrix.T + bias)
            number += 1
            for turn in range(k):
                uniform = (draw_bits(seed, GIBBS_STREAM, number, turn, p.shape) >> 8) / 2**24
                v = sigmoid((uniform < p) @ matrix + visible_bias)
                p = sigmoid(v @ matrix.T + bias)
            matrix += rate * (p0.T @ v0 - p.T @ v) / len(v0)
            bias += rate * (p0 - p).mean(axis=0)
            visible_bias += rate * (v0 - v).mean(axis=0)
        x = sigmoid(x @ matrix.T + bias)
    return weights


class Pretraining(SigmoidTest):
    def test_contrastive_divergence(self):
        self.scree(*HESSIAN_FREE, "--epochs=0", "--seed=4")
        first = self.read_model()[0]
        chosen = ["--rbm-k=1", "--rbm-lr=0.7", "--rbm-steps=4"]
        for flags, settings in [([], (3, 0.1, 5)), (chosen, (1, 0.7, 4))]:
            run = self.scree(*PRETRAIN, *flags, "--epochs=0", "--seed=4", "--no-shuffle")
            self.assertIn("pre-training stops below 'fc3'", run.stderr)
            self.assertEqual("give --rbm-steps" in run.stderr, not flags)
            found = self.read_model()[0]
            for name, wanted in contrastive_divergence(first, self.x, *settings, seed=4).items():
                np.testing.assert_allclose(found[name], wanted, atol=2e-6, err_msg=name)

    def test_ctrl_c_writes_nothing(self):
        command = [*PRETRAIN, "--rbm-steps=1e9", "--epochs=0", "--json"]
        process, terminal = self.start_on_terminal(*command)
        self.assertIn(" steps ", read_terminal(terminal, until=b" steps "))
        process.send_signal(signal.SIGINT)
        self.assertEqual(parse_json(self.finish(process, 130).stdout)["status"], "interrupted")
        self.assertNotIn("model", self.files())

    def test_layers_and_inputs_that_do_not_suit_are_refused(self):
        self.x[4, 2] = 1.5
        self.save(x=self.x)
        self.assert_fails(PRETRAIN, "x.npy has 1.5 in row 5, column 3", "from 0 to 1")
        self.put("net.expr", SIGMOIDS.replace("19, sigmoid", "19, tanh"))
        self.assert_fails(PRETRAIN, "net.expr:2:", "'fc1' is not one")
