"""Reads `x0`, `bounds` and `init`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Floats, as_floats, copy_floats, in_order
from ._errors import InputError
from ._handles import FilePath, call, encode
from ._jobs import Job
from ._library import lib
from ._problem import Parsed


class LowerAndUpper(Protocol):
    """Such as SciPy's Bounds."""

    lb: Any
    ub: Any


Guess: TypeAlias = ArrayLike | Mapping[Any, ArrayLike]
Bounds: TypeAlias = Sequence[Any] | NDArray[Any] | Mapping[Any, Sequence[Any]] | LowerAndUpper


def _find(names: Sequence[str], key: str) -> NDArray[np.intp] | None:
    """The positions of a variable, an element or a whole array, in the array's shape."""
    if key in names:
        return np.array([names.index(key)])
    stem, wanted = _split(key)
    found = sorted(
        (subscripts, place)
        for place, (array, subscripts) in enumerate(map(_split, names))
        if array == stem and wanted in ((), subscripts)
    )
    if not found:
        return None
    shape = [len(set(axis)) for axis in zip(*(pair[0] for pair in found), strict=False)]
    places = np.array([place for _, place in found])
    return places.reshape(shape) if np.prod(shape) == len(found) else places


def _split(name: str) -> tuple[str, tuple[int, ...]]:
    element = re.fullmatch(r"(.+)\[( *-?[0-9]+ *(?:, *-?[0-9]+ *)*)\]", name)
    return (element[1], tuple(map(int, element[2].split(",")))) if element else (name, ())


def _places(problem: Parsed, option: str, given: Mapping[Any, Any]) -> Iterator[tuple[Any, Any]]:
    for key, value in given.items():
        places = _find(problem.variables, str(key))
        if places is None:
            raise InputError(f"{option} has '{key}', but there is no such variable")
        yield places, value


def _put(target: Floats, places: NDArray[np.intp], option: str, value: Any) -> None:
    """None leaves a number as the source has it."""
    if value is None:
        return
    numbers = as_floats(option, value)
    if numbers.shape not in ((), places.shape, (places.size,)):
        raise InputError(f"{option} has the shape {numbers.shape}, where {places.shape} is needed")
    given = np.broadcast_to(
        [item is not None for item in np.array(value, object).flat], places.size
    )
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
        if hasattr(bounds, "A") or hasattr(bounds, "fun"):  # SciPy's constraints have both ends too
            raise InputError(
                f"bounds cannot be a {type(bounds).__name__}: write a constraint in the source, "
                "with 'subject to' or as a SymPy relation"
            )
        return np.squeeze(bounds.lb), np.squeeze(bounds.ub)
    if hasattr(bounds, "columns"):
        raise InputError("a data frame could hold bounds either way round: give a dict of pairs")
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
    least, most = lower.copy(), upper.copy()

    if isinstance(x0, Mapping):
        for places, guess in _places(problem, "x0", x0):
            _put(guesses, places, "x0", guess)
    else:
        _put(guesses, everywhere, "x0", in_order("x0", x0, problem.variables))
    if isinstance(bounds, Mapping):
        pairs = list(_places(problem, "bounds", bounds))
    else:
        pairs = [] if bounds is None else [(everywhere, _listed_ends(bounds, lower.size, is_fit))]
    for places, pair in pairs:
        for target, end in zip((lower, upper), _ends(pair), strict=True):
            _put(target, places, "a bound", end)
    if problem.keeps_bounds:
        lower, upper = np.maximum(lower, least), np.minimum(upper, most)
    addresses = (each.ctypes.data for each in (lower, upper, guesses))
    call(lib.scree_problem_set_variables, problem.handle, *addresses)


def read_starts(job: Job, problem: Parsed, init: ArrayLike | FilePath) -> Floats:
    """A row for each start."""
    count = len(problem.variables)
    if isinstance(init, str | os.PathLike):
        points = job.read("points", lib.scree_points_read, problem.handle, encode(init))
        return copy_floats(lib.scree_points_values(points), lib.scree_points_count(points), count)
    starts = as_floats("init", in_order("init", init, problem.variables))
    if starts.ndim not in (1, 2) or starts.shape[-1] != count:
        raise InputError(f"init has the shape {starts.shape}, but must be [starts, {count}]")
    return np.atleast_2d(starts)
