"""Turns SymPy's expressions and equations into a whole source."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sympy as sp

from ._errors import InputError
from ._handles import spell
from ._source import Request, Text
from ._sympy_printer import Printer, refuse

MAX_WRITTEN_TERMS = 100_000


def _settle_sum(node: Any) -> Any:
    """A sum stays a loop, unless its index picks variables or sets an inner range."""
    *inner, (index, first, last) = node.limits
    if not (first.is_Integer and last.is_Integer):
        refuse(node, "its limits must be whole numbers; define= can give a symbol's value")
    term = node.func(node.function, *inner) if inner else node.function
    is_sum = type(node) is sp.Sum
    if last < first - 1:  # SymPy gives a backward range Karr's meaning
        forwards = _settle_sum(node.func(term, (index, last + 1, first - 1)))
        return -forwards if is_sum else 1 / forwards
    limits = [part.limits for part in term.atoms(sp.Sum, sp.Product)]
    if not any(part.has(index) for part in (*term.atoms(sp.Indexed), *sp.Tuple(*limits))):
        return node.func(_settle(term), (index, first, last))
    if last - first >= MAX_WRITTEN_TERMS:
        refuse(node, "it has too many terms to write out; in text, a sum stays a loop")
    terms = (_settle(term.subs(index, value)) for value in range(first, last + 1))
    return (sp.Add if is_sum else sp.Mul)(*terms)


def _settle(node: Any) -> Any:
    """Leaves only sums with constant ranges, and subscripts that are whole numbers."""
    if type(node) in (sp.Sum, sp.Product):
        return _settle_sum(node)
    if isinstance(node, sp.Indexed):
        if not all(index.is_Integer for index in node.indices):
            refuse(node, "a subscript must be a whole number, or follow the index of a Sum")
        return node
    if not node.has(sp.Sum, sp.Product, sp.Indexed):
        return node
    parts = tuple(map(_settle, node.args))
    return node if parts == node.args else node.func(*parts)


def _symbols_in(node: Any) -> Iterator[Any]:
    if isinstance(node, sp.Symbol | sp.Indexed | sp.Idx):
        yield node
    elif type(node) in (sp.Sum, sp.Product):
        yield from (each for each in _symbols_in(node.function) if each not in node.variables)
    else:
        for part in node.args:
            yield from _symbols_in(part)


def _by_name(symbols: Iterable[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for symbol in symbols:
        if found.setdefault(str(symbol), symbol) != symbol:
            refuse(symbol, "two symbols have this name, and may differ in their assumptions")
    return found


def _natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"((?:(?<=[\[ ])-)?[0-9]+)", name)  # a subscript may be negative
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def _items(source: Any) -> list[Any]:
    is_many = isinstance(source, list | tuple | sp.Tuple | sp.MatrixBase)
    items = []
    for item in source if is_many else [source]:
        if isinstance(item, bool) or item is sp.true or item is sp.false:
            refuse(item, "the relation has been decided already; note that == is not Eq")
        if not isinstance(item, sp.Basic) or isinstance(item, sp.MatrixBase):
            refuse(repr(item), "each item must be one SymPy expression or relation")
        items.append(item.as_expr() if isinstance(item, sp.Poly) else item)
    if not items:
        raise InputError("the source is empty")
    return items


def _keyed(name: str, values: Mapping[Any, Any] | None, known: Iterable[str]) -> dict[str, Any]:
    if not isinstance(values, Mapping | None):
        raise InputError(f"{name} must map names to values, and cannot be {values!r}")
    keyed = {str(key): value for key, value in (values or {}).items()}
    for key in keyed.keys() - set(known):
        raise InputError(f"{name} has '{key}', but the source has no such symbol")
    return keyed


def _put_constants(items: list[Any], define: Mapping[Any, Any] | None) -> list[Any]:
    if define is None:
        return items
    symbols = _by_name(symbol for item in items for symbol in item.free_symbols)
    values = {}
    for name, value in _keyed("define", define, symbols).items():
        if isinstance(value, str | bool):
            raise InputError(f"{name} in define must be a number, for a SymPy source")
        spell(f"{name} in define", value)
        number = sp.sympify(value, strict=True)
        is_whole = number.is_Float and float(number).is_integer()  # and so may be a limit
        values[symbols[name]] = sp.Integer(number) if is_whole else number
    return [item.subs(values) for item in items]


def _find_symbols(given: list[Any], settled: list[Any], request: Request) -> dict[str, Any]:
    """A symbol stays even if a constant's value cancels it, as it would in text."""
    defined = set(map(str, request.define or ()))
    before = (each for item in given for each in _symbols_in(item))
    kept = [each for each in before if isinstance(each, sp.Symbol) and str(each) not in defined]
    return _by_name([*kept, *(each for item in settled for each in _symbols_in(item))])


def _check_guess(items: list[Any], variables: list[str], spare: set[str]) -> None:
    """The symbol of a misnamed column would be taken for a variable, and the fit would converge."""
    if not spare:
        return
    loose = {column.strip().casefold() for column in spare}
    doubtful = [name for name in variables if name.casefold() in loose]
    for side in (side for item in items if type(item) is sp.Eq for side in item.args):
        names = set(map(str, _symbols_in(side)))
        doubtful += sorted(names) if names <= set(variables) else []
    if doubtful:
        shown = ", ".join(f"'{column}'" for column in sorted(spare)[:20])
        raise InputError(
            f"the data has no column for {' or '.join(dict.fromkeys(doubtful))}, and the source "
            f"does not use {shown}: rename a column, or give variables="
        )


def _choose_variables(names: Iterable[str], request: Request) -> list[str]:
    if request.variables is None:
        if request.columns is None:
            raise InputError("with a SymPy source and a file of data, variables= must be given")
        return sorted(set(names) - set(request.columns), key=_natural_order)
    if isinstance(request.variables, str | set | frozenset | sp.Expr):
        raise InputError("variables must be a list or a tuple of symbols, in their order")
    for variable in request.variables:
        if not isinstance(variable, str | sp.Symbol | sp.Indexed):
            refuse(variable, "a variable must be a symbol")
    chosen = [str(variable) for variable in request.variables]
    if len(set(chosen)) < len(chosen):
        raise InputError("variables names a symbol twice")
    for name in sorted(set(names) - set(chosen)):
        if request.columns is not None and name not in request.columns:
            raise InputError(f"the symbol {name} is not among the variables, params or data")
    return chosen


def _declare(symbol: Any, name: str) -> str:
    """SymPy has simplified under the symbol's assumptions, so they must hold in the search."""
    if symbol.is_rational or symbol.is_extended_real is False or not symbol.is_commutative:
        refuse(symbol, "a variable ranges over the real numbers, which its assumptions forbid")
    if symbol.is_extended_nonnegative:
        return f"var {name} in [0, inf]"
    return f"var {name} in [-inf, 0]" if symbol.is_extended_nonpositive else f"var {name}"


def _constraints(printer: Printer, item: Any) -> Iterator[str]:
    signs = {sp.Le: "<=", sp.Ge: ">=", sp.Eq: "="}
    for part in item.args if type(item) is sp.And else [item]:
        if type(part) not in signs:
            refuse(part, "a constraint must be written with <=, >= or Eq")
        left, right = printer.number(part.lhs), printer.number(part.rhs)
        yield f"subject to {left} {signs[type(part)]} {right}"


def _statements(printer: Printer, items: list[Any], goal: str) -> Iterator[str]:
    if goal == "function":
        if type(items[0]) is not sp.Eq and len(items) > 1:
            raise InputError("a function is one expression, not a list of them")
        goal = "solve" if type(items[0]) is sp.Eq else "minimize"
    if goal == "minimize":
        yield f"minimize {printer.number(items[0])}"
        for item in items[1:]:
            yield from _constraints(printer, item)
        return
    for item in items:
        if type(item) is sp.Eq:
            yield f"{goal} {printer.number(item.lhs)} = {printer.number(item.rhs)}"
        elif not isinstance(item, sp.Expr):
            yield from _constraints(printer, item)
        elif goal == "solve":
            yield f"solve {printer.number(item)} = 0"
        else:
            refuse(item, "a fit is written as Eq(measured, model)")


def translate(source: object, request: Request) -> Text:
    given = _items(source)
    items = [_settle(item) for item in _put_constants(given, request.define)]
    symbols = _find_symbols(given, items, request)
    params = _keyed("params", request.params, symbols)
    variables = _choose_variables(symbols.keys() - params.keys(), request)
    for name in params.keys() & set(variables):
        raise InputError(f"{name} is both a variable and a param")
    if request.variables is None:
        fits = items if request.goal == "fit" else []
        _check_guess(fits, variables, set(request.columns or ()) - symbols.keys())
    columns = sorted(symbols.keys() - params.keys() - set(variables))
    symbols |= {name: sp.Symbol(name) for name in variables if name not in symbols}

    printer = Printer(symbols[name] for name in sorted(symbols))
    spelt = {name: printer.names[symbol] for name, symbol in symbols.items()}
    for name in columns:
        if re.search(r'["\r\n]', name):
            refuse(name, "a column's name cannot hold a quotation mark or a line break")
    lines = [
        *(_declare(symbols[name], spelt[name]) for name in variables),
        *(f"param {spelt[name]} = 0" for name in params),
        *(f'data {spelt[name]} = "{name}"' for name in columns),
        *_statements(printer, items, request.goal),
    ]
    return Text(
        "<sympy>",
        "\n".join(lines),
        params={spelt[name]: value for name, value in params.items()},
        user_names={ours: theirs for theirs, ours in spelt.items()},
        keeps_bounds=True,
    )
