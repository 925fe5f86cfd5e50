"""Writes this release's folder, which later ones must still honour: python -m tests.frozen.write"""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np

from tests.frozen.surface import surface
from tests.support.models import CLASSIFIER, SIGMOIDS, VALIDATE
from tests.support.package import scree
from tests.support.program import SCREE

FOLDER = Path(__file__).parent / scree.__version__
DATA = ["--x", "x.npy", "--y", "y.npy", *VALIDATE]

# These share their kernels with other tests.
RUNS = {
    "adam": (CLASSIFIER, ["--batch=16", "--lr=0.03", "--seed=7", "--param=slope=0.125"]),
    "hessian_free": (SIGMOIDS, ["--optimizer=hessian-free"]),
}
UNTRAINED = {
    "image": "const n = 1\ninput 1, 4, 4\nlayer c = conv(n, 3)\nlayer fc = dense(2)",
    "sequence": "const n = 1\ninput steps, 2\nlayer r = lstm(n, direction = both, peephole = true)",
}


def run(*arguments):
    return json.loads(subprocess.check_output([SCREE, *arguments, "--json"], cwd=FOLDER))


def write_run(name, source, flags):
    """The files are of 12 epochs, and the losses of an unbroken run of 14."""
    (FOLDER / "net.expr").write_text(source)
    train = ["train", "net.expr", *DATA, *flags, "-o", f"{name}.safetensors"]
    losses = [epoch["loss"] for epoch in run(*train, "--epochs=14")["epochs"]]
    run(*train, "--epochs=12")
    (FOLDER / "net.expr").unlink()
    return losses


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    (FOLDER / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
    random = np.random.default_rng(1)
    y = random.integers(3, size=75, dtype=np.uint8)
    np.save(FOLDER / "x.npy", np.float32(random.uniform(size=(75, 6)) + np.eye(3, 6)[y]) / 2)
    np.save(FOLDER / "y.npy", y)
    losses = {name: write_run(name, *rest) for name, rest in RUNS.items()}
    (FOLDER / "losses.json").write_text(json.dumps(losses) + "\n")
    for name, source in UNTRAINED.items():
        model = scree.Model(source, define={"n": 2}, loss="mse")
        model.save(FOLDER / f"{name}.safetensors")


if __name__ == "__main__":
    main()
