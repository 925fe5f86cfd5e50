"""The networks and the matrix product in PyTorch, each in its fastest fair spelling."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import torch
from harness import Bench, BenchError
from networks import Array, Network

VERSION: str = torch.__version__
WARM_UP_CALLS = 3
functional = torch.nn.functional

Work = Callable[[], object]


def prepare(bench: Bench, math_mode: str = "f32") -> str:
    """Sets PyTorch's math mode, and gives its name for the device."""
    if not bench.on_cpu and not torch.cuda.is_available():
        raise BenchError("this PyTorch cannot use the GPU")
    torch.set_float32_matmul_precision("high" if math_mode == "tf32" else "highest")
    torch.backends.cudnn.allow_tf32 = math_mode == "tf32"
    torch.backends.cudnn.benchmark = True
    # On one fixed batch, Adam's moments decay until they are denormal, which a CPU is slow at.
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    return "cpu" if bench.on_cpu else "cuda"


def describe(bench: Bench) -> str:
    if prepare(bench) == "cpu":
        return f"{torch.get_num_threads()} threads"
    return str(torch.cuda.get_device_name())


def time_calls(work: Work, device: str, count: int) -> float:
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    wait()
    began = time.perf_counter()
    for _ in range(count):
        work()
    wait()
    return time.perf_counter() - began


def warmed(work: Work, device: str) -> Work:
    """On a GPU, gives the replay of a CUDA graph."""
    if device == "cpu":
        time_calls(work, device, WARM_UP_CALLS)
        return work
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        time_calls(work, device, WARM_UP_CALLS)
    with torch.cuda.graph(graph, stream=stream):
        work()
    graph.captured = work  # a graph does not keep the tensors that it reads alive
    replay: Work = graph.replay
    return replay


def build(network: Network, device: str) -> Any:
    layers: OrderedDict[str, Any] = OrderedDict()
    for number, (inputs, units) in enumerate(pairwise(network.sizes), 1):
        layers[f"fc{number}"] = torch.nn.Linear(inputs, units)
        layers[f"relu{number}"] = torch.nn.ReLU(inplace=True)
    layers.popitem()
    return torch.nn.Sequential(layers).to(device)


def log_cosh(y: Any, t: Any) -> Any:
    return torch.logaddexp(y - t, t - y).sum() / len(y) - y.shape[1] * math.log(2)


def euclidean(y: Any, t: Any) -> Any:
    return functional.mse_loss(y, t, reduction="sum") / (2 * len(y))


def focal(y: Any, labels: Any) -> Any:
    surprise = functional.cross_entropy(y, labels, reduction="none")
    return (torch.expm1(-surprise) ** 2 * surprise).mean()


LOSSES: dict[str, Callable[[Any, Any], Any]] = {
    "log_cosh": log_cosh,
    "euclidean": euclidean,
    "cross_entropy": functional.cross_entropy,
    "focal": focal,
}


def place_batch(network: Network, batch: tuple[Array, Array], device: str) -> tuple[Any, Any]:
    x, t = (torch.tensor(array, device=device) for array in batch)
    if t.ndim == 1 and network.loss == "euclidean":
        t = functional.one_hot(t, network.sizes[-1]).float()
    return x, t


def loss_of(network: Network, weights: Mapping[str, Array], batch: tuple[Array, Array]) -> float:
    model = build(network, "cpu")
    model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    x, t = place_batch(network, batch, "cpu")
    with torch.no_grad():
        return float(LOSSES[network.loss](model(x).double(), t if t.ndim == 1 else t.double()))


class Steps:
    """Fused Adam on one batch, which stays on the device. Each step computes its loss."""

    def __init__(
        self, model: Any, batch: tuple[Any, Any], loss: Callable[[Any, Any], Any], device: str
    ) -> None:
        self.model, self.device = model, device
        self.x, self.t = batch
        self.adam = torch.optim.Adam(model.parameters(), fused=True, capturable=device == "cuda")
        self.loss: Callable[[Any, Any], Any] = lambda x, t: loss(model(x), t)

    def warm(self, step: Work) -> None:
        self.step = warmed(step, self.device)

    def step_any_loss(self) -> None:
        self.adam.zero_grad()
        self.loss(self.x, self.t).backward()
        self.adam.step()

    def time(self, steps: int, epochs: int) -> float:
        """The seconds of a step, in the fastest epoch."""
        seconds = min(time_calls(self.step, self.device, steps) for _ in range(epochs))
        if not all(weights.isfinite().all() for weights in self.model.parameters()):
            raise BenchError("PyTorch's weights are no longer finite")
        return seconds / steps


class TorchSteps(Steps):
    def __init__(
        self, network: Network, batch: tuple[Array, Array], device: str, compiled: bool
    ) -> None:
        placed = place_batch(network, batch, device)
        super().__init__(build(network, device), placed, LOSSES[network.loss], device)
        if compiled:
            torch.compiler.reset()
            self.loss = torch.compile(self.loss, fullgraph=True, dynamic=False)
        by_hand = network.loss == "log_cosh" and not compiled
        self.warm(self.step_log_cosh if by_hand else self.step_any_loss)

    def step_log_cosh(self) -> Any:
        """With the loss's derivative written out, which takes fewer kernels than autograd's."""
        self.adam.zero_grad()
        y = self.model(self.x)
        error = y.detach() - self.t
        total = torch.logaddexp(error, -error).sum()
        y.backward(error.tanh_().div_(len(y)))
        self.adam.step()
        return total


def product_timer(a: Array, b: Array, device: str, math_mode: str) -> Callable[[int], float]:
    """Times so many products. bf16 goes through autocast, since the matrices are f32."""
    left, right = (torch.tensor(matrix, device=device) for matrix in (a, b))

    def multiply() -> Any:
        with torch.autocast(device, torch.bfloat16, math_mode == "bf16", cache_enabled=False):
            return left @ right

    return partial(time_calls, warmed(multiply, device), device)
