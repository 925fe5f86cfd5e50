"""Runs scree and its peers on one problem, once for each seed."""

import json
import shutil
import time
from dataclasses import dataclass, field

from cases import Case, is_close
from compiled_objective import COMPILER, CompiledObjective, reference_path
from harness import Bench, Command, empty_caches, run, time_command

PEERS = ("dual_annealing", "diff_evolution", "L-BFGS-B starts")
PEER_LIMIT_SECONDS = 30


@dataclass
class Runs:
    """One program on one problem. Each list has an entry for each seed."""

    seconds: list[float] = field(default_factory=list)
    solved: list[bool] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


@dataclass
class ScreeRuns(Runs):
    search_seconds: list[float] = field(default_factory=list)
    cold_seconds: float | None = None


def scree_command(bench: Bench, case: Case, seed: int) -> Command:
    flags = ["--json", "--seed", seed, "--device", bench.device_index]
    return [bench.program, case.subcommand, case.path, *flags]


def time_seeds(bench: Bench, case: Case, settings: dict[str, str]) -> ScreeRuns:
    runs = ScreeRuns()
    for seed in range(bench.seeds):
        began = time.perf_counter()
        output = run(scree_command(bench, case, seed), settings)
        runs.seconds.append(time.perf_counter() - began)
        result = json.loads(output)
        runs.search_seconds.append(result["seconds"]["search"])
        fault = case.fault(result)
        runs.solved.append(not fault)
        if fault:
            runs.remarks.append(f"seed {seed}: {fault}" if bench.seeds > 1 else fault)
    return runs


def run_scree(bench: Bench, case: Case, must_be_warm: bool) -> ScreeRuns:
    first = scree_command(bench, case, 0)
    if not bench.cold:
        if must_be_warm:
            run(first)
        return time_seeds(bench, case, {})
    with empty_caches(bench.scratch) as settings:
        cold_seconds = time_command(first, settings)
        runs = time_seeds(bench, case, settings)
    runs.cold_seconds = cold_seconds
    return runs


def obstacle_to_peers(bench: Bench) -> str:
    """Empty if they can run."""
    if not bench.peers:
        return "--no-peers"
    if not bench.on_cpu:
        return "they run on a CPU, and are set beside one"
    if not shutil.which(COMPILER):
        return f"there is no {COMPILER}"
    if not reference_path(bench).is_file():
        return f"there is no {reference_path(bench)}"
    return ""


def run_scipy(bench: Bench, case: Case) -> dict[str, Runs]:
    """Empty where the box is unbounded, since each peer needs one."""
    # Imported late, so that SciPy's BLAS sees the number of threads that main.py sets.
    from scipy_peers import run_peers

    objective = CompiledObjective(bench, case.path)
    if not objective.bounded:
        return {}
    peers = {name: Runs() for name in PEERS}
    for seed in range(bench.seeds):
        results = run_peers(objective, seed, PEER_LIMIT_SECONDS)
        for (name, runs), result in zip(peers.items(), results, strict=True):
            runs.seconds.append(result.seconds)
            runs.solved.append(is_close(result.value, case.answer["value"]))
            if result.capped:
                runs.remarks = [f"{name} was capped"]
    return peers
