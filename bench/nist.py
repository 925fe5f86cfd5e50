"""NIST's certified nonlinear regressions, from both of their starts, with no flags."""

import json
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case, is_chosen, load_cases
from harness import Bench, BenchError, run, show, time_command

QUICK = ("fit/Lanczos1", "fit/Misra1a", "fit/Nelson")
CERTIFIED_DIGITS = 11
PARAMETER_DIGITS, ERROR_DIGITS = 6, 4
FEWER_ERROR_DIGITS = {"Lanczos1": 2}  # its residuals are near rounding
GUESS_LINE = re.compile(r"^var b(\d+) = .*$", re.MULTILINE)


@dataclass(frozen=True)
class Outcome:
    name: str
    parameter_digits: float = 0
    error_digits: float = 0
    first_seconds: float = 0
    warm_seconds: float = 0
    fault: str = ""
    ran: bool = True

    @property
    def has_parameters(self) -> bool:
        return not self.fault and self.parameter_digits >= PARAMETER_DIGITS

    @property
    def has_errors(self) -> bool:
        wanted = FEWER_ERROR_DIGITS.get(self.name, ERROR_DIGITS)
        return not self.fault and self.error_digits >= wanted


def least_digits(found: Any, certified: list[float]) -> float:
    gap = np.abs(np.array(found, float) / certified - 1).max()
    return float(-np.log10(max(gap, 10**-CERTIFIED_DIGITS))) if gap < 1 else 0


def write_second_start(bench: Bench, case: Case) -> Path:
    start = case.answer["start2"]
    text, count = GUESS_LINE.subn(
        lambda line: f"var b{line[1]} = {start[int(line[1]) - 1]!r}", case.path.read_text()
    )
    if count != len(start):
        raise BenchError(f"{case.path} has {count} guesses, and its second start {len(start)}")
    path = bench.scratch / case.path.name
    path.write_text(text)
    return path


def fit(bench: Bench, case: Case, start: int) -> Outcome:
    source = case.path if start == 1 else write_second_start(bench, case)
    command = bench.fit_command(source, case.path.with_suffix(".csv"))
    began = time.perf_counter()
    result = json.loads(run(command))
    seconds = time.perf_counter() - began, time_command(command)
    best = result.get("best") or {}
    parameters, errors = (least_digits(best.get(key), case.answer[key]) for key in ("x", "stderr"))
    fault = "" if result["status"] == "converged" else result["status"]
    return Outcome(case.name, parameters, errors, *seconds, fault)


def print_line(label: str, cells: list[str], remark: str = "") -> None:
    print(
        f"  {label:<16}{''.join(f'{cell:>12}' for cell in cells)}   {remark}".rstrip(), flush=True
    )


def measure_case(bench: Bench, case: Case, start: int) -> Outcome:
    """A problem on which scree fails does not stop the rest."""
    try:
        outcome = fit(bench, case, start)
    except BenchError as error:
        print_line(case.name, [], f"FAILED: {str(error).rstrip()}")
        return Outcome(case.name, ran=False)
    digits = [f"{outcome.parameter_digits:.1f}", f"{outcome.error_digits:.1f}"]
    remark = outcome.fault or ("" if outcome.has_parameters and outcome.has_errors else "too few")
    print_line(case.name, [*digits, f"{outcome.warm_seconds:.3f}"], remark)
    return outcome


def measure_start(bench: Bench, cases: list[Case], start: int) -> list[Outcome]:
    print()
    print_line(f"start {start}, digits", ["parameters", "errors", "warm, s"])
    outcomes = [measure_case(bench, case, start) for case in cases]
    first = f"{sum(each.first_seconds for each in outcomes):.2f} s for the runs before those"
    show("whole processes, warm", f"{sum(each.warm_seconds for each in outcomes):.2f} s", first)
    return outcomes


def judge_digits(bench: Bench, outcomes: list[Outcome]) -> None:
    parameters = [(each.parameter_digits, each.name, each.has_parameters) for each in outcomes]
    errors = [(each.error_digits, each.name, each.has_errors) for each in outcomes]
    for part, digits, fits in (
        ("parameters", PARAMETER_DIGITS, parameters),
        ("standard errors", ERROR_DIGITS, errors),
    ):
        good = sum(enough for _, _, enough in fits)
        fewest, name, _ = min(fits)
        label, detail = f"NIST: {part} to {digits} digits", f"{name} has {fewest:.1f}"
        bench.judge(label, f"{good} of {len(fits)}", "all", good == len(fits), detail)


def measure(bench: Bench) -> None:
    folder = bench.shared / "problems"
    if not (folder / "fit").is_dir():
        show("NIST's problems", "skipped", f"there is no {folder / 'fit'}")
        return
    cases = [case for case in load_cases(folder, "fit") if is_chosen(bench, case, QUICK)]
    if not cases:
        show("NIST's problems", "skipped", "none is chosen")
        return
    show("device", bench.device_kind, bench.device_name)
    for name, digits in FEWER_ERROR_DIGITS.items():
        show(f"{name}'s errors need only", f"{digits} digits")
    outcomes = [each for start in (1, 2) for each in measure_start(bench, cases, start)]
    judge_digits(bench, outcomes)
    if failed := sum(not each.ran for each in outcomes):
        raise BenchError(f"{failed} of {len(outcomes)} fits could not be run")
