"""scree.torch.loss, forward and backward, beside eager PyTorch and torch.compile."""

import math
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from figures import duration
from harness import ROOT, Bench, BenchError, best_times, show
from torch import Tensor

Spelling = Callable[[Tensor, Tensor], Tensor]
Key = tuple[str, int]  # who, and which spelling

OVER_EAGER = 3.0
OVER_COMPILED = 0.95  # level, within the noise
TOLERANCE = 1e-4  # of the loss, and of the gradient's greatest element


def log_cosh_plain(y: Tensor, t: Tensor) -> Tensor:
    """Overflows beyond 89, unlike scree's, but has the fewest steps."""
    return (y - t).cosh().log().sum() / len(y)


def log_cosh_stable(y: Tensor, t: Tensor) -> Tensor:
    d = y - t
    return ((d + F.softplus(-2 * d)).sum() - math.log(2) * y.numel()) / len(y)


def binary_focal_from_entropy(y: Tensor, t: Tensor) -> Tensor:
    entropy = F.binary_cross_entropy_with_logits(y, t, reduction="none")
    return (torch.expm1(-entropy).square() * entropy).sum() / len(y)


def binary_focal_from_margin(y: Tensor, t: Tensor) -> Tensor:
    margin = torch.addcmul(y, y, t, value=-2)
    return (margin.sigmoid().square() * F.softplus(margin)).sum() / len(y)


def focal_of_rows(y: Tensor, t: Tensor) -> Tensor:
    log_p = y.log_softmax(-1)
    return -(t * log_p.expm1().square() * log_p).sum() / len(y)


def focal_of_labels(y: Tensor, t: Tensor) -> Tensor:
    entropy = F.cross_entropy(y, t, reduction="none")
    return (torch.expm1(-entropy).square() * entropy).mean()


def normal(y: Tensor) -> Tensor:
    return torch.randn_like(y)


def binary(y: Tensor) -> Tensor:
    return (torch.rand_like(y) < 0.3).float()


def distributions(y: Tensor) -> Tensor:
    return torch.randn_like(y).softmax(-1)


def labels(y: Tensor) -> Tensor:
    return torch.randint(y.shape[-1], y.shape[:-1], device=y.device)


@dataclass(frozen=True)
class Case:
    """`widths` are the lengths of a row, with 0 for a flat tensor and -4 for four long rows."""

    name: str
    source: str
    spellings: tuple[Spelling, ...]
    make_targets: Callable[[Tensor], Tensor]
    widths: tuple[int, ...]
    has_target: bool = True


ANY_WIDTH = (0, 1, 1024, -4)
ROW_WIDTHS = (16, 1024, -4)
BINARY_FOCALS = (binary_focal_from_entropy, binary_focal_from_margin)
PARAM_FOCAL = """param gamma = 2
loss(y, t) = (1 - t)*sigmoid(y)^gamma*softplus(y) + t*sigmoid(-y)^gamma*softplus(-y)"""
CASES = (
    Case("log_cosh", "log_cosh", (log_cosh_plain, log_cosh_stable), normal, ANY_WIDTH),
    Case("binary_focal", "binary_focal", BINARY_FOCALS, binary, ANY_WIDTH),
    Case("param_focal", PARAM_FOCAL, BINARY_FOCALS, binary, (0,)),
    Case("focal", "focal", (focal_of_rows,), distributions, ROW_WIDTHS),
    Case("labels", "focal", (focal_of_labels,), labels, ROW_WIDTHS, has_target=False),
)


def shape_of(elements: int, width: int) -> tuple[int, ...]:
    if width == 0:
        return (elements,)
    return (elements // width, width) if width > 0 else (-width, elements // -width)


def make_loss(bench: Bench, source: str) -> Any:
    """From this checkout, on the library beside the program that is measured."""
    library = Path(bench.program).with_name("libscree.so")
    if library.exists():
        os.environ.setdefault("SCREE_LIBRARY", str(library))
    if str(ROOT / "python") not in sys.path:
        sys.path.insert(0, str(ROOT / "python"))
    import scree.torch

    return scree.torch.loss(source)


def step(loss: Spelling, y: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
    y.grad = None
    result = loss(y, t)
    result.backward()
    return result.detach(), y.grad


def check(name: str, got: tuple[Tensor, Tensor], exact: tuple[Tensor, Tensor]) -> None:
    for part, ours, theirs in zip(("loss", "gradient"), got, exact, strict=True):
        error = ((ours - theirs).abs().max() / theirs.abs().max()).item()
        if not error <= TOLERANCE:
            raise BenchError(f"the {part} from {name} is off by {error:.1e}")


def time_calls(call: Callable[[], object], count: int, on_cpu: bool) -> float:
    """The wall time of one, with Python's part."""
    wait = torch.cpu.synchronize if on_cpu else torch.cuda.synchronize
    wait()
    began = time.perf_counter()
    for _ in range(count):
        call()
    wait()
    return (time.perf_counter() - began) / count


def captured(loss: Spelling, y: Tensor, t: Tensor) -> Callable[[], object]:
    graph = torch.cuda.CUDAGraph()
    leaf = y.detach().requires_grad_()
    with torch.cuda.graph(graph):
        step(loss, leaf, t)
    return partial(torch.cuda.CUDAGraph.replay, graph)


def report(bench: Bench, case: Case, label: str, way: str, times: dict[Key, float]) -> None:
    """The summary keeps a case's worst shape."""
    best = {
        kind: min(each for (other, _), each in times.items() if other == kind) for kind, _ in times
    }
    peers = ", ".join(
        f"{kind} {' or '.join(f'{times[key] * 1e3:.3f}' for key in times if key[0] == kind)}"
        for kind in best
        if kind != "scree"
    )
    show(f"{label}, {way}", f"{best['scree'] * 1e3:.3f} ms", peers)
    for kind, least in (("eager", OVER_EAGER), ("compiled", OVER_COMPILED)):
        if kind in best:
            target = least if case.has_target and not bench.on_cpu else None
            title = f"{case.name}, {way}: speed over {kind}"
            bench.judge_speed(title, best["scree"], best[kind], target)


def race(bench: Bench, case: Case, shape: tuple[int, ...], label: str) -> None:
    torch.manual_seed(0)
    y = (2 * torch.randn(shape, device="cpu" if bench.on_cpu else "cuda")).requires_grad_()
    t = case.make_targets(y.detach())
    losses: dict[Key, Spelling] = {("scree", 0): make_loss(bench, case.source)}
    torch.compiler.reset()
    for number, spelling in enumerate(case.spellings if bench.peers else ()):
        losses["eager", number] = spelling
        if bench.torch_compile:
            losses["compiled", number] = torch.compile(spelling, dynamic=False)

    wide = t.double() if t.is_floating_point() else t
    exact = step(case.spellings[0], y.detach().double().requires_grad_(), wide)
    check("scree", step(losses["scree", 0], y, t), exact)
    for (kind, _), loss in losses.items():
        result, _ = step(loss, y, t)
        if not abs(result / exact[0] - 1) < 100 * TOLERANCE:  # their long sums lose digits
            raise BenchError(f"the {kind} loss is {result.item()}, not {exact[0].item()}")

    count = 2 if bench.on_cpu or bench.quick else 50
    steps = {key: partial(step, loss, y, t) for key, loss in losses.items()}

    def time_all(way: str, calls: Mapping[Key, Callable[[], object]]) -> None:
        timers = {
            key: partial(time_calls, call, count, bench.on_cpu) for key, call in calls.items()
        }
        report(bench, case, label, way, best_times(timers, 2 * bench.repeats))

    time_all("from Python", steps)
    if not bench.on_cpu:
        with torch.autograd.set_multithreading_enabled(False):
            time_all("autograd on one thread", steps)
        time_all("in a CUDA graph", {key: captured(loss, y, t) for key, loss in losses.items()})


def note_floor(bench: Bench) -> None:
    """What PyTorch takes for any step, most of it to wake the thread that runs backward passes."""
    y = torch.ones(1, device="cuda", requires_grad=True)
    timer = partial(time_calls, partial(step, lambda y, _: y.sum(), y, y), 200, False)
    bench.note(
        "PyTorch's own sum of one element, from Python", duration(min(timer() for _ in range(4)))
    )


def measure(bench: Bench) -> None:
    if not bench.on_cpu and not torch.cuda.is_available():
        raise BenchError("PyTorch finds no CUDA device")
    where = f"{torch.get_num_threads()} threads" if bench.on_cpu else torch.cuda.get_device_name()
    show("PyTorch", torch.__version__, where)
    if not bench.on_cpu:
        note_floor(bench)
    for case in CASES:
        for width in case.widths:
            shape = shape_of(1 << (16 if bench.quick else 24), width)
            label = f"{case.name}/{'x'.join(map(str, shape))}"
            if bench.wants(label):
                race(bench, case, shape, label)
