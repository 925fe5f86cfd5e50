#!/usr/bin/env python3
"""Derives the polynomials and split constants of kernels/math. Needs mpmath.

Usage: scripts/derive_coefficients.py > kernels/math/coefficients.cl
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal, getcontext
from operator import mul

from mpmath import mp
from mpmath import mpf as Real

mp.dps = getcontext().prec = 80

NODE_COUNT = 160
REWEIGHTINGS = 30
PIN_WEIGHT = Decimal(10) ** 12


@dataclass(frozen=True)
class Series:
    """P(t), for a routine whose result is proportional to `base(t) + factor(t) * P(t)`."""

    name: str
    meaning: str
    terms: int
    interval: tuple[Real, Real]
    exact: Callable[[Real], Real]
    base: Callable[[Real], Real]
    factor: Callable[[Real], Real]
    # The fit has no error at this t, which makes a sine's peak exactly 1.
    exact_at: Real | None = None


def round_to(value: Real, bits: int, rounding: str = "n") -> Real:
    return mp.fadd(value, 0, prec=bits, rounding=rounding)


def decimals(values: Iterable[Real]) -> list[Decimal]:
    """The inner loops use these, which are many times as fast as mpmath's numbers."""
    return [Decimal(str(value)) for value in values]


def dot(left: Iterable[Decimal], right: Iterable[Decimal]) -> Decimal:
    return sum(map(mul, left, right), Decimal(0))


def least_squares(
    columns: list[list[Decimal]], wanted: list[Decimal], weights: list[Decimal]
) -> list[Decimal]:
    """By Gauss-Jordan on the normal equations, which are positive definite."""
    weighted = [list(map(mul, weights, column)) for column in columns]
    rows = [[dot(each, column) for column in [*columns, wanted]] for each in weighted]
    for i in range(len(rows)):
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


def relative_error(series: Series, coefficients: list[Real], t: Real) -> Real:
    value = series.base(t) + series.factor(t) * mp.polyval(coefficients[::-1], t)
    return value / series.exact(t) - 1


def chebyshev_nodes(series: Series) -> list[Real]:
    low, high = series.interval
    angles = [(i + Real(0.5)) / NODE_COUNT for i in range(NODE_COUNT)]
    return [(low + high) / 2 + (high - low) / 2 * mp.cospi(angle) for angle in angles]


def complete(series: Series, settled: list[Real]) -> list[Real]:
    """Adds the higher coefficients that minimise the largest error, by Lawson's reweighting."""
    nodes = chebyshev_nodes(series)
    pins = [series.exact_at] if series.exact_at else []
    points = nodes + pins
    scales = [series.factor(t) / series.exact(t) for t in points]
    wanted = decimals(-relative_error(series, settled, t) for t in points)
    columns = [
        decimals(s * t**power for t, s in zip(points, scales, strict=True))
        for power in range(len(settled), series.terms)
    ]
    rows = list(zip(*columns, strict=True))
    shares = [Decimal(1) / NODE_COUNT] * NODE_COUNT
    for _ in range(REWEIGHTINGS):
        fitted = least_squares(columns, wanted, shares + [PIN_WEIGHT] * len(pins))
        shares = [w * abs(dot(rows[i], fitted) - wanted[i]) for i, w in enumerate(shares)]
        total = sum(shares)
        shares = [w / total for w in shares]
    return settled + [Real(str(coefficient)) for coefficient in fitted]


def fit(series: Series, bits: int) -> list[Real]:
    """Rounds one coefficient at a time, so that the later ones make up for it."""
    settled: list[Real] = []
    while len(settled) < series.terms:
        settled.append(round_to(complete(series, settled)[len(settled)], bits))
    return settled


def one(_: Real) -> Real:
    return Real(1)


def identity(t: Real) -> Real:
    return t


def sinc_of_root(t: Real) -> Real:
    return mp.sinc(mp.sqrt(t))


def log_series(bits: int) -> Series:
    if bits == 24:
        return Series(
            name="log",
            meaning="log(1 + t) = t + t^2 P(t)",
            terms=8,
            interval=(Real(-0.25), Real(0.5)),
            exact=mp.log1p,
            base=identity,
            factor=lambda t: t * t,
        )
    return Series(
        name="log",
        meaning="2 atanh(s) = s (2 + t P(t)), t = s^2",
        terms=7,
        interval=(Real(0), Real(1) / 25),
        exact=lambda t: 2 * mp.atanh(mp.sqrt(t)) / mp.sqrt(t),
        base=lambda _: Real(2),
        factor=identity,
    )


def all_series(bits: int) -> list[Series]:
    single = bits == 24
    # How far a rounded quotient can carry a reduced argument past its interval.
    slack = Real(0.0125 if single else 0.0005)
    half_ln2 = mp.ln2 / 2 + Real(0.0001)
    eighth_turn = (Real(0), (mp.pi / 4 + slack) ** 2)
    return [
        Series(
            name="sin_turns",
            meaning="sin(2 pi r) = t P(t), t = r (1 - 2r), 0 <= r <= 1/2",
            terms=4 if single else 8,
            interval=(Real(0), Real(1) / 8),
            exact=lambda t: mp.cospi(mp.sqrt(1 - 8 * t) / 2) / t,
            base=lambda _: Real(0),
            factor=one,
            exact_at=Real(1) / 8,
        ),
        Series(
            name="cos_turns",
            meaning="cos(2 pi (1/4 - r)) = r P(t), t = r^2, |r| <= 1/4",
            terms=5 if single else 9,
            interval=(Real(0), Real(1) / 16),
            exact=lambda t: 2 * mp.pi * sinc_of_root(4 * mp.pi**2 * t),
            base=lambda _: Real(0),
            factor=one,
            exact_at=Real(1) / 16,
        ),
        Series(
            name="sin",
            meaning="sin(r) = r (1 + t P(t)), t = r^2, |r| <= pi/4",
            terms=3 if single else 6,
            interval=eighth_turn,
            exact=sinc_of_root,
            base=one,
            factor=identity,
        ),
        Series(
            name="cos",
            meaning="cos(r) = 1 + t P(t), t = r^2, |r| <= pi/4",
            terms=3 if single else 6,
            interval=eighth_turn,
            exact=lambda t: mp.cos(mp.sqrt(t)),
            base=one,
            factor=identity,
        ),
        Series(
            name="exp",
            meaning="exp(t) = 1 + t P(t), |t| <= log(2)/2",
            terms=5 if single else 11,
            interval=(-half_ln2, half_ln2),
            exact=mp.exp,
            base=one,
            factor=identity,
        ),
        Series(
            name="expm1",
            meaning="exp(t) - 1 = t + t^2 P(t), |t| <= log(2)/2",
            terms=5 if single else 10,
            interval=(-half_ln2, half_ln2),
            exact=mp.expm1,
            base=identity,
            factor=lambda t: t * t,
        ),
        log_series(bits),
    ]


def literal(value: Real, bits: int) -> str:
    return re.sub(r"\.?0*p", "p", float(value).hex()) + ("f" if bits == 24 else "")


def print_constants(bits: int) -> None:
    constants = {}
    rest = +mp.pi
    # Rounding down keeps each piece positive, which keeps the sign of a zero argument.
    for name in ("PI_HIGH", "PI_MIDDLE", "PI_LOW"):
        constants[name] = round_to(rest, bits, "d")
        rest -= constants[name]
    # Short enough that its product with any exponent is exact.
    constants["LN2_HIGH"] = round_to(mp.ln2, 16 if bits == 24 else 42, "d")
    constants["LN2_LOW"] = round_to(mp.ln2 - constants["LN2_HIGH"], bits)
    constants["LN2"] = round_to(mp.ln2, bits)
    constants["INVERSE_LN2"] = round_to(1 / mp.ln2, bits)
    constants["INVERSE_PI"] = round_to(1 / mp.pi, bits)
    for name, value in constants.items():
        print(f"#define SCREE_{name} {literal(value, bits)}")


def print_series(series: Series, bits: int) -> None:
    coefficients = fit(series, bits)
    error = max(abs(relative_error(series, coefficients, t)) for t in chebyshev_nodes(series))
    highest, second, *rest = (literal(c, bits) for c in reversed(coefficients))
    print(f"\n/* {series.meaning}; relative error {float(error):.1e} */")
    print(f"INLINE vreal scree_{series.name}_series(vreal t)\n{{")
    print(f"    vreal p = FMA({highest}, t, {second});")
    for coefficient in rest[:-1]:
        print(f"    p = FMA(p, t, {coefficient});")
    print(f"    return FMA(p, t, {rest[-1]});\n}}")


def main() -> None:
    print("/* Written by scripts/derive_coefficients.py. */")
    for bits, directive in ((24, "#if REAL_BITS == 32"), (53, "#else")):
        print(f"\n{directive}\n")
        print_constants(bits)
        for series in all_series(bits):
            print_series(series, bits)
    print("\n#endif")


if __name__ == "__main__":
    main()
