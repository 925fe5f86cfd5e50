"""Runs `scree fit` on the Gaussian peak, and keeps its times."""

import json
import time

import numpy as np
from gaussian import SOURCE, Array
from harness import Bench, run, show


def save_columns(bench: Bench, x: Array, y: Array) -> list[str]:
    """Gives the flags that name the files."""
    flags = []
    for name, column in (("x", x), ("y", y)):
        path = bench.scratch / f"{name}.npy"
        np.save(path, column)
        flags += ["--data", f"{name}={path}"]
    return flags


class ScreeFit:
    """The first run is not timed, so that the others find the kernels cached."""

    def __init__(self, bench: Bench, *arguments: object) -> None:
        self.command = bench.fit_command(SOURCE, *arguments)
        self.first = json.loads(run(self.command))
        self.runs: list[dict[str, float]] = []
        show("scree's status and device", self.first["status"], self.first["device"])

    def time(self) -> float:
        began = time.perf_counter()
        output = run(self.command)
        seconds = time.perf_counter() - began
        self.runs.append({**json.loads(output)["seconds"], "process": seconds})
        return seconds

    def least(self, part: str) -> float:
        """The part is "process", or a key of `seconds` in the JSON."""
        return min(each[part] for each in self.runs)
