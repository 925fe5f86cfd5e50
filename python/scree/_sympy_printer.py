"""Spells a SymPy expression in the .expr language, or refuses it.

Nodes are known by their exact class and never by their name, so Function("sin") is not the sine.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import sympy as sp
from sympy.codegen import cfunctions

from ._errors import InputError

EXACT_LIMIT = 2**53  # a double holds every whole number up to this
NAN = "(0/0)"

# The tightness of a piece of text.
SUM, PRODUCT, POWER, ATOM = range(4)

SAME_NAMES = (
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh "
    "exp sign floor erf erfc gamma digamma"
)
SAME_C_NAMES = "exp2 expm1 log2 log10 log1p hypot"

# The built-in for each class that has one.
CALLS = {
    **{getattr(sp, name): name for name in SAME_NAMES.split()},
    **{getattr(cfunctions, name): name for name in SAME_C_NAMES.split()},
    cfunctions.Sqrt: "sqrt",
    cfunctions.Cbrt: "cbrt",
    sp.Abs: "abs",
    sp.ceiling: "ceil",
    sp.Max: "max",
    sp.Min: "min",
    sp.Mod: "mod",
}

# A formula for each that has none. Its arguments are atoms.
FORMULAS = {
    sp.cot: "cos({0})/sin({0})",
    sp.sec: "1/cos({0})",
    sp.csc: "1/sin({0})",
    sp.acot: "if({0} < 0, -atan2(1, -{0}), atan2(1, {0}))",  # atan(1/x) loses its slope at 0
    sp.asec: "acos(1/{0})",
    sp.acsc: "asin(1/{0})",
    sp.coth: "1/tanh({0})",
    sp.sech: "1/cosh({0})",
    sp.csch: "1/sinh({0})",
    sp.acoth: "atanh(1/{0})",
    sp.asech: "acosh(1/{0})",
    sp.acsch: "asinh(1/{0})",
    sp.frac: "{0} - floor({0})",
    sp.factorial: "gamma({0} + 1)",
    sp.loggamma: f"if({{0}} < 0, {NAN}, lgamma({{0}}))",  # lgamma is only its real part
    sp.trigamma: "polygamma(1, {0})",
    sp.polygamma: "polygamma({0}, {1})",
    # The series keeps the derivatives accurate near 0.
    sp.sinc: "if(abs({0}) < 0.01, 1 - {0}^2/6 + {0}^4/120 - {0}^6/5040, sin({0})/{0})",
    sp.Heaviside: "if({0} == 0, {1}, (1 + sign({0}))/2)",
    sp.KroneckerDelta: "if({0} == {1}, 1, 0)",
    sp.UnevaluatedExpr: "{0}",
    cfunctions.fma: "{0}*{1} + {2}",
}

RELATIONS = {sp.Eq: "==", sp.Ne: "!=", sp.Lt: "<", sp.Le: "<=", sp.Gt: ">", sp.Ge: ">="}

# A declared name hides a built-in, so no symbol may have one that the printer writes.
KEYWORDS = (
    "var const param in for if and or not minimize minimise maximize maximise solve fit subject to "
    "data row weighted by input layer loss np numpy math pi e inf log sqrt sum prod diff polygamma "
    "lgamma"
)
TAKEN = frozenset((*KEYWORDS.split(), *CALLS.values()))
LETTERS = "A-Za-z_Α-ΡΣ-Ωα-ορ-ω"  # without π


def refuse(what: object, why: str) -> NoReturn:
    shown = str(what)
    raise InputError(f"scree cannot take {shown[:200]}{'...' * (len(shown) > 200)}: {why}")


def spell_float(number: Any) -> str:
    value = float(number)
    if math.isinf(value) or (value == 0 and not number.is_zero):
        refuse(sp.N(number, 6), "it is outside the range of a double")
    return repr(value)


class Printer:
    """`names` has the spelling of each symbol. A symbol keeps its own where that is safe."""

    def __init__(self, symbols: Iterable[Any]) -> None:
        self.names: dict[Any, str] = {}
        self._taken = set(TAKEN)
        for symbol in sorted(symbols, key=lambda each: not self._is_safe(str(each))):
            self.names[symbol] = self.new_name(str(symbol))

    def _is_safe(self, name: str) -> bool:
        return name not in self._taken and bool(re.fullmatch(f"[{LETTERS}][{LETTERS}0-9]*", name))

    def new_name(self, wanted: str) -> str:
        if not self._is_safe(wanted):
            stem = re.sub(f"[^{LETTERS}0-9]+", "_", wanted).strip("_")
            stem = stem if re.match(f"[{LETTERS}]", stem) else f"v{stem}"
            choices = (f"{stem}_{count or ''}" for count in itertools.count())
            wanted = next(filter(self._is_safe, itertools.chain([stem], choices)))
        self._taken.add(wanted)
        return wanted

    def number(self, node: Any, least: int = SUM) -> str:
        spelt, tightness = self._spell(node)
        return spelt if tightness >= least else f"({spelt})"

    def condition(self, node: Any) -> str:
        kind = type(node)
        if kind in RELATIONS:
            return f"{self.number(node.lhs)} {RELATIONS[kind]} {self.number(node.rhs)}"
        if kind in (sp.And, sp.Or):
            joint = " and " if kind is sp.And else " or "
            return joint.join(f"({self.condition(part)})" for part in node.args)
        if kind is sp.Not:
            return f"not ({self.condition(node.args[0])})"
        if kind in (sp.ITE, sp.Xor, sp.Implies, sp.Equivalent):
            return self.condition(node.to_nnf(simplify=False))
        if node in (sp.true, sp.false):
            return "0 < 1" if node else "1 < 0"
        refuse(node, "a condition must compare numbers")

    def _spell(self, node: Any) -> tuple[str, int]:
        kind = type(node)
        if node in self.names:
            return self.names[node], ATOM
        if kind in CALLS:
            return f"{CALLS[kind]}({', '.join(map(self.number, node.args))})", ATOM
        if kind in FORMULAS:
            return FORMULAS[kind].format(*(self.number(part, ATOM) for part in node.args)), SUM
        if kind in _STRUCTURES:
            return _STRUCTURES[kind](self, node)
        if kind in (sp.re, sp.im, sp.conjugate) and node.args[0] in self.names:
            return "0" if kind is sp.im else self.names[node.args[0]], ATOM
        if isinstance(node, sp.Number | sp.NumberSymbol):
            spelt = self._constant(node)
            return spelt, SUM if spelt[0] == "-" else PRODUCT if "/" in spelt else ATOM
        if node in (sp.I, sp.zoo):
            refuse(node, "all of its numbers are real")
        if kind in RELATIONS or isinstance(node, sp.logic.boolalg.Boolean):
            refuse(node, "a condition is not a number")
        if isinstance(node, sp.core.function.AppliedUndef):
            refuse(node, f"the function {kind} has no definition")
        refuse(node, f"its language has no {kind.__name__}")

    def _constant(self, node: Any) -> str:
        named = {sp.pi: "pi", sp.E: "e", sp.oo: "inf", -sp.oo: "-inf", sp.nan: NAN}
        if node in named:
            return named[node]
        if node.is_Rational and max(abs(node.p), node.q) <= EXACT_LIMIT:
            return str(node.p) if node.q == 1 else f"{node.p}/{node.q}"
        return spell_float(node if node.is_Float else sp.N(node, 40))

    def _add(self, node: Any) -> tuple[str, int]:
        terms = [self.number(term, PRODUCT) for term in node.args]
        return " + ".join(terms), SUM

    def _multiply(self, node: Any) -> tuple[str, int]:
        above, below = [], []
        for factor in node.args:
            if factor.is_Pow and factor.exp.is_Number and factor.exp.is_negative:
                inverse = sp.Pow(factor.base, -factor.exp, evaluate=False)
                below.append(self.number(factor.base if factor.exp == -1 else inverse, POWER))
            else:
                above.append(self.number(factor, POWER))
        return "/".join(["*".join(above) or "1", *below]), PRODUCT

    def _power(self, node: Any) -> tuple[str, int]:
        if node.exp is sp.S.Half:
            return f"sqrt({self.number(node.base)})", ATOM
        if node.exp is sp.S.NegativeOne:
            return f"1/{self.number(node.base, POWER)}", PRODUCT
        return f"{self.number(node.base, ATOM)}^{self.number(node.exp, ATOM)}", POWER

    def _logarithm(self, node: Any) -> tuple[str, int]:
        return "/".join(f"log({self.number(part)})" for part in node.args), PRODUCT

    def _piecewise(self, node: Any) -> tuple[str, int]:
        spelt = NAN
        for value, test in reversed(node.args):
            branch = self.number(value)
            spelt = branch if test is sp.true else f"if({self.condition(test)}, {branch}, {spelt})"
        return f"({spelt})", ATOM

    def _reduce(self, node: Any) -> tuple[str, int]:
        """The last limit is the outermost. It has been checked to run forwards."""
        *inner, (index, first, last) = node.limits
        outer = dict(self.names)
        name = self.names[index] = self.new_name(str(index))
        term = self.number(node.func(node.function, *inner) if inner else node.function)
        self.names = outer
        word = "sum" if type(node) is sp.Sum else "prod"
        return f"{word}({term} for {name} in {first}..{last})", ATOM

    def _derivative(self, node: Any) -> tuple[str, int]:
        spelt = self.number(node.expr)
        for symbol, count in node.variable_count:
            if symbol not in self.names or not count.is_Integer:
                refuse(node, "a derivative must be by a symbol, and of a whole order")
            for _ in range(count):
                spelt = f"diff({spelt}, {self.names[symbol]})"
        return spelt, ATOM


_STRUCTURES: dict[type, Callable[[Printer, Any], tuple[str, int]]] = {
    sp.Add: Printer._add,
    sp.Mul: Printer._multiply,
    sp.Pow: Printer._power,
    sp.log: Printer._logarithm,
    sp.Piecewise: Printer._piecewise,
    sp.Sum: Printer._reduce,
    sp.Product: Printer._reduce,
    sp.Derivative: Printer._derivative,
}
