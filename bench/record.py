"""Keeps the last figures of each kind of device in bench/results, and writes the manual's tables.

In the page, a table stands between `<!-- figures: NAME... -->` and `<!-- end -->`.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from figures import Figure

RESULTS = Path(__file__).resolve().parent / "results"
PAGE = RESULTS.parent.parent / "docs" / "performance.md"
KINDS = ("cpu", "gpu")
TABLE = re.compile(r"(<!-- figures: ([\w -]+) -->\n).*?(<!-- end -->)", re.DOTALL)
MACHINES = "machines"

Results = dict[str, Any]


def load(kind: str) -> Results:
    path = RESULTS / f"{kind}.json"
    return dict(json.loads(path.read_text())) if path.exists() else {"machine": {}, "figures": {}}


def store(kind: str, machine: Mapping[str, str], name: str, figures: Iterable[Figure]) -> None:
    """Another device begins the file afresh, so that a column never mixes two."""
    results = load(kind)
    if results["machine"].get("Device") != machine["Device"]:
        results = {"machine": {}, "figures": {}}
    results["machine"].update(machine)
    results["figures"][name] = [asdict(figure) for figure in figures]
    results["figures"] = dict(sorted(results["figures"].items()))
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{kind}.json").write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n")


def merge_in_order(first: Iterable[str], second: Iterable[str]) -> list[str]:
    """What only the second has goes after its neighbour there."""
    merged, place = list(first), 0
    for label in second:
        if label not in merged:
            merged.insert(place, label)
        place = merged.index(label) + 1
    return merged


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (head, ["---"] * len(head), *rows)
    return "".join(f"| {' | '.join(cells)} |\n".replace("  |", " |") for cells in lines)


def cell(figure: Figure | None) -> str:
    if not figure:
        return ""
    value = figure.value if figure.met else f"**{figure.value}, missed**"
    return f"{value} ({figure.detail})" if figure.detail else value


def target_cell(figures: Sequence[Figure | None]) -> str:
    targets = {kind: each.target for kind, each in zip(KINDS, figures, strict=True) if each}
    if len(set(targets.values())) == 1:
        return targets.popitem()[1]
    return "; ".join(f"{kind.upper()}: {target}" for kind, target in targets.items() if target)


def figure_rows(results: Sequence[Results], name: str) -> list[list[str]]:
    cpu, gpu = (
        {each["label"]: Figure(**each) for each in result["figures"].get(name, [])}
        for result in results
    )
    pairs = {label: (cpu.get(label), gpu.get(label)) for label in merge_in_order(cpu, gpu)}
    return [[label, *map(cell, pair), target_cell(pair)] for label, pair in pairs.items()]


def machine_rows(results: Sequence[Results]) -> list[list[str]]:
    cpu, gpu = (result["machine"] for result in results)
    return [[key, cpu.get(key, ""), gpu.get(key, "")] for key in merge_in_order(cpu, gpu)]


def fill_tables(page: str, results: Sequence[Results]) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[2] == MACHINES:
            text = table(["Machine", "CPU", "GPU"], machine_rows(results))
        else:
            rows = [row for name in match[2].split() for row in figure_rows(results, name)]
            text = table(["Figure", "CPU", "GPU", "Target"], rows)
        return f"{match[1]}\n{text}\n{match[3]}"

    return TABLE.sub(fill, page)


def write_page() -> None:
    PAGE.write_text(fill_tables(PAGE.read_text(), [load(kind) for kind in KINDS]))


if __name__ == "__main__":
    write_page()
