"""Momentum descent: scree beside JAX, a hand-written kernel and the device's peak rate."""

import math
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


def per_step(timer: Timer, starts: int, steps: int) -> Timer:
    return lambda: timer() / (starts * steps)


def prepare_jax(
    bench: Bench, problem: Problem, starts: int, steps: int, ends: Points
) -> tuple[Timer, str]:
    """JAX's rate depends on how much state a step passes over, so it gets its best size too."""

    def timer(spelling: Spelling, rows: int, length: int) -> Timer:
        points = random_points(rows, problem.variables)
        descent = JaxDescent(bench.device_kind, problem, spelling, points, length)
        return per_step(descent.time, rows, length)

    short = trial_steps(steps)
    spelling = fastest({each: timer(each, starts, short) for each in SPELLINGS}, 2)
    sizes = {rows: timer(spelling, rows, short) for rows in (starts // 4, starts, 2 * starts)}
    rows = fastest(sizes, 2)
    checked = random_points(len(ends), problem.variables)
    descent = JaxDescent(bench.device_kind, problem, spelling, checked, CHECKED_STEPS)
    check_agreement("JAX", ends, descent.ends())
    length = STEPS_UNIT * math.ceil(bench.run_seconds / (sizes[rows]() * rows * STEPS_UNIT))
    return timer(spelling, rows, length), f"{spelling}, {rows} starts, version {VERSION}"


def prepare_hand(
    bench: Bench, problem: Problem, starts: Points, steps: int, ends: Points
) -> tuple[Timer, hand_descent.Tuning]:
    hand = hand_descent.HandDescent(bench, problem, starts)
    trials = {
        each: partial(hand.time, each, trial_steps(steps)) for each in hand_descent.tunings(bench)
    }
    best = fastest(trials, bench.repeats)
    check_agreement("hand-written", ends, hand.ends(best, CHECKED_STEPS))
    return per_step(partial(hand.time, best, steps), len(starts), steps), best


def measure(bench: Bench, problem: Problem) -> None:
    starts = random_points(count_starts(bench), problem.variables)
    ends = scree_ends(bench, problem, starts[:CHECKED_STARTS])
    scree = partial(time_scree, bench, problem, len(starts))
    steps = long_enough(scree, bench.run_seconds, STEPS_UNIT)
    show("starts x steps", f"{len(starts)} x {steps}")

    timers = {"scree": per_step(partial(scree, steps), len(starts), steps)}
    remarks = {"scree": ""}
    timers["JAX"], remarks["JAX"] = prepare_jax(bench, problem, len(starts), steps, ends)
    if bench.baseline.is_file():
        timers["hand-written"], tuning = prepare_hand(bench, problem, starts, steps, ends)
        remarks["hand-written"] = str(tuning)
    else:
        show("hand-written", "skipped", f"there is no {bench.baseline}")
    timers["peak"], peak_instructions = prepare_peak(bench)
    times = best_times(timers, bench.repeats)

    for name, remark in remarks.items():
        show(name, f"{1 / times[name]:.3e} steps/s", remark)
    peak = peak_instructions / times["peak"]
    needed = problem.multiplications if bench.on_cpu else problem.instructions
    show("peak", f"{peak:.3e} FMA/s")
    title = problem.name.capitalize()
    bench.note(f"{title}: steps a second", f"{1 / times['scree']:.2e}")
    for peer, target in (("JAX", 4.0 if bench.on_cpu else 2.5), ("hand-written", 1.0)):
        if peer in times:
            bench.judge_ratio(f"{title}: speed over {peer}", times[peer] / times["scree"], target)
    share = needed / times["scree"] / peak
    bench.note(f"{title}: share of the peak (the aim is 90%)", f"{share:.0%}", f"{needed} a step")
