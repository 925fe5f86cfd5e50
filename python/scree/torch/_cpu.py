"""A loss on CPU tensors: the calls of cpu_kernels.h."""

import ctypes
import functools
from ctypes import c_bool, c_double, c_float, c_size_t, c_uint, c_void_p

import torch

from ._compiler import load_library
from ._formula import Task, read_part


@functools.cache
def _parallel_runner() -> c_void_p | None:
    """PyTorch's own threads. A second pool would compete with them while they spin."""
    runner = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
    return None if runner is None else ctypes.cast(runner, c_void_p)


class Kernels:
    def __init__(self, task: Task) -> None:
        by_row = task.formula.by_row
        settings = {"BY_ROW": by_row, "EACH": task.each, "SLOPE": task.slope, "LABELS": task.labels}
        source = task.formula.source("c", task.real, settings) + read_part("cpu_kernels.h")
        # A row's maximum is found again by comparing, and exp may differ in vectors and alone.
        compares_across_loops = by_row and "FP_CONTRACT OFF" in source
        self._forward = load_library(source, vector_math=not compares_across_loops).forward
        self._forward.argtypes = [*[c_void_p] * 5, c_size_t, c_size_t, c_double, c_void_p, c_uint]
        self._forward.restype = c_bool
        self._params = (c_double if task.real is torch.float64 else c_float) * len(task.params)

    def run(
        self, task: Task, y: torch.Tensor, t: torch.Tensor, slope: torch.Tensor | None
    ) -> torch.Tensor:
        by_row = task.formula.by_row
        columns = y.shape[-1] if by_row else 1
        y, t = y.to(task.real), t.to(torch.int64 if task.labels else task.real)
        if task.labels:
            for label in map(int, torch.aminmax(t)):
                if not 0 <= label < columns:
                    raise IndexError(f"the label {label} is not a class from 0 to {columns - 1}")
        losses = y.new_empty((y.shape[:-1] if by_row else y.shape) if task.each else ())
        finished = self._forward(
            y.data_ptr(),
            t.data_ptr(),
            self._params(*task.params),
            losses.data_ptr(),
            None if slope is None else slope.data_ptr(),
            y.numel() // columns,
            columns,
            task.factor,
            _parallel_runner(),
            torch.get_num_threads(),
        )
        if not finished:
            raise MemoryError("there is not enough memory for the loss")
        return losses

    def scale(self, slope: torch.Tensor, upstream: torch.Tensor) -> None:
        if upstream.item() != 1:
            slope.mul_(upstream)


def kernels_for(task: Task) -> Kernels:
    key = (task.real, task.labels, task.each, task.slope)
    kernels: Kernels | None = task.formula.kernels.get(key)
    if kernels is None:
        kernels = task.formula.kernels[key] = Kernels(task)
    return kernels
