"""From whatever holds numbers to the arrays that the library can read, and back."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

Floats = NDArray[np.float64]


def _with_masks(value: object) -> Any:
    """np.asarray would drop a mask, even that of a list's items."""
    masked = sys.modules.get("numpy.ma")
    items = value if isinstance(value, list | tuple) else (value,)
    if masked and any(isinstance(item, masked.MaskedArray) for item in items):
        return masked.array(value)
    return np.asarray(value)


def _real(item: Any) -> float:
    if item is None or type(item).__name__ == "NAType":  # pandas's missing value
        return np.nan
    if isinstance(item, str | bytes | complex | np.complexfloating):
        raise TypeError(f"{item!r} is not one")
    return float(item)


def as_numbers(name: str, value: object, *, may_miss: bool = False) -> NDArray[Any]:
    """Row-major, aligned and in the host's byte order, with its own type where the library has it.
    With `may_miss`, masked elements become NaN."""
    try:
        array = _with_masks(value)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        if hasattr(array, "mask") and array.mask.any():
            if not may_miss:
                raise TypeError("it has masked elements")
            array = array.astype(object if array.dtype.kind == "O" else np.float64).filled(np.nan)
        array = np.asarray(array)
        if array.dtype.kind == "O":
            array = np.array([_real(item) for item in array.flat]).reshape(array.shape)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers: {error}") from None
    dtype = np.float64 if array.itemsize > 8 else array.dtype.newbyteorder("=")
    ready: NDArray[Any] = np.require(array, dtype, ["C", "A"])
    return ready


def as_floats(name: str, value: object, *, may_miss: bool = False) -> Floats:
    if type(value) is np.ndarray and value.dtype == np.float64:
        flags = value.flags
        if flags.c_contiguous and flags.aligned:
            return value
    return as_numbers(name, value, may_miss=may_miss).astype(np.float64, copy=False)


def in_order(name: str, points: Any, variables: Sequence[str]) -> Any:
    """A frame or a series whose labels name variables is read by them, as a table's header is."""
    if type(points) is np.ndarray:
        return points
    labels = points.columns if hasattr(points, "columns") else getattr(points, "keys", tuple)()
    by_name = {str(label): label for label in labels}
    if by_name.keys().isdisjoint(variables):
        return points
    if len(labels) != len(variables) or by_name.keys() != set(variables):
        raise InputError(f"the labels of {name} must name each variable once, and nothing else")
    if isinstance(points, Mapping):
        raise InputError(f"{name} must be an array, in the order of the variables, and not a dict")
    return points[[by_name[variable] for variable in variables]]


class _Memory:
    def __init__(self, address: int, dtype: Any, shape: tuple[int, ...], owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": np.dtype(dtype).str,
            "shape": shape,
        }


def view(address: int | None, dtype: Any, shape: tuple[int, ...], owner: object) -> NDArray[Any]:
    """The library's memory, which the array keeps alive through its `owner`."""
    if not address or 0 in shape:
        return np.empty(shape, dtype)
    return np.asarray(_Memory(address, dtype, shape, owner))


def copy_floats(pointer: Any, *shape: int) -> Floats:
    """NaN for NULL."""
    if not pointer or 0 in shape:
        return np.full(shape, np.nan)
    return np.array(np.ctypeslib.as_array(pointer, shape), dtype=np.float64)
