"""The search with its default settings, on problems with known answers, beside SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from cases import KINDS, OWN_SET, Case, is_chosen, load_cases
from figures import beside, duration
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
TITLES = {"minimize": "minima", "constrained": "constrained minima", "solve": "systems"}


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


def count_solved(bench: Bench, runs: Sequence[Runs]) -> int:
    """With the worst seed."""
    return min(sum(each.solved[seed] for each in runs) for seed in range(bench.seeds))


def report_peers(bench: Bench, title: str, rows: Sequence[Row], has_target: bool) -> None:
    for name in PEERS:
        runs = [row.peers[name] for row in rows]
        solved = f"{count_solved(bench, runs)} of {len(rows)}"
        bench.note(f"{title}: solved by {name}", solved, duration(total_seconds(runs)))
    ours = total_seconds([row.scree for row in rows])
    annealing = total_seconds([row.peers["dual_annealing"] for row in rows])
    bench.judge(
        f"{title}: time over dual_annealing's",
        f"{ours / annealing:.2f}",
        "under 1" if has_target else "",
        ours < annealing or not has_target,
        beside(ours, annealing),
    )


def report_set(bench: Bench, published: bool, kind: str, count: int, rows: Sequence[Row]) -> None:
    title = f"{'Published' if published else 'Further'} {TITLES[kind]}"
    ours = [row.scree for row in rows]
    solved = count_solved(bench, ours)
    wanted = count - (MISSES_ALLOWED_ON_CPU if kind == "minimize" and bench.on_cpu else 0)
    detail = f"searching for {duration(sum(mean(each.search_seconds) for each in ours))}"
    target, met = (f"at least {wanted}", solved >= wanted) if published else ("", True)
    bench.judge(f"{title}: solved", f"{solved} of {count}", target, met, detail)
    if shared := [row for row in rows if row.peers]:
        report_peers(bench, title, shared, published)
    if not (published and kind == "minimize" and ours):
        return
    if bench.cold:
        colds = sum(each.cold_seconds or 0 for each in ours)
        bench.note(f"{title}: whole processes, cold", duration(colds))
    if not bench.on_cpu:
        longest = max(max(runs.search_seconds) for runs in ours)
        target, met = f"at most {GPU_SEARCH_SECONDS} s", longest <= GPU_SEARCH_SECONDS
        bench.judge(f"{title}: the longest search", duration(longest), target, met)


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
                if len(cases) == len(every):
                    report_set(bench, name == "published", kind, len(cases), rows)
    if not chosen:
        raise BenchError(f"no problem matches {', '.join(bench.only)}")
    if measured < chosen:
        raise BenchError(f"{chosen - measured} of {chosen} problems could not be run")
