"""A loss on CUDA tensors: the launches of cuda_kernels.cuh."""

import functools
import struct
from ctypes import c_void_p

import torch

from ._formula import Formula, Task, read_part
from ._nvidia import Gpu, open_gpu

# How each type lies in memory, and what makes a real of it.
TYPES = {
    torch.float64: ("double", "(real)"),
    torch.float32: ("float", "(real)"),
    torch.float16: ("unsigned short", "from_half"),
    torch.bfloat16: ("unsigned short", "from_bfloat16"),
    torch.int64: ("long long", "(real)"),
    torch.int32: ("int", "(real)"),
    torch.int16: ("short", "(real)"),
    torch.int8: ("signed char", "(real)"),
    torch.uint8: ("unsigned char", "(real)"),
    torch.bool: ("unsigned char", "(real)"),
}
ELEMENT_BLOCK = 256
TILE = 2048
SPAN = 16384
LARGEST_BLOCK = 1024
COLUMNS_A_THREAD = 8
NARROWEST_TEAM = 4  # Fewer threads would use too little of each line that they load.
_TOTALLING = struct.Struct("PPNd")
_SCALING = struct.Struct("PPN")


def _divide_up(count: int, unit: int) -> int:
    return -(-count // unit)


def choose_team(formula: Formula, rows: int, columns: int, multiprocessors: int) -> int:
    """The threads of a row: more than a block only where that puts idle multiprocessors to work."""
    if not formula.gains_from_team:
        return 1
    threads = max(_divide_up(columns, COLUMNS_A_THREAD), min(columns, NARROWEST_TEAM))
    wanted = 1 << (threads - 1).bit_length()
    blocks = 1 << (max(multiprocessors // rows, 1).bit_length() - 1)
    return min(wanted, blocks * LARGEST_BLOCK)


def block_for(team: int) -> int:
    if team == 0:
        return ELEMENT_BLOCK
    return 128 if team <= 32 else min(team, LARGEST_BLOCK)


def write_source(task: Task, y: torch.dtype, t: torch.dtype, team: int) -> str:
    settings = {
        **dict(zip(("Y", "WIDEN_Y", "T", "WIDEN_T"), TYPES[y] + TYPES[t], strict=True)),
        **{"BLOCK": block_for(team), "TEAM": team, "TILE": TILE, "SPAN": SPAN},
        **{"EACH": task.each, "SLOPE": task.slope, "LABELS": task.labels},
    }
    loss = task.formula.source("cuda", task.real, settings)
    return read_part("cuda_powers.cuh") + loss + read_part("cuda_kernels.cuh")


@functools.cache
def _load(gpu: Gpu, source: str) -> list[c_void_p]:
    """Copies of a loss share its module."""
    return gpu.load(source, "forward", "total", "scale")


class Kernels:
    """For one device, one pair of types, and one size of team."""

    def __init__(self, gpu: Gpu, task: Task, y: torch.dtype, t: torch.dtype, team: int) -> None:
        self._gpu = gpu
        self._team = team
        self._block = block_for(team)
        self._forward, self._total, self._scale = _load(gpu, write_source(task, y, t, team))
        real = "d" if task.real is torch.float64 else "f"
        self._job = struct.Struct(f"5P2N{1 + len(task.params)}{real}0P")

    def run(
        self, task: Task, y: torch.Tensor, t: torch.Tensor, slope: torch.Tensor | None
    ) -> torch.Tensor:
        real, device, team = task.real, y.device, self._team
        columns = y.shape[-1] if team else 1
        count = y.numel() // columns
        blocks = _divide_up(count * team, self._block) if team else _divide_up(count, TILE)
        parts = count if team else blocks
        shape = (y.shape[:-1] if team else y.shape) if task.each else parts
        losses = torch.empty(shape, dtype=real, device=device)
        cooperative = team > self._block
        if cooperative:
            exchange = torch.zeros(count + 2 * blocks, dtype=real, device=device)
        job = self._job.pack(
            y.data_ptr(),
            t.data_ptr(),
            losses.data_ptr(),
            0 if slope is None else slope.data_ptr(),
            exchange.data_ptr() if cooperative else 0,
            count,
            columns,
            task.factor,
            *task.params,
        )
        self._gpu.launch(self._forward, blocks, self._block, job, cooperative)
        return losses if task.each else self._add_up(losses, parts, task.factor)

    def _add_up(self, parts: torch.Tensor, count: int, factor: float) -> torch.Tensor:
        blocks = _divide_up(count, SPAN)
        totals = parts.new_empty(blocks if blocks > 1 else ())
        job = _TOTALLING.pack(parts.data_ptr(), totals.data_ptr(), count, factor)
        self._gpu.launch(self._total, blocks, LARGEST_BLOCK, job)
        return self._add_up(totals, blocks, 1.0) if blocks > 1 else totals

    def scale(self, slope: torch.Tensor, upstream: torch.Tensor) -> None:
        address = upstream.data_ptr()
        if not address or upstream.is_neg():  # PyTorch's lazy zeros and negations
            slope.mul_(upstream)
            return
        job = _SCALING.pack(slope.data_ptr(), address, slope.numel())
        self._gpu.launch(self._scale, 2 * self._gpu.multiprocessors, LARGEST_BLOCK, job)


def kernels_for(task: Task, y: torch.Tensor, t: torch.Tensor) -> Kernels:
    formula, gpu, team = task.formula, open_gpu(y.get_device()), 0
    if formula.by_row:
        columns = y.shape[-1]
        team = choose_team(formula, y.numel() // columns, columns, gpu.multiprocessors)
    key = (gpu, y.dtype, t.dtype, team, task.labels, task.each, task.slope)
    kernels: Kernels | None = formula.kernels.get(key)
    if kernels is None:
        kernels = formula.kernels[key] = Kernels(gpu, task, y.dtype, t.dtype, team)
    return kernels
