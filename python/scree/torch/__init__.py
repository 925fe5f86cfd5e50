"""A loss in scree's language as a PyTorch module, with its gradient from the same pass."""

import math
import os
import sys
from collections.abc import Mapping, MutableMapping
from typing import Any

import torch

from .._errors import InputError
from . import _cpu, _cuda
from ._formula import Formula, Params, Task
from ._operands import check_operands, in_memory, shared_order

__all__ = ["Loss", "loss"]

_REDUCTIONS = ("mean", "sum", "none")


def _is_traced() -> bool:
    """A tracer would record the allocations, but not the kernels. Each varies with the version."""
    fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return bool(getattr(torch.jit, "is_tracing", bool)() or getattr(fx, "get_proxy_mode", bool)())


def _evaluate(task: Task, y: torch.Tensor, t: torch.Tensor) -> tuple[Any, Any, Any]:
    """The result, its derivative if that is wanted, and the kernels that made them."""
    slope = torch.empty_like(y, dtype=task.real) if task.slope else None
    if y.numel() == 0:
        shape = (y.shape[:-1] if task.formula.by_row else y.shape) if task.each else ()
        return y.new_full(shape, 0 * task.factor, dtype=task.real), slope, None
    kernels = _cuda.kernels_for(task, y, t) if y.is_cuda else _cpu.kernels_for(task)
    return kernels.run(task, y, t, slope), slope, kernels


class FusedLoss(torch.autograd.Function):  # type: ignore[misc]
    """The forward pass writes the derivative, and the first backward pass gives that away."""

    @staticmethod
    def forward(ctx: Any, y: torch.Tensor, t: torch.Tensor, task: Task) -> torch.Tensor:
        result, ctx.slope, ctx.kernels = _evaluate(task, y, t)
        if task.slope:
            ctx.task, ctx.dtype = task, y.dtype
            ctx.save_for_backward(y, t)
        return result

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        if torch.is_grad_enabled():
            raise RuntimeError("a scree loss has no second derivative, so create_graph must be off")
        task = ctx.task
        slope, ctx.slope = ctx.slope, None
        if slope is None:
            slope = _evaluate(task, *ctx.saved_tensors)[1]
        if ctx.kernels and ctx.dtype is task.real and not task.each:
            ctx.kernels.scale(slope, upstream)
            return slope, None, None
        # A narrow type is rounded to only now, after a gradient scaler's factor.
        out = slope if ctx.dtype is task.real else torch.empty_like(slope, dtype=ctx.dtype)
        by_row = task.each and task.formula.by_row
        return torch.mul(slope, upstream.unsqueeze(-1) if by_row else upstream, out=out), None, None


class Loss(torch.nn.Module):  # type: ignore[misc]
    """What `loss` returns. Call it with an output y and a target t."""

    def __init__(self, formula: Formula, reduction: str) -> None:
        super().__init__()
        self._formula = formula
        self._params = Params(formula.defaults)
        self.reduction = reduction

    @property
    def params(self) -> MutableMapping[str, float]:
        """By name. Setting one takes effect at the next call, and builds nothing."""
        return self._params

    @params.setter
    def params(self, values: Mapping[str, float]) -> None:
        self._params.update(values)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "reduction" and value not in _REDUCTIONS:
            raise InputError(f"reduction must be 'mean', 'sum' or 'none', not {value!r}")
        is_own = name in ("reduction", "params", "training")
        if not is_own and name in self.__dict__.get("_params", ()):
            raise AttributeError(f"set the param through params[{name!r}]")
        super().__setattr__(name, value)

    def extra_repr(self) -> str:
        settings = {"reduction": self.reduction, **self._params}
        return ", ".join(f"{name}={value!r}" for name, value in settings.items())

    def forward(self, y: torch.Tensor, t: torch.Tensor) -> torch.Tensor:
        if torch.compiler.is_compiling():
            return torch.compiler.disable(self._call)(y, t)
        return self._call(y, t)

    def _call(self, y: torch.Tensor, t: torch.Tensor) -> torch.Tensor:
        if _is_traced():
            raise RuntimeError("a scree loss cannot be traced")
        formula, reduction = self._formula, self.reduction
        labels = check_operands(formula, y, t)
        factor = 1.0
        if reduction == "mean" and y.dim() > formula.by_row:
            factor = 1 / y.shape[0] if y.shape[0] else math.nan
        real = torch.float64 if torch.float64 in (y.dtype, t.dtype) else torch.float32
        slope = y.requires_grad and torch.is_grad_enabled()
        each = reduction == "none"
        task = Task(formula, self._params.snapshot(real), real, labels, each, factor, slope)

        y, t = in_memory("y", y), in_memory("t", t)
        if y.is_contiguous() and t.is_contiguous():
            return FusedLoss.apply(y, t, task)
        order = None if formula.by_row else shared_order(y, t)
        if order is None:
            return FusedLoss.apply(y.contiguous(), t.contiguous(), task)
        result = FusedLoss.apply(y.permute(order), t.permute(order), task)
        return result.movedim(tuple(range(y.dim())), order) if each else result


def loss(
    source: str | os.PathLike[str],
    *,
    reduction: str = "mean",
    params: Mapping[str, float] | None = None,
    define: Mapping[str, float | str] | None = None,
) -> Loss:
    """Makes a loss from its text, its `.expr` file, or its name in the standard library.

    "sum" adds up the losses of all elements or rows, "mean" divides that by the length of the
    first axis, and "none" returns each. `params` and `define` set the source's params and consts.
    """
    module = Loss(Formula(source, define), reduction)
    module.params = params or {}
    return module
