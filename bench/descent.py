"""Momentum descent: scree beside JAX, a hand-written kernel and the device's peak rate."""

from functools import partial

import hand_descent
import numpy as np
from harness import Bench, BenchError, Timer, best_times, fastest, long_enough, show
from jax_descent import SPELLINGS, VERSION, JaxDescent, Spelling
from peak import prepare_peak
from problems import Points, Problem, random_points

STEPS_UNIT = 20  # every spelling's unrolling divides it
TRIAL_SHARE = 20  # a spelling or a tuning is chosen on this fraction of the steps

# Few steps, since a long descent magnifies rounding.
CHECKED_STARTS = 64
CHECKED_STEPS = STEPS_UNIT
CHECKED_TOLERANCE = 1e-3


def count_starts(bench: Bench) -> int:
    usual = 6144 * bench.compute_units if bench.on_cpu or bench.quick else 3 << 19
    return -(-(bench.starts or usual) // hand_descent.STARTS_UNIT) * hand_descent.STARTS_UNIT


def time_scree(bench: Bench, problem: Problem, starts: int, steps: int) -> float:
    result = bench.minimize(*problem.arguments(steps), "--starts", starts, "--start-in", "0,1")
    if result["evaluations"] != starts * steps:
        raise BenchError(f"{starts} starts x {steps} steps made {result['evaluations']} gradients")
    return float(result["seconds"]["search"])


def scree_ends(bench: Bench, problem: Problem, starts: Points) -> Points:
    first, last = bench.scratch / "starts.npy", bench.scratch / "ends.npy"
    np.save(first, starts)
    bench.minimize(*problem.arguments(CHECKED_STEPS), "--init", first, "--output", last)
    return np.asarray(np.load(last), np.float32)


def check_agreement(peer: str, ours: Points, theirs: Points) -> None:
    gap = np.abs(ours - theirs[: len(ours)]).max()
    if not gap <= CHECKED_TOLERANCE:
        raise BenchError(f"the end points of scree and of {peer} differ by {gap:.2g}")
    show(f"end points against {peer}", f"{gap:.1e}", "the largest difference")


def trial_steps(steps: int) -> int:
    return STEPS_UNIT * max(steps // (TRIAL_SHARE * STEPS_UNIT), 1)


def prepare_jax(
    bench: Bench, problem: Problem, starts: Points, steps: int, ends: Points
) -> tuple[Timer, Spelling]:
    compiled = partial(JaxDescent, bench.device_kind, problem)
    trials = {each: compiled(each, starts, trial_steps(steps)).time for each in SPELLINGS}
    best = fastest(trials, 2)
    check_agreement("JAX", ends, compiled(best, starts[: len(ends)], CHECKED_STEPS).ends())
    return compiled(best, starts, steps).time, best


def prepare_hand(
    bench: Bench, problem: Problem, starts: Points, steps: int, ends: Points
) -> tuple[Timer, hand_descent.Tuning]:
    hand = hand_descent.HandDescent(bench, problem, starts)
    trials = {
        each: partial(hand.time, each, trial_steps(steps)) for each in hand_descent.tunings(bench)
    }
    best = fastest(trials, bench.repeats)
    check_agreement("hand-written", ends, hand.ends(best, CHECKED_STEPS))
    return partial(hand.time, best, steps), best


def measure(bench: Bench, problem: Problem) -> None:
    starts = random_points(count_starts(bench), problem.variables)
    ends = scree_ends(bench, problem, starts[:CHECKED_STARTS])
    scree = partial(time_scree, bench, problem, len(starts))
    steps = long_enough(scree, bench.run_seconds, STEPS_UNIT)
    show("starts x steps", f"{len(starts)} x {steps}")

    timers: dict[str, Timer] = {"scree": partial(scree, steps)}
    timers["JAX"], spelling = prepare_jax(bench, problem, starts, steps, ends)
    remarks = {"scree": "", "JAX": f", {spelling}, version {VERSION}"}
    if bench.baseline.is_file():
        timers["hand-written"], tuning = prepare_hand(bench, problem, starts, steps, ends)
        remarks["hand-written"] = f", {tuning}"
    else:
        show("hand-written", "skipped", f"there is no {bench.baseline}")
    timers["peak"], peak_instructions = prepare_peak(bench)
    times = best_times(timers, bench.repeats)

    work = len(starts) * steps
    for name, remark in remarks.items():
        show(name, f"{work / times[name]:.3e} steps/s", f"{times[name]:.2f} s{remark}")
    peak = peak_instructions / times["peak"]
    share = work / times["scree"] * problem.instructions / peak
    show("peak", f"{peak:.3e} FMA/s")
    show("share of peak", f"{share:.0%}", f"aim 90%, at {problem.instructions} instructions a step")
    for peer, target in (("JAX", 4.0 if bench.on_cpu else 2.5), ("hand-written", 1.0)):
        if peer in times:
            ratio = times[peer] / times["scree"]
            bench.judge(f"scree / {peer}", f"{ratio:.2f}", f"at least {target}", ratio >= target)
