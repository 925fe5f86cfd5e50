"""A parsed source."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Literal

from ._errors import warn_of_diagnostics
from ._handles import create, each, make_options, text
from ._jobs import Guard, Job, run
from ._library import GOALS, lib
from ._source import Defines, Params, Request, Source, Text, to_text

Precision = Literal["auto", "f32", "f64"]


class Parsed:
    """A problem's handle, and its names as the user knows them."""

    def __init__(self, source: Text) -> None:
        self.handle = source.parse(
            "problem", make_options(define=source.define, params=source.params)
        )
        self.user_names = source.user_names
        self.keeps_bounds = source.keeps_bounds
        self.variables = self._names(lib.scree_problem_variable_name)
        self.param_names = self._names(lib.scree_problem_param_name)

    def _names(self, getter: Callable[..., Any]) -> tuple[str, ...]:
        names = map(text, each(getter, self.handle))
        return tuple(self.user_names.get(name, name) for name in names)

    def params(self) -> dict[str, float]:
        values = lib.scree_problem_param_values(self.handle)
        return {name: values[index] for index, name in enumerate(self.param_names)}


def parse(source: Source, request: Request) -> Parsed:
    written = to_text(source, request)
    parsed = run(lambda _: Parsed(written))
    warn_of_diagnostics(text(lib.scree_problem_warnings(parsed.handle)))
    return parsed


class Problem:
    """A parsed source, from which to write code. It needs no device."""

    def __init__(
        self,
        source: Source,
        *,
        define: Defines | None = None,
        params: Params | None = None,
        variables: Sequence[Any] | None = None,
    ) -> None:
        self._parsed = parse(source, Request("function", define, params, variables))
        self._guard = Guard("the problem")

    @property
    def variables(self) -> tuple[str, ...]:
        """The name of each element of a point, such as `x` or `p[1,2]`."""
        return self._parsed.variables

    @property
    def params(self) -> Mapping[str, float]:
        """The values, in the order of the emitted code's `params`."""
        return MappingProxyType(self._parsed.params())

    @property
    def loss(self) -> Literal["element", "row"] | None:
        """What the loss takes, if the source is one."""
        goal = lib.scree_problem_goal(self._parsed.handle)
        if goal == GOALS.index("element_loss"):
            return "element"
        return "row" if goal == GOALS.index("row_loss") else None

    def emit(
        self,
        target: Literal["opencl", "c", "cuda"] = "opencl",
        *,
        name: str | None = None,
        precision: Precision | None = None,
        hessian: bool = False,
    ) -> str:
        """Code that stands alone, as `scree compile` writes it."""
        return self._write(
            lib.scree_compile, language=target, name=name, precision=precision, hessian=hessian
        )

    def diff(self, *, hessian: bool = False) -> str:
        """The derivatives as .expr text."""
        return self._write(lib.scree_diff, hessian=hessian)

    def _write(self, writer: Callable[..., int], **options: object) -> str:
        def work(_: Job) -> str:
            written = create("text", writer, self._parsed.handle, make_options(**options))
            return text(ctypes.string_at(written._as_parameter_))

        return run(work, [self._guard])
