"""Arrays on their way to and from the library, and their files."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import as_numbers, view
from ._handles import FilePath, Handle, call, create, each, encode, text
from ._jobs import Job, run
from ._library import TYPES, lib

Tensor: TypeAlias = ArrayLike | FilePath

_DTYPES = {
    name: np.dtype("?" if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")
    for name in TYPES
    if name != "bf16"
}
_TYPE_OF = {dtype: TYPES.index(name) for name, dtype in _DTYPES.items()}


def wrap(name: str, value: object) -> Handle:
    """Borrows the array, where its layout allows."""
    array = as_numbers(name, value)
    shape = (ctypes.c_size_t * array.ndim)(*array.shape)
    layout = (_TYPE_OF[array.dtype], array.ndim, shape)
    return create("tensor", lib.scree_tensor_wrap, *layout, array.ctypes.data, borrows=(array,))


def to_tensor(job: Job, name: str, value: object) -> Handle:
    if isinstance(value, str | os.PathLike):
        return job.read("tensor", lib.scree_tensor_read, encode(value), None)
    return wrap(name, value)


def to_array(tensor: Handle) -> NDArray[Any]:
    """A view, of a tensor that owns its elements."""
    info = lib.scree_tensor_describe(tensor)[0]
    shape = tuple(info.shape[: info.rank])
    return view(lib.scree_tensor_data(tensor), _DTYPES[TYPES[info.type]], shape, tensor)


def are_several(value: object) -> bool:
    """A list of arrays or of paths is several inputs. A list of lists is one array."""
    return isinstance(value, list | tuple) and all(
        isinstance(item, str | os.PathLike) or getattr(item, "ndim", 0) > 1 for item in value
    )


def to_tensors(job: Job, name: str, value: Any) -> list[Handle]:
    if not are_several(value):
        return [to_tensor(job, name, value)]
    return [to_tensor(job, f"{name}[{index}]", item) for index, item in enumerate(value)]


def pointers(tensors: Sequence[Handle]) -> "ctypes.Array[ctypes.c_void_p]":
    return (ctypes.c_void_p * len(tensors))(*(tensor._as_parameter_ for tensor in tensors))


def read_tensor(path: FilePath, name: str | None = None) -> NDArray[Any]:
    """Reads .npy, IDX, safetensors or a text table, gzipped or not. bf16 becomes float32.

    `name` picks one of the tensors of a safetensors file.
    """

    def work(job: Job) -> NDArray[Any]:
        key = None if name is None else encode(name)
        tensor = job.read("tensor", lib.scree_tensor_read, encode(path), key)
        if TYPES[lib.scree_tensor_describe(tensor)[0].type] == "bf16":
            return to_array(create("tensor", lib.scree_tensor_convert, tensor, TYPES.index("f32")))
        return to_array(tensor).copy()  # since the file may be mapped

    return run(work)


def write_tensor(path: FilePath, array: ArrayLike) -> None:
    """Writes .npy, .csv or .safetensors, by the path's ending. The file appears when complete."""
    tensor = wrap("the array", array)
    run(lambda job: call(lib.scree_tensor_write, tensor, encode(path), job.options()))


@dataclass(frozen=True)
class TensorInfo:
    """`type` is such as f32 or u8. Only safetensors gives a tensor a name."""

    name: str
    type: str
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Listing:
    """`format` is npy, idx, safetensors or text."""

    format: str
    tensors: list[TensorInfo]
    metadata: dict[str, str]


def inspect(path: FilePath) -> Listing:
    """What a file of tensors holds."""
    listing = run(lambda job: job.read("listing", lib.scree_listing_read, encode(path)))
    tensors = [
        TensorInfo(text(info.name), TYPES[info.type], tuple(info.shape[: info.rank]))
        for info in (pointer[0] for pointer in each(lib.scree_listing_tensor, listing))
    ]
    keys, values = each(lib.scree_listing_key, listing), each(lib.scree_listing_value, listing)
    metadata = dict(zip(map(text, keys), map(text, values), strict=True))
    return Listing(text(lib.scree_listing_format(listing)), tensors, metadata)
