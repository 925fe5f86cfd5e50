"""scree train's checkpoints: Ctrl-C, and going on exactly."""

import signal

import numpy as np

from tests.support.models import CLASSIFIER, CLASSIFY, VALIDATE, ModelTest
from tests.support.program import parse_json, read_terminal

RESUME = [*CLASSIFY, "--resume"]


def scores(answer):
    return [(epoch["loss"], epoch["val_loss"], epoch["val_accuracy"]) for epoch in answer["epochs"]]


class Resume(ModelTest):
    def test_a_resumed_run_inherits_its_settings_and_equals_an_unbroken_one(self):
        settings = ["--lr=0.03", "--momentum=0.8", "--seed=18446744073709551615"]
        whole = self.json(*CLASSIFY, *VALIDATE, *settings, "--epochs=5")
        expected = self.bytes_of("model")
        self.scree(*CLASSIFY, *VALIDATE, *settings, "--epochs=2")
        self.put("net.expr", f"# Comments change nothing.\n\n{CLASSIFIER}")
        self.scree(*RESUME, *VALIDATE, "--epochs=3", "--lr=3e-2", "--param=slope=0.25")
        self.put("net.expr", CLASSIFIER)
        self.scree(*RESUME, *VALIDATE, "--epochs=4")
        resumed = self.json("train", "model", *RESUME[2:], *VALIDATE, "--epochs=5")
        self.assertEqual((scores(resumed), resumed["steps"]), (scores(whole), 25))
        self.assertEqual(self.bytes_of("model"), expected)

    def test_the_state_alone_restores_the_model(self):
        self.scree(*CLASSIFY)
        expected = self.bytes_of("model")
        self.put("model", "left from before a kill")
        self.assertIn("had ended already", self.scree(*RESUME).stderr)
        self.assertEqual(self.bytes_of("model"), expected)

    def test_ctrl_c_saves_a_checkpoint_from_which_the_run_goes_on_exactly(self):
        self.save(x=np.tile(self.x, (1000, 1)), y=np.tile(self.y, 1000))
        process, terminal = self.start_on_terminal(*CLASSIFY, "--epochs=1e9", "--json")
        self.assertIn(" steps ", read_terminal(terminal, until=b" steps "))
        process.send_signal(signal.SIGINT)
        stopped = parse_json(self.finish(process, code=130).stdout)
        self.assertEqual(stopped["status"], "interrupted")
        self.assertEqual(stopped["saved_steps"], stopped["steps"])

        epochs = ["--epochs", len(stopped["epochs"]) + 1]
        resumed = self.json(*RESUME, *epochs)
        model = self.bytes_of("model")
        self.assertEqual(scores(resumed), scores(self.json(*CLASSIFY, *epochs)))
        self.assertEqual(model, self.bytes_of("model"))
        self.assertEqual(scores(resumed)[0][1:], (None, None))

    def test_a_run_that_differs_is_refused_and_harms_nothing(self):
        self.assert_fails(RESUME, "there is no checkpoint model.state")
        self.scree(*CLASSIFY)
        before = self.bytes_of("model"), self.bytes_of("model.state")
        for flags, fragment in [
            (["--lr=0.5"], "lr is 0.5, but the run in model.state has 0.001"),
            (["--optimizer=momentum"], "optimizer is momentum"),
            (["--momentum=0.5"], "momentum is 0.5"),
            (["--batch=8"], "batch is 8"),
            (["--no-shuffle"], "shuffle is false"),
            (["--seed=1"], "seed is 1"),
            (["--precision=f64"], "precision is f64"),
            (["--math=tf32"], "math is tf32"),
            (["--epochs=9"], "has reached epoch 10"),
            (["--loss=focal"], "another --loss"),
            (["-Dhidden=13"], "other -D values"),
            (["--param=slope=0"], "other --param values"),
        ]:
            self.assert_fails([*RESUME, *flags], "cannot resume", fragment)
        self.save(y=self.y[::-1])
        self.assert_fails(RESUME, "other data in --y")
        self.save(x=self.x[::-1])
        self.assert_fails(RESUME, "other data in --x")
        self.put("net.expr", CLASSIFIER.replace("0.125", "0.25"))
        self.assert_fails(RESUME, "another source")
        self.assertEqual((self.bytes_of("model"), self.bytes_of("model.state")), before)

    def test_a_damaged_state_is_refused(self):
        self.scree(*CLASSIFY)
        tensors, metadata = self.read_model("model.state")
        for new_tensors, new_metadata, fragment in [
            ({}, {"scree.version": "2"}, "format version 2"),
            ({}, {"scree.run.steps": "49"}, "scree.run.steps"),
            ({}, {"scree.run.steps": "56"}, "scree.run.steps"),
            ({}, {"scree.run.optimizer": "other"}, "scree.run.optimizer"),
            ({}, {"scree.run.seed": "-1"}, "damaged"),
            ({"run/epochs": np.zeros((0, 5))}, {}, "run/epochs"),
            ({"moment2/fc1.bias": np.zeros(11)}, {}, "[11], but the network needs [12]"),
        ]:
            self.write_model("model.state", tensors | new_tensors, metadata | new_metadata)
            self.assert_fails(RESUME, fragment)
