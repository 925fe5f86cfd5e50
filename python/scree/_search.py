"""Searches for minima, roots and fits. An option that is None has the command's default."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from numpy.typing import ArrayLike

from ._data import Data, Feed, column_names, warn_of_data
from ._devices import Choice, lease
from ._errors import warn_of_notes
from ._handles import FilePath, call, create, text
from ._jobs import Callback, Job, run
from ._library import lib
from ._problem import Precision, parse
from ._results import BatchResult, FitResult, MinimizeResult, SolveResult, read_result
from ._source import Defines, Params, Request, Source
from ._variables import Bounds, Guess, read_starts, set_variables

Method = Literal["auto", "bfgs", "lm", "momentum", "nesterov", "adam"]


def _search(
    goal: str,
    *,
    source: Source,
    data: Data | None,
    x0: Guess | None,
    bounds: Bounds | None,
    variables: Sequence[Any] | None,
    define: Defines | None,
    params: Params | None,
    decimal: str | None,
    init: ArrayLike | FilePath | None,
    device: Choice,
    callback: Callback | None,
    by: Any = None,
    **settings: object,
) -> object:
    columns = column_names(data)
    problem = parse(source, Request(goal, define, params, variables, columns))
    set_variables(problem, x0, bounds, goal == "fit")
    feed = Feed(problem, data, by, decimal)

    def work(job: Job) -> object:
        options = job.options(**settings)
        if init is not None:
            starts = read_starts(job, problem, init)
            call(lib.scree_options_set_matrix, options, b"init", starts.ctypes.data, *starts.shape)
        feed.give(job)
        with lease(device) as opened:
            found = create("result", getattr(lib, f"scree_{goal}"), problem.handle, opened, options)
            return read_result(goal, found, problem, text(lib.scree_device_name(opened)))

    result = run(work, callback=callback)
    warn_of_data(problem)
    # A table's reader has told of its own.
    if isinstance(result, FitResult | BatchResult) and result.rows_left_out and columns is not None:
        rows = f"{result.rows_left_out} of {result.rows + result.rows_left_out} rows"
        warn_of_notes(f"left out {rows} with a missing value")
    return result


def minimize(
    source: Source,
    *,
    data: Data | None = None,
    x0: Guess | None = None,
    bounds: Bounds | None = None,
    variables: Sequence[Any] | None = None,
    define: Defines | None = None,
    params: Params | None = None,
    decimal: Literal[".", ","] | None = None,
    method: Method | None = None,
    starts: float | None = None,
    steps: float | None = None,
    lr: float | None = None,
    momentum: float | None = None,
    tol: float | None = None,
    time: float | None = None,
    target: float | None = None,
    start_in: tuple[float, float] | None = None,
    init: ArrayLike | FilePath | None = None,
    output: FilePath | None = None,
    polish: bool | None = None,
    top: int | None = None,
    seed: int | None = None,
    precision: Precision | None = None,
    device: Choice = None,
    callback: Callback | None = None,
) -> MinimizeResult:
    """Finds the least value, or the greatest for a `maximize` goal, from many starts.

    The source is .expr text, a path, a SymPy expression, or a list of one and its constraints.
    The options are the flags of `scree minimize`. Finding no answer is no error: see `success`.
    """
    return cast(MinimizeResult, _search("minimize", **locals()))


def solve(
    source: Source,
    *,
    data: Data | None = None,
    x0: Guess | None = None,
    bounds: Bounds | None = None,
    variables: Sequence[Any] | None = None,
    define: Defines | None = None,
    params: Params | None = None,
    decimal: Literal[".", ","] | None = None,
    method: Method | None = None,
    starts: float | None = None,
    steps: float | None = None,
    lr: float | None = None,
    momentum: float | None = None,
    tol: float | None = None,
    time: float | None = None,
    target: float | None = None,
    start_in: tuple[float, float] | None = None,
    init: ArrayLike | FilePath | None = None,
    output: FilePath | None = None,
    polish: bool | None = None,
    top: int | None = None,
    seed: int | None = None,
    precision: Precision | None = None,
    device: Choice = None,
    callback: Callback | None = None,
) -> SolveResult:
    """Finds the roots of equations, or of a function.

    The source is .expr text, a path, or SymPy's equations and constraints. The options are the
    flags of `scree solve`. Finding no root is no error: see `success`.
    """
    return cast(SolveResult, _search("solve", **locals()))


def fit(
    source: Source,
    data: Data,
    *,
    by: Any = None,
    x0: Guess | None = None,
    bounds: Bounds | None = None,
    variables: Sequence[Any] | None = None,
    define: Defines | None = None,
    params: Params | None = None,
    decimal: Literal[".", ","] | None = None,
    method: Method | None = None,
    starts: float | None = None,
    steps: float | None = None,
    lr: float | None = None,
    momentum: float | None = None,
    tol: float | None = None,
    time: float | None = None,
    target: float | None = None,
    start_in: tuple[float, float] | None = None,
    init: ArrayLike | FilePath | None = None,
    output: FilePath | None = None,
    polish: bool | None = None,
    top: int | None = None,
    seed: int | None = None,
    precision: Precision | None = None,
    device: Choice = None,
    callback: Callback | None = None,
) -> FitResult | BatchResult:
    """Fits a model by least squares.

    The source is .expr text, a path, or SymPy's Eq(measured, model). The data is a table's path, or
    arrays by name. A 2-D array with a row for each data set makes a batch, and so does `by`, the
    column that names each row's set. The options are the flags of `scree fit`.
    """
    return cast(FitResult | BatchResult, _search("fit", **locals()))
