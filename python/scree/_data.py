"""Gives a problem its data: a table's file, or arrays by name."""

import ctypes
import os
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats, as_floats
from ._errors import InputError, warn_of_notes
from ._handles import FilePath, call, each, encode, text
from ._jobs import Job
from ._library import Column, lib
from ._problem import Parsed


class Frame(Protocol):
    """Such as pandas's DataFrame."""

    @property
    def columns(self) -> Any: ...
    def __getitem__(self, key: Any, /) -> Any: ...


Data: TypeAlias = FilePath | Mapping[Any, Any] | Frame | NDArray[Any]


def _keys(data: Any) -> list[Any]:
    if isinstance(data, Mapping):
        return list(data)
    if hasattr(data, "columns"):
        return list(data.columns)
    if getattr(getattr(data, "dtype", None), "names", None):
        return list(data.dtype.names)
    raise InputError(
        "data must be a table's path, or have named columns: a dict of arrays, a data frame or a "
        f"structured array, and not {type(data).__name__}"
    )


def column_names(data: Data | None) -> list[str] | None:
    """None for a file, whose headers only the library reads."""
    if isinstance(data, str | os.PathLike):
        return None
    return [] if data is None else [str(key) for key in _keys(data)]


def _look_up(data: Any, *names: str) -> Any:
    keys = _keys(data)
    for name in names:
        matches = [key for key in keys if str(key) == name]
        if len(matches) > 1:
            raise InputError(f"the data has {len(matches)} columns named '{name}'")
        if matches:
            return data[matches[0]]
    shown = ", ".join(f"'{key}'" for key in keys[:20]) + ", ..." * (len(keys) > 20)
    raise InputError(f"the data has no column '{names[0]}'; it has {shown or 'none'}")


def _find_column(data: Any, column: Column, *, may_use_name: bool) -> Any:
    if column.number and not isinstance(data, Mapping):
        keys = _keys(data)
        if column.number > len(keys):
            raise InputError(f"the data has no column {column.number}, since it has {len(keys)}")
        return _look_up(data, str(keys[column.number - 1]))
    names = (column.header, column.name if may_use_name else None)
    return _look_up(data, *(text(name) for name in names if name is not None))


def _is_missing(label: Any) -> bool:
    return label is None or type(label).__name__ == "NAType" or label != label or label in ("", b"")


def _group(by: str, column: Any) -> tuple[list[str], NDArray[np.intp], NDArray[np.intp]]:
    """The names in the order in which they first appear, their lengths, and the rows by group."""
    labels = np.asarray(column)
    if labels.ndim != 1:
        raise InputError(f"the column '{by}' must be 1-D, to name each row's group")
    gaps = hasattr(column, "fill_value") and np.ma.is_masked(column)
    # NumPy makes text of a NaN in a list of names.
    if labels.dtype.kind == "O" or isinstance(column, list | tuple):
        gaps = gaps or any(map(_is_missing, column))
    if labels.dtype.kind == "O":
        labels = labels.astype(str)
    distinct, firsts, places = np.unique(labels, return_index=True, return_inverse=True)
    if gaps or any(map(_is_missing, distinct)):
        raise InputError(f"the column '{by}' has a missing value, so a row has no group")
    order = np.argsort(firsts)
    groups = np.argsort(order)[places]
    names = [text(name) if isinstance(name, bytes) else str(name) for name in distinct[order]]
    return names, np.bincount(groups), np.argsort(groups, kind="stable")


class Feed:
    """Converts the data in the caller's thread, for a job to give to the problem."""

    def __init__(self, problem: Parsed, data: Data | None, by: Any, decimal: str | None) -> None:
        self._problem = problem
        self._columns: dict[bytes | None, FilePath | Floats] = {}
        self._options: dict[str, object] = {}
        self._groups: tuple[list[str], NDArray[np.intp]] | None = None
        if isinstance(data, str | os.PathLike):
            self._columns[None] = data
            self._options = {"by": None if by is None else str(by), "decimal": decimal}
        elif decimal is not None:
            raise InputError("decimal= is for a table's file")
        elif data is not None:
            self._take_arrays(data)
            if by is not None:
                self._sort_by(str(by), _look_up(data, str(by)))
        elif by is not None:
            raise InputError("by= needs data")

    def _take_arrays(self, data: Any) -> None:
        columns = [pointer[0] for pointer in each(lib.scree_problem_column, self._problem.handle)]
        if not any(column.is_used for column in columns):
            raise InputError("data was given, but the source uses none of it")
        for column in (column for column in columns if column.is_used):
            name = self._problem.user_names.get(text(column.name), text(column.name))
            values = _find_column(data, column, may_use_name=not self._problem.user_names)
            if not isinstance(values, str | os.PathLike):
                values = as_floats(f"the column '{name}'", values, may_miss=True)
                if values.ndim not in (1, 2) or not values.size:
                    raise InputError(
                        f"the column '{name}' has the shape {values.shape}, but must be [rows], "
                        "or [data sets, rows] for a batch"
                    )
                if values.shape[1:] == (1,) and len(values) > 1:
                    raise InputError(
                        f"the column '{name}' has the shape {values.shape}, which is a batch of "
                        "data sets with one row each: flatten it"
                    )
            self._columns[column.name] = values

    def _sort_by(self, by: str, labels: Any) -> None:
        names, lengths, rows = _group(by, labels)
        for name, values in self._columns.items():
            if not isinstance(values, np.ndarray) or values.shape != rows.shape:
                raise InputError(f"with by=, '{text(name)}' must be an array of {len(rows)} rows")
            self._columns[name] = values[rows]
        self._groups = names, lengths

    def give(self, job: Job) -> None:
        problem = self._problem.handle
        options = job.silent_options(**self._options)
        for name, values in self._columns.items():
            if isinstance(values, np.ndarray):
                problem.borrowed.append(values)
                sets, rows = (0, *values.shape)[-2:]
                call(lib.scree_problem_set_data, problem, name, values.ctypes.data, sets, rows)
            else:
                call(lib.scree_problem_read_data, problem, name, encode(values), options)
        if self._groups:
            count = len(self._groups[0])
            names = (ctypes.c_char_p * count)(*map(encode, self._groups[0]))
            lengths = self._groups[1].astype(np.uintp)
            call(lib.scree_problem_set_groups, problem, names, lengths.ctypes.data, count)


def warn_of_data(problem: Parsed) -> None:
    warn_of_notes(text(lib.scree_problem_data_notes(problem.handle)))
