"""A loss's source and params, and what is emitted from them."""

import math
import os
import re
import threading
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch

from .._errors import InputError
from .._problem import Precision, Problem
from .._source import Request, plain_text

REALS: dict[torch.dtype, tuple[Precision, str]] = {
    torch.float32: ("f32", "float"),
    torch.float64: ("f64", "double"),
}
LARGEST_FLOAT = torch.finfo(torch.float32).max
MAX_COLUMNS = 2**30  # so that a step past the end of a row still fits in an int


class Params(MutableMapping[str, float]):
    """The values of a loss's params, by name. The names are fixed."""

    def __init__(self, values: Mapping[str, float]) -> None:
        self._values = dict(values)

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __setitem__(self, name: str, value: float) -> None:
        if name not in self._values:
            raise InputError(f"the loss has no param {name!r}; it has {', '.join(self) or 'none'}")
        if getattr(value, "requires_grad", False):
            raise TypeError(f"the param {name!r} gets no gradient, so it must be a plain number")
        if math.isnan(value):
            raise InputError(f"the param {name!r} must be a number, not NaN")
        self._values[name] = float(value)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a param cannot be removed")

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)

    def snapshot(self, real: torch.dtype) -> tuple[float, ...]:
        """In the kernels' order, and never empty."""
        for name, value in self._values.items():
            if real is torch.float32 and LARGEST_FLOAT < abs(value) < math.inf:
                raise InputError(f"the param {name!r} is {value}, outside the range of f32")
        return tuple(self._values.values()) or (0.0,)


def _constant(source: str, name: str) -> int:
    return int(re.findall(rf"\bf_{name} = (\d+)", source)[0])


class Formula:
    """Holds the text and not the file, so that a pickle stands alone."""

    def __init__(self, source: str | os.PathLike[str], define: Mapping[str, Any] | None) -> None:
        if isinstance(source, str) and source.isidentifier():
            source = f"loss = {source}"
        written = plain_text(source, Request("function"))
        problem = self._problem = Problem(source, define=define)
        self._lock = threading.Lock()
        if problem.loss is None:
            raise InputError(
                "the source is not a loss; define loss(y, t) or loss(y[k], t[k]), with no var"
            )
        self._text = written.contents or _decode(Path(written.name).read_bytes())
        self._define = dict(define or {})
        self.defaults = dict(problem.params)
        self.by_row = problem.loss == "row"
        self.columns = range(0)
        self.gains_from_team = False
        if self.by_row:
            code = problem.emit(target="cuda", name="f", precision="f64")
            most = min(_constant(code, "most_columns"), MAX_COLUMNS)
            self.columns = range(_constant(code, "least_columns"), most + 1)
            self.gains_from_team = bool(_constant(code, "gains_from_team"))
        self.kernels: dict[tuple[Any, ...], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self._text + "\n", self._define)

    def source(
        self, target: Literal["c", "cuda"], real: torch.dtype, settings: Mapping[str, object]
    ) -> str:
        """The emitted loss, and then the settings as macros for the kernels that follow."""
        precision, type_name = REALS[real]
        with self._lock:
            emitted = self._problem.emit(target, name="f", precision=precision)
        macros = {"real": type_name, "PARAMS": max(len(self.defaults), 1), **settings}
        lines = (f"#define {name} {_spell(value)}\n" for name, value in macros.items())
        return emitted + "".join(lines)


def read_part(name: str) -> str:
    return Path(__file__).with_name(name).read_text()


def _spell(value: object) -> object:
    return int(value) if isinstance(value, bool) else value


def _decode(data: bytes) -> str:
    is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


class Task(NamedTuple):
    """One call of a loss, but for its tensors."""

    formula: Formula
    params: tuple[float, ...]
    real: torch.dtype
    labels: bool
    each: bool  # there is no reduction
    factor: float  # of the sum
    slope: bool  # is wanted
