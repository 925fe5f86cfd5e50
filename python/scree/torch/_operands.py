"""The checks of a loss's tensors, and their layout for the kernels."""

import torch

from .._errors import InputError
from ._cuda import TYPES
from ._formula import Formula

_PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__


def _check_tensor(name: str, tensor: torch.Tensor) -> None:
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(tensor).__name__}")
    if type(tensor).__torch_dispatch__ is not _PLAIN_DISPATCH:
        raise TypeError(f"{name} must be a plain tensor, not a {type(tensor).__name__}")
    if tensor.layout is not torch.strided or tensor.is_nested:
        raise TypeError(f"{name} must be a dense tensor")
    if tensor.dtype not in TYPES:
        raise TypeError(f"{name} cannot be of type {tensor.dtype}")


def _check_rows(formula: Formula, y: torch.Tensor) -> None:
    if y.dim() == 0:
        raise InputError("a loss by row needs y to have at least one axis")
    columns, allowed = y.shape[-1], formula.columns
    if columns not in allowed:
        limit = f"least {allowed[0]}" if columns < allowed[0] else f"most {allowed[-1]}"
        raise InputError(f"the loss needs rows of at {limit}, and y's last axis has {columns}")


def check_operands(formula: Formula, y: torch.Tensor, t: torch.Tensor) -> bool:
    """Returns whether t holds labels."""
    _check_tensor("y", y)
    _check_tensor("t", t)
    if not y.dtype.is_floating_point:
        raise TypeError(f"y must be of a floating-point type, not {y.dtype}")
    if y.device != t.device:
        raise InputError(f"y is on {y.device} and t on {t.device}; they must be on one device")
    if not (y.is_cuda or y.is_cpu):
        raise InputError(f"the tensors must be on the CPU or a CUDA device, not on {y.device}")
    if t.requires_grad and torch.is_grad_enabled():
        raise InputError("the target t gets no gradient, but requires one; pass t.detach()")
    if formula.by_row:
        _check_rows(formula, y)
    if t.shape == y.shape:
        return False

    like_labels = t.shape == y.shape[:-1] and not t.dtype.is_floating_point
    if like_labels and formula.by_row:
        return True
    if formula.by_row:
        wanted = f", or be integer labels of shape {tuple(y.shape[:-1])}"
    else:
        wanted = "; only a loss by row takes labels" if like_labels else ""
    raise InputError(
        f"t has shape {tuple(t.shape)}, and must have y's shape {tuple(y.shape)}{wanted}"
    )


def in_memory(name: str, tensor: torch.Tensor) -> torch.Tensor:
    """PyTorch negates lazily, and some of its gradients are zeros with no memory behind them."""
    if tensor._is_zerotensor():
        return tensor.clone()
    try:
        storage = tensor.untyped_storage()
    except NotImplementedError:
        raise RuntimeError("a scree loss cannot run under torch.func or vmap") from None
    if tensor.numel() and not storage.nbytes():
        raise InputError(f"the storage of {name} has been freed")
    return tensor.resolve_neg() if tensor.is_neg() else tensor


def shared_order(y: torch.Tensor, t: torch.Tensor) -> list[int] | None:
    """An order of the axes in which both are contiguous, as for channels-last images."""
    order = sorted(range(y.dim()), key=y.stride, reverse=True)
    return order if y.permute(order).is_contiguous() and t.permute(order).is_contiguous() else None
