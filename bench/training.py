"""A whole training step, beside PyTorch's in the same math mode."""

from dataclasses import replace
from functools import partial

from figures import duration
from harness import Bench, BenchError, Timer, best_times, show
from networks import (
    NARROW,
    WIDE,
    Examples,
    Network,
    ScreeSteps,
    make_examples,
    model_path,
    read_weights,
)

HEAD = Network("head", (128, 10_000), 256, "euclidean")

CPU_TARGETS = {"wide/f32": 1.3, "narrow/f32": 3}
GPU_TARGETS = {"wide/f32": 1.5, "wide/tf32": 1.5, "narrow/f32": 2, "narrow/tf32": 3}
# Of an epoch, on a CPU and on a GPU: enough that the one wait at its end does not count.
STEPS = {"wide": (100, 200), "narrow": (8, 32), "head": (20, 100)}
LOSS_TOLERANCES = {"f32": 1e-4, "tf32": 1e-2, "bf16": 5e-2}


def count_steps(bench: Bench, network: Network) -> int:
    return 2 if bench.quick else STEPS[network.name][not bench.on_cpu]


def count_epochs(bench: Bench) -> int:
    return 1 if bench.quick else 3 if bench.on_cpu else 10


def show_peer(bench: Bench) -> None:
    if not bench.peers:
        show("PyTorch", "skipped", "--no-peers")
        return
    import torch_peer  # late, so that the other benchmarks run without PyTorch

    show("PyTorch", torch_peer.VERSION, torch_peer.describe(bench))


def peer_timer(
    bench: Bench, network: Network, examples: Examples, math: str, compiled: bool
) -> Timer:
    import torch_peer

    peer = torch_peer.TorchSteps(network, examples.batch, torch_peer.prepare(bench, math), compiled)
    return partial(peer.time, examples.steps, count_epochs(bench))


def check_same_loss(scree: ScreeSteps, wanted: float) -> None:
    """Makes sure that the two have been timed on the same network."""
    if not abs(scree.batch_loss - wanted) <= LOSS_TOLERANCES[scree.math] * max(wanted, 1):
        raise BenchError(
            f"with scree's weights, its loss is {scree.batch_loss}, PyTorch's {wanted}"
        )


def time_steps(
    bench: Bench, network: Network, examples: Examples, math: str, with_compile: bool
) -> dict[str, float]:
    """Prints and gives the seconds of a step of scree, and of those peers that were run."""
    scree = ScreeSteps(bench, network, examples, math, count_epochs(bench))
    timers: dict[str, Timer] = {"scree": scree.time}
    if bench.peers and math != "bf16":
        timers["PyTorch"] = peer_timer(bench, network, examples, math, compiled=False)
    if "PyTorch" in timers and with_compile:
        try:
            timers["torch.compile"] = peer_timer(bench, network, examples, math, compiled=True)
        except RuntimeError as error:  # it needs a compiler, which the rest does not
            show(f"{math}: torch.compile", "failed", str(error).strip().splitlines()[0])
    times = best_times(timers, bench.repeats if bench.on_cpu else 1)
    if bench.peers:
        import torch_peer

        weights = read_weights(model_path(bench, network))
        check_same_loss(scree, torch_peer.loss_of(network, weights, examples.batch))
    show_times(bench, scree, math, times)
    return times


def show_times(bench: Bench, scree: ScreeSteps, math: str, times: dict[str, float]) -> None:
    if scree.math != math:
        show(f"{math}: scree's real mode", scree.math, "it finds no tensor cores")
    for who, seconds in times.items():
        replayed = who != "scree" and not bench.on_cpu
        remark = "as a CUDA graph" if replayed else "eager" if "PyTorch" in who else ""
        show(f"{math}: {who}", f"{seconds * 1e6:,.1f} us", remark)


def report_step(bench: Bench, title: str, times: dict[str, float], least: float | None) -> None:
    """`least` is the target beside PyTorch."""
    if len(times) == 1:
        bench.note(f"{title}: a step", duration(times["scree"]))
    for peer, target in (("PyTorch", least), ("torch.compile", None)):
        if peer in times:
            bench.judge_speed(f"{title}: speed over {peer}", times["scree"], times[peer], target)


def measure(bench: Bench) -> None:
    show_peer(bench)
    targets = CPU_TARGETS if bench.on_cpu else GPU_TARGETS
    chosen = {
        network: modes
        for network in (WIDE, NARROW)
        if (modes := [math for math in bench.math_modes if bench.wants(f"{network.name}/{math}")])
    }
    if not chosen:
        raise BenchError(f"no network or math mode matches {', '.join(bench.only)}")
    for network, modes in chosen.items():
        examples = make_examples(bench, network, count_steps(bench, network))
        show(network.name, f"{examples.steps} steps an epoch", str(network))
        for math in modes:
            times = time_steps(bench, network, examples, math, bench.torch_compile)
            title = f"{network.name.capitalize()}, {math}"
            report_step(bench, title, times, targets.get(f"{network.name}/{math}"))


def measure_classes(bench: Bench) -> None:
    """What a loss by row costs over 10,000 classes, beside a loss by element."""
    show_peer(bench)
    examples = make_examples(bench, HEAD, count_steps(bench, HEAD), labels=True)
    seconds = {}
    for loss in ("euclidean", "cross_entropy", "focal"):
        show(loss, f"{examples.steps} steps an epoch", str(HEAD))
        times = time_steps(bench, replace(HEAD, loss=loss), examples, "f32", with_compile=False)
        seconds[loss] = times["scree"]
        title = f"10,000 classes, {loss}"
        report_step(bench, title, times, None)
        if loss != "euclidean":
            ratio = seconds[loss] / seconds["euclidean"]
            bench.note(f"{title}: time over euclidean's", f"{ratio:.2f}")
