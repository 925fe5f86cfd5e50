"""A formula's value and derivatives, at any number of points."""

import time
from collections.abc import MutableMapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Floats, as_floats, in_order
from ._data import Data, Feed, column_names, warn_of_data
from ._devices import Choice, shared
from ._errors import InputError, Stopped
from ._handles import Handle, call, create, make_options
from ._jobs import Callback, Job, run
from ._library import lib
from ._named import NamedValues
from ._problem import Parsed, Precision, parse
from ._source import Defines, Params, Request, Source

# Ctrl-C can wait this long, so a call that is known to be shorter needs no thread.
QUICK_SECONDS = 0.02


class _Evaluator:
    def __init__(self, problem: Parsed, device: Handle, **options: object) -> None:
        parts = (problem.handle, device)
        self.handle = create(
            "evaluator", lib.scree_evaluator_create, *parts, make_options(**options), borrows=parts
        )
        self.quick_rows = -1  # the most that a quick call has had


class Function:
    """What `scree.compile` gives. `x` is one point, or an array of the shape [..., variables]."""

    def __init__(self, problem: Parsed, feed: Feed, precision: str | None, device: Choice) -> None:
        self._problem = problem
        self._count = len(problem.variables)
        self._precision = precision
        self._device = shared(device)  # whose guard also serves the problem
        self._second: _Evaluator | None = None

        def work(job: Job) -> _Evaluator:
            feed.give(job)
            return _Evaluator(problem, self._device.open(), precision=precision)

        self._first = run(work, [self._device])

    @property
    def variables(self) -> tuple[str, ...]:
        """The name of each element of a point."""
        return self._problem.variables

    @property
    def params(self) -> MutableMapping[str, float]:
        """Assigning to one changes it for later calls, with no new kernel to build."""
        names = self._problem.param_names
        return NamedValues(names, lambda name: self._problem.params()[name], self._set_param)

    def __call__(self, x: ArrayLike, *, callback: Callback | None = None) -> tuple[Any, Floats]:
        """The value and the gradient."""
        points = self._points(x)
        values, gradients = np.empty(points.shape[:-1]), np.empty(points.shape)
        self._run(self._first, points, values, gradients, None, callback)
        return values[()], gradients

    def value(self, x: ArrayLike, *, callback: Callback | None = None) -> Any:
        """The value alone: a float for one point, and otherwise an array."""
        points = self._points(x)
        values = np.empty(points.shape[:-1])
        self._run(self._first, points, values, None, None, callback)
        return values[()]

    def hessian(self, x: ArrayLike, *, callback: Callback | None = None) -> Floats:
        """The second derivatives, of the shape [..., variables, variables]."""
        points = self._points(x)
        if not self._second:
            self._second = run(self._make_second, [self._device])
        hessians = np.empty((*points.shape, self._count))
        self._run(self._second, points, np.empty(points.shape[:-1]), None, hessians, callback)
        return hessians

    def __repr__(self) -> str:
        shown = ", ".join(self.variables[:8]) + ", ..." * (self._count > 8)
        return f"<scree.Function of ({shown})>"

    def _make_second(self, _: Job) -> _Evaluator:
        device = self._device.open()
        return _Evaluator(self._problem, device, precision=self._precision, hessian=True)

    def _set_param(self, name: str, value: object) -> None:
        if name not in self._problem.param_names:
            raise InputError(f"there is no param named '{name}'")
        number = as_floats(f"the param '{name}'", value)
        if number.shape:
            raise InputError(f"the param '{name}' must be one number")
        problem = self._problem.handle
        spelt = lib.scree_problem_param_name(problem, self._problem.param_names.index(name))
        self._device.check()
        with self._device.lock:
            call(lib.scree_problem_set_param, problem, spelt, float(number))

    def _points(self, x: ArrayLike) -> Floats:
        points = as_floats("x", in_order("x", x, self.variables))
        if points.shape[-1:] == (self._count,):
            return points
        if points.ndim == 0 and self._count == 1:
            return points.reshape(1)
        raise InputError(
            f"x has the shape {points.shape}, but its last axis must have a place for each of the "
            f"{self._count} variables"
        )

    def _run(
        self,
        evaluator: _Evaluator,
        points: Floats,
        values: Floats,
        gradients: Floats | None,
        hessians: Floats | None,
        callback: Callback | None,
    ) -> None:
        rows = values.size

        def evaluate(options: Handle | None) -> None:
            began = time.perf_counter()
            call(
                lib.scree_evaluator_run,
                values.ctypes.data,
                None if gradients is None else gradients.ctypes.data,
                None if hessians is None else hessians.ctypes.data,
                evaluator.handle,
                points.ctypes.data,
                rows,
                options,
            )
            if time.perf_counter() - began < QUICK_SECONDS:
                evaluator.quick_rows = max(evaluator.quick_rows, rows)

        def work(job: Job) -> None:
            evaluate(job.options())
            if job.stopped:
                evaluator.quick_rows = -1
                raise Stopped("the callback stopped the evaluation")

        if callback is None and rows <= evaluator.quick_rows:
            self._device.check()
            with self._device.lock:
                evaluate(None)
        else:
            run(work, [self._device], callback)


def compile(
    source: Source,
    *,
    data: Data | None = None,
    variables: Sequence[Any] | None = None,
    define: Defines | None = None,
    params: Params | None = None,
    decimal: Literal[".", ","] | None = None,
    precision: Precision | None = None,
    device: Choice = None,
) -> Function:
    """Gives a function from points to values and gradients, which ignores bounds and constraints.

    For equations and fits, the value is the sum of the squared residuals.
    """
    problem = parse(source, Request("function", define, params, variables, column_names(data)))
    function = Function(problem, Feed(problem, data, None, decimal), precision, device)
    warn_of_data(problem)
    return function
