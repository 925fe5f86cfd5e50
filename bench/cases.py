"""Problems with known answers, and whether a result of scree's is that answer.

A set is a folder with KIND/NAME.expr, and an expected.json that has an answer for each KIND/NAME.
"""

import json
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
from harness import BENCH, Bench

OWN_SET = BENCH / "corpus"
KINDS = ("minimize", "constrained", "solve")
TOLERANCE = 1e-6


def is_close(found: float, wanted: float) -> bool:
    return abs(found - wanted) <= TOLERANCE * max(1, abs(wanted))


def count_matched(found: list[list[float]], wanted: list[list[float]]) -> int:
    """How many of the wanted roots have a found one at them."""
    if not found:
        return 0
    points = np.array(found, float)
    return sum(
        bool((np.abs(points - root) <= TOLERANCE * np.maximum(1, np.abs(root))).all(axis=1).any())
        for root in wanted
    )


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    path: Path
    answer: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def subcommand(self) -> str:
        return "solve" if self.kind == "solve" else "minimize"

    def fault(self, result: Any) -> str:
        """What is wrong with scree's JSON; empty if the problem is solved."""
        faults = [] if result["status"] == "converged" else [result["status"]]
        if self.kind == "solve":
            found, count = [root["x"] for root in result["roots"]], self.answer["count"]
            matched = count_matched(found, self.answer["roots"])
            if not matched == len(found) == count:
                faults.append(f"{matched} of {count} roots and {len(found) - matched} other points")
        elif result["best"]:
            value, wanted = float(result["best"]["value"]), self.answer["value"]
            if not is_close(value, wanted):
                faults.append(f"{value:.9g} for {wanted:.9g}")
        return ", ".join(faults)


def is_chosen(bench: Bench, case: Case, quick: tuple[str, ...]) -> bool:
    if bench.only:
        return any(fnmatch(name, each) for each in bench.only for name in (case.name, case.key))
    return not bench.quick or case.key in quick


def load_cases(folder: Path, kind: str) -> list[Case]:
    answers = json.loads((folder / "expected.json").read_text())
    paths = sorted((folder / kind).glob("*.expr"))
    return [Case(kind, path.stem, path, answers[f"{kind}/{path.stem}"]) for path in paths]
