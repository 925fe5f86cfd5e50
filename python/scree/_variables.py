"""Reads `x0`, `bounds` and `init`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, as_floats, copy_floats
from ._errors import InputError
from ._handles import FilePath, call, create, encode
from ._library import lib
from ._problem import Parsed


class LowerAndUpper(Protocol):
    """Such as SciPy's Bounds."""

    lb: Any
    ub: Any


Guess: TypeAlias = ArrayLike | Mapping[Any, ArrayLike]
Bounds: TypeAlias = Sequence[Any] | NDArray[Any] | Mapping[Any, Sequence[Any]] | LowerAndUpper


def _places(problem: Parsed, option: str, given: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    """The positions that each key names, in their array's shape, and the key's value."""
    named: dict[str, list[int]] = {}
    for position, name in enumerate(problem.variables):
        for key in {name.replace(" ", ""), name.partition("[")[0]}:
            named.setdefault(key, []).append(position)
    for key, value in given.items():
        places = named.get(str(key).replace(" ", ""))
        if places is None:
            raise InputError(f"{option} has '{key}', but there is no such variable")
        yield _in_shape(places, problem.variables), value


def _in_shape(places: list[int], names: Sequence[str]) -> NDArray[np.intp]:
    subscripts = [names[place].partition("[")[2].rstrip("]").split(",") for place in places]
    shape = [len(set(axis)) for axis in zip(*subscripts, strict=False)]
    return np.reshape(places, shape if len(places) > 1 and np.prod(shape) == len(places) else -1)


def _put(target: Floats, places: NDArray[np.intp], option: str, value: Any) -> None:
    """None leaves a number as the source has it."""
    if value is None:
        return
    numbers = as_floats(option, value)
    if numbers.shape not in ((), places.shape, (places.size,)):
        raise InputError(f"{option} has the shape {numbers.shape}, where {places.shape} is needed")
    given = np.broadcast_to(np.not_equal(np.array(value, object), None).ravel(), places.size)  # type: ignore[call-overload]
    numbers = np.broadcast_to(numbers.ravel(), places.size)[given]
    if np.isnan(numbers).any():
        raise InputError(f"{option} holds a NaN")
    target[places.ravel()[given]] = numbers


def _ends(pair: Any) -> tuple[Any, Any]:
    try:
        lower, upper = pair
    except (TypeError, ValueError):
        raise InputError(f"bounds must be pairs of (lower, upper), and not {pair!r}") from None
    return lower, upper


def _listed_ends(bounds: Any, count: int, is_fit: bool) -> tuple[Any, Any]:
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):
        return np.squeeze(bounds.lb), np.squeeze(bounds.ub)
    numbers = as_floats("bounds", bounds)
    if numbers.shape not in ((2,), (count, 2)):
        raise InputError(
            f"bounds has the shape {numbers.shape}, but must be one pair of (lower, upper), a pair "
            f"for each of the {count} variables, or a dict of pairs"
        )
    # curve_fit would read these as (lowers, uppers).
    suits_curve_fit = numbers.shape == (2, 2) and (numbers[0] < numbers[1]).all()
    if is_fit and suits_curve_fit and numbers[0, 1] != numbers[1, 0]:
        raise InputError(
            "these bounds could be a pair for each variable, or (lowers, uppers): "
            "give them as a dict of pairs"
        )
    return _ends(np.array(bounds, object).T)


def set_variables(problem: Parsed, x0: Guess | None, bounds: Bounds | None, is_fit: bool) -> None:
    if x0 is None and bounds is None:
        return
    everywhere = np.arange(len(problem.variables))
    lower = copy_floats(lib.scree_problem_lower_bounds(problem.handle), everywhere.size)
    upper = copy_floats(lib.scree_problem_upper_bounds(problem.handle), everywhere.size)
    guesses = copy_floats(lib.scree_problem_guesses(problem.handle), everywhere.size)

    for places, guess in (
        _places(problem, "x0", x0) if isinstance(x0, Mapping) else [(everywhere, x0)]
    ):
        _put(guesses, places, "x0", guess)
    if isinstance(bounds, Mapping):
        pairs = list(_places(problem, "bounds", bounds))
    else:
        pairs = [] if bounds is None else [(everywhere, _listed_ends(bounds, lower.size, is_fit))]
    for places, pair in pairs:
        for target, end in zip((lower, upper), _ends(pair), strict=True):
            _put(target, places, "a bound", end)
    addresses = (each.ctypes.data for each in (lower, upper, guesses))
    call(lib.scree_problem_set_variables, problem.handle, *addresses)


def read_starts(problem: Parsed, init: ArrayLike | FilePath) -> Floats:
    """A row for each start."""
    count = len(problem.variables)
    if isinstance(init, str | os.PathLike):
        points = create("points", lib.scree_points_read, problem.handle, encode(init))
        return copy_floats(lib.scree_points_values(points), lib.scree_points_count(points), count)
    starts = as_floats("init", init)
    if starts.ndim not in (1, 2) or starts.shape[-1] != count:
        raise InputError(f"init has the shape {starts.shape}, but must be [starts, {count}]")
    return np.atleast_2d(starts)
