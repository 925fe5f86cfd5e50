"""The search with its default settings, on problems with known answers, beside SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from cases import KINDS, OWN_SET, Case, is_chosen, load_cases
from harness import Bench, BenchError, show
from search_runs import (
    PEER_LIMIT_SECONDS,
    PEERS,
    Runs,
    ScreeRuns,
    obstacle_to_peers,
    run_scipy,
    run_scree,
)

QUICK = (
    "minimize/cb2",
    "minimize/drop_wave",
    "constrained/g06",
    "constrained/g11",
    "solve/himmelblau",
    "solve/poles",
)
MISSES_ALLOWED_ON_CPU = 2  # among the published minimize problems
GPU_SEARCH_SECONDS = 5


@dataclass(frozen=True)
class Row:
    scree: ScreeRuns
    peers: dict[str, Runs]


def print_line(label: str, ours: Sequence[str], theirs: Sequence[str], remark: str = "") -> None:
    cells = [*(f"{cell:>9}" for cell in ours), *(f"{cell:>17}" for cell in theirs)]
    print(f"  {label:<24}{''.join(cells)}   {remark}".rstrip(), flush=True)


def verdict(runs: Sequence[Runs]) -> str:
    solved = [each for one in runs for each in one.solved]
    if len(solved) == 1:
        return "yes" if solved[0] else "no"
    return f"{sum(solved)}/{len(solved)}"


def total_seconds(runs: Sequence[Runs]) -> float:
    return sum(mean(each.seconds) for each in runs)


def print_sum(label: str, rows: Sequence[Row], remark: str = "") -> None:
    ours = [row.scree for row in rows]
    colds = [each.cold_seconds for each in ours if each.cold_seconds is not None]
    cold = f"{sum(colds):.2f}" if colds else "-"
    search = sum(mean(each.search_seconds) for each in ours)
    cells = [cold, f"{total_seconds(ours):.3f}", f"{search:.3f}", verdict(ours)]
    theirs = [[row.peers[name] for row in rows if row.peers] for name in PEERS]
    peer_cells = [f"{total_seconds(runs):.2f} {verdict(runs):>7}" for runs in theirs if runs]
    print_line(label, cells, peer_cells, remark)


def measure_case(bench: Bench, case: Case, with_peers: bool) -> Row:
    row = Row(run_scree(bench, case, with_peers), run_scipy(bench, case) if with_peers else {})
    remarks = [remark for runs in (row.scree, *row.peers.values()) for remark in runs.remarks]
    if with_peers and not row.peers:
        remarks.append("no peers: the box is unbounded")
    print_sum(case.name, [row], "; ".join(remarks))
    return row


def measure_table(bench: Bench, title: str, cases: Sequence[Case], with_peers: bool) -> list[Row]:
    """A problem on which a program fails has no row, and does not stop the rest."""
    print()
    whole = "warm" if bench.cold or with_peers else "process"
    print_line(title, ["cold", whole, "search", "solved"], PEERS if with_peers else [])
    rows = []
    for case in cases:
        try:
            rows.append(measure_case(bench, case, with_peers))
        except BenchError as error:
            print_line(case.name, [], [], f"FAILED: {str(error).rstrip()}")
    if len(rows) > 1:
        print_sum("total", rows)
    shared = [row for row in rows if row.peers]
    if 0 < len(shared) < len(rows):
        print_sum("total, bounded only", shared)
    return rows


def judge_published(bench: Bench, kind: str, count: int, rows: Sequence[Row]) -> None:
    ours = [row.scree for row in rows]
    solved = min(sum(runs.solved[seed] for runs in ours) for seed in range(bench.seeds))
    wanted = count - (MISSES_ALLOWED_ON_CPU if kind == "minimize" and bench.on_cpu else 0)
    label = "solved, with the worst seed" if bench.seeds > 1 else "solved"
    bench.judge(label, f"{solved} of {count}", f"at least {wanted}", solved >= wanted)
    if kind == "minimize" and ours and not bench.on_cpu:
        longest = max(max(runs.search_seconds) for runs in ours)
        target = f"at most {GPU_SEARCH_SECONDS} s"
        bench.judge("longest search", f"{longest:.2f} s", target, longest <= GPU_SEARCH_SECONDS)
    if shared := [row for row in rows if row.peers]:
        annealing = total_seconds([row.peers["dual_annealing"] for row in shared])
        ratio = total_seconds([row.scree for row in shared]) / annealing
        bench.judge("warm / dual_annealing", f"{ratio:.2f}", "under 1", ratio < 1)


def measure(bench: Bench) -> None:
    sets = {"published": bench.shared / "problems", "own": OWN_SET}
    if not sets["published"].is_dir():
        show("published set", "skipped", f"there is no {sets.pop('published')}")
    if obstacle := obstacle_to_peers(bench):
        show("peers", "skipped", obstacle)
    else:
        show("limit on a peer's run", f"{PEER_LIMIT_SECONDS} s")
    show("seeds", str(bench.seeds), "times are in seconds, averaged over the seeds")

    chosen = measured = 0
    for name, folder in sets.items():
        for kind in KINDS:
            every = load_cases(folder, kind)
            if cases := [case for case in every if is_chosen(bench, case, QUICK)]:
                with_peers = kind == "minimize" and not obstacle
                rows = measure_table(bench, f"{name} {kind}", cases, with_peers)
                chosen += len(cases)
                measured += len(rows)
                if name == "published" and len(cases) == len(every):
                    judge_published(bench, kind, len(cases), rows)
    if not chosen:
        raise BenchError(f"no problem matches {', '.join(bench.only)}")
    if measured < chosen:
        raise BenchError(f"{chosen - measured} of {chosen} problems could not be run")
