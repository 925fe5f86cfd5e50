"""What each release promised: its public names, and the files that it wrote."""

import json
import shutil

import numpy as np

from tests.frozen.surface import surface
from tests.frozen.write import DATA, FOLDER, RUNS, UNTRAINED
from tests.support.models import classifier_outputs, read_safetensors, write_safetensors
from tests.support.package import PackageTest, scree

RELEASES = sorted(FOLDER.parent.glob("*.*.*/"))

# Another device's rounding can end the conjugate gradients an iteration sooner or later.
TOLERANCES = {"adam": 1e-3, "hessian_free": 0.1}


def promised(release):
    return set((release / "surface.txt").read_text().splitlines())


class Releases(PackageTest):
    def each_release(self):
        """Its files are copied to the test's folder."""
        self.assertIn(FOLDER, RELEASES)
        for release in RELEASES:
            shutil.copytree(release, self.folder, dirs_exist_ok=True)
            yield release

    def test_every_name_keeps_its_form(self):
        present = surface()
        for release in self.each_release():
            self.assertEqual(promised(release) - present, set(), release.name)
        added = {line for line in present - promised(FOLDER) if line.startswith("c ")}
        self.assertEqual(added, set(), "the C library can grow only with its version")

    def test_models_open_with_their_weights_and_their_recipe(self):
        for _ in self.each_release():
            for name in (*RUNS, *UNTRAINED):
                path = self.folder / f"{name}.safetensors"
                tensors, metadata = read_safetensors(path)
                model = scree.Model(path)
                np.testing.assert_equal(dict(model.weights), tensors)
                model.save(path)
                del metadata["scree.version"]
                self.assertLessEqual(metadata.items(), read_safetensors(path)[1].items())

    def test_a_model_predicts_with_its_stored_param(self):
        for release in self.each_release():
            self.scree("predict", "adam.safetensors", "--x", "x.npy", "-o", "out.npy")
            weights, x = read_safetensors(release / "adam.safetensors")[0], release / "x.npy"
            wanted = classifier_outputs(weights, np.load(x), slope=0.125)
            np.testing.assert_allclose(np.load(self.folder / "out.npy"), wanted, atol=1e-5)

    def test_checkpoints_go_on_as_they_would_have(self):
        for release in self.each_release():
            for name, losses in json.loads((release / "losses.json").read_text()).items():
                model = f"{name}.safetensors"
                answer = self.json("train", model, *DATA, "-o", model, "--resume", "--epochs=14")
                found = [epoch["loss"] for epoch in answer["epochs"]]
                np.testing.assert_allclose(found, losses, rtol=TOLERANCES[name], err_msg=name)

    def test_a_later_format_is_refused_wherever_a_file_is_taken(self):
        shutil.copytree(FOLDER, self.folder, dirs_exist_ok=True)
        model = "adam.safetensors"
        for old, new in [(model, "later"), (f"{model}.state", "later.state")]:
            tensors, metadata = read_safetensors(self.folder / old)
            later = str(int(metadata["scree.version"]) + 1)
            write_safetensors(self.folder / new, tensors, metadata | {"scree.version": later})
        for command in (
            ["predict", "later", "--x", "x.npy", "-o", "out.npy"],
            ["predict", model, "--weights", "later", "--x", "x.npy", "-o", "out.npy"],
            ["train", model, "--init", "later", *DATA, "-o", "out"],
            ["train", model, *DATA, "-o", "later", "--resume"],
        ):
            self.assert_fails(command, f"has format version {later}", "a newer scree wrote it")
