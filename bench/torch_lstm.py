"""Recurrent networks in PyTorch: the basecaller's shape, and LSTMs of awkward sizes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from harness import Timer
from networks import Array
from torch_peer import WARM_UP_CALLS, time_calls, warmed


def build_basecaller(device: str) -> Callable[[Any], Any]:
    """Takes (steps, batch, features), which is the order that its kernels want."""
    first, second = (torch.nn.LSTM(size, 64, bidirectional=True).to(device) for size in (12, 64))
    sizes = ((128, 64), (128, 64), (64, 1025))
    middle, last, scores = (torch.nn.Linear(*each).to(device) for each in sizes)

    def network(x: Any) -> Any:
        with torch.inference_mode():
            hidden = middle(first(x)[0]).tanh_()
            return scores(last(second(hidden)[0]).tanh_()).softmax(-1)

    return network


def basecaller_timers(features: Array, copies: int, device: str) -> dict[str, Timer]:
    """Each starts from the host's memory. The keys say where the outputs end."""
    torch.backends.cudnn.allow_tf32 = False
    network = build_basecaller(device)
    x = torch.from_numpy(features)[:, None].repeat(1, copies, 1)
    works: dict[str, Callable[[], object]] = {"new memory": lambda: network(x.to(device)).cpu()}
    if device == "cuda":
        x, sent = x.pin_memory(), x.to(device)
        pinned = network(sent).cpu().pin_memory()
        works["device"] = lambda: network(sent.copy_(x, non_blocking=True))
        works["device, CUDA graph"] = warmed(works["device"], device)
        works["pinned memory, reused"] = lambda: pinned.copy_(works["device"]())
    for work in works.values():
        time_calls(work, device, WARM_UP_CALLS)
    return {place: partial(time_calls, work, device, 1) for place, work in works.items()}


def differentiate(
    x: Array, t: Array, units: int, both: bool
) -> tuple[dict[str, Array], Array, dict[str, Array]]:
    """The weights of a new LSTM named `rnn`, its outputs, and the Euclidean loss's gradient."""
    lstm = torch.nn.LSTM(x.shape[2], units, batch_first=True, bidirectional=both)
    weights = {f"rnn.{name}": w.detach().numpy().copy() for name, w in lstm.named_parameters()}
    y = lstm.double()(torch.from_numpy(x).double())[0]
    ((y - torch.from_numpy(t)).square().sum() / 2 / len(x)).backward()
    gradient = {f"rnn.{name}": w.grad.numpy() for name, w in lstm.named_parameters()}
    return weights, y.detach().numpy(), gradient
