"""Calls that can fail, the handles that they give, and their options."""

import itertools
import numbers
import os
import weakref
from collections.abc import Callable, Iterator, Mapping
from ctypes import byref, c_void_p
from typing import Any, NoReturn

import numpy as np

from ._errors import InputError, SystemFailure
from ._keywords import with_keywords
from ._library import STATUSES, lib

FilePath = str | os.PathLike[str]


def text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def encode(value: FilePath) -> bytes:
    """For a C string, which would end at a NUL."""
    raw = os.fsencode(value)
    if b"\0" in raw:
        raise InputError(f"{os.fspath(value)!r} holds a zero byte")
    return raw


def call(function: Callable[..., int], *arguments: object) -> None:
    error = c_void_p()
    status = function(*arguments, byref(error))
    if status:
        report, message = text(lib.scree_error_report(error)), text(lib.scree_error_message(error))
        lib.scree_error_free(error)
        kind = InputError if status == STATUSES.index("bad_input") else SystemFailure
        raise kind(with_keywords(report.removeprefix("error: ").rstrip()), with_keywords(message))


def each(getter: Callable[..., Any], handle: "Handle") -> Iterator[Any]:
    """What a getter gives for each index, until NULL."""
    for index in itertools.count():
        item = getter(handle, index)
        if not item and item != b"":
            return
        yield item


def _free(kind: str, pointer: c_void_p, owner: int, borrowed: object) -> None:
    # After a fork, the driver's threads that a release waits for are gone.
    if os.getpid() == owner:
        getattr(lib, f"scree_{kind}_free")(pointer)


class Handle:
    """Owns a pointer, and keeps what it borrows alive until it has been freed."""

    def __init__(self, kind: str, pointer: int | None, borrows: tuple[object, ...] = ()) -> None:
        self._as_parameter_ = c_void_p(pointer)
        self.borrowed = list(borrows)
        ending = weakref.finalize(
            self, _free, kind, self._as_parameter_, os.getpid(), self.borrowed
        )
        ending.atexit = False  # since a thread may still be using it

    def __bool__(self) -> bool:
        return bool(self._as_parameter_)

    def __reduce__(self) -> NoReturn:
        raise TypeError("scree's objects hold the library's memory, so they cannot be pickled")


def create(
    kind: str, function: Callable[..., int], *arguments: object, borrows: tuple[object, ...] = ()
) -> Handle:
    out = c_void_p()
    call(function, byref(out), *arguments)
    return Handle(kind, out.value, borrows)


def spell(name: str, value: object) -> str:
    """As the command line would have it. The library then judges the value."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Integral):
        return str(int(value))
    try:
        if not np.iscomplexobj(value) and np.ndim(value) == 0:  # type: ignore[arg-type]
            return repr(float(value))  # type: ignore[arg-type]
    except TypeError:
        pass
    raise InputError(f"{name} cannot be {value!r}")


def _spell_all(name: str, value: Any) -> list[str]:
    if name in ("define", "params"):
        if not isinstance(value, Mapping):
            raise InputError(f"{name} must map names to values, and cannot be {value!r}")
        return [f"{key}={spell(f'{key} in {name}', item)}" for key, item in value.items()]
    if name == "start_in" and np.ndim(value) == 1:
        return [",".join(spell(name, end) for end in value)]
    return [spell(name, value)]


def make_options(**values: object) -> Handle:
    """None leaves an option at its default."""
    options = create("options", lib.scree_options_create)
    for name, value in values.items():
        flag = "param" if name == "params" else name.replace("_", "-")
        for word in () if value is None else _spell_all(name, value):
            try:
                call(lib.scree_options_set, options, flag.encode(), encode(word))
            except InputError as error:
                raise InputError(str(error).replace(f"{flag} must", f"{name} must", 1)) from None
    return options
