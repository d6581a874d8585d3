"""From SymPy expressions to vector instructions."""

import math
from collections.abc import Callable, Mapping
from functools import cache, reduce
from operator import add, mul
from typing import Any

import sympy
from sympy import Basic, Expr
from sympy.core.relational import Relational

from ermcheck.models.kernels import lanes
from ermcheck.models.kernels.lanes import Lanes
from ermcheck.models.kernels.stable import LogAddExp, LogErfc, Sigmoid


class UnknownFunction(Exception):
    """The expression holds a function that has no vector form here."""


def _step(t: Lanes, below: float, at_zero: "Lanes | float") -> Lanes:
    return t.unless(t.test("<", 0), below).unless(t.test(">", 0), 1).unless(t.test("==", 0), at_zero)


def _extreme(relation: str, a: Lanes, b: Lanes) -> Lanes:
    return (a + b).unless(a.test(relation + "=", b), a).unless(b.test(relation, a), b)


FUNCTIONS: dict[type, Callable[..., Lanes]] = {
    sympy.exp: lanes.exp,
    sympy.log: lanes.log,
    sympy.tanh: lanes.tanh,
    sympy.erf: lanes.erf,
    sympy.erfc: lanes.erfc,
    LogErfc: lanes.log_erfc,
    sympy.Abs: abs,
    sympy.sign: lambda t: _step(t, -1, 0),
    sympy.Heaviside: lambda t, at_zero: _step(t, 0, at_zero),
    sympy.Max: lambda *ts: reduce(lambda a, b: _extreme(">", a, b), ts),
    sympy.Min: lambda *ts: reduce(lambda a, b: _extreme("<", a, b), ts),
    LogAddExp: lambda a, b: _extreme(">", a, b) + lanes.log1p_unit(lanes.decay(a - b)),
}
LIBRARY = (sympy.sin, sympy.cos, sympy.tan, sympy.asin, sympy.acos, sympy.atan, sympy.sinh, sympy.cosh, sympy.asinh)


def lowering(variables: Mapping[sympy.Symbol, Lanes]) -> Callable[[Expr], Lanes]:
    """A function that emits an expression of these variables. Whatever repeats is emitted once."""
    some = next(iter(variables.values()))
    builder = some.builder

    @cache
    def lower(f: Expr) -> Lanes:
        if f.is_Symbol:
            return variables[f]
        if f.is_number:
            return some.like(float(f) if f.is_extended_real else math.nan)
        if f.is_Add:
            return reduce(add, map(lower, f.args[::-1]))
        if f.is_Mul:
            number, rest = f.as_coeff_Mul()
            return reduce(mul, map(lower, f.args)) if number == 1 else lower(rest) * float(number)
        if f.is_Pow:
            return power(f.base, f.exp)
        if isinstance(f, Sigmoid):
            flipped = f.args[0].could_extract_minus_sign()
            return sigmoids(-f.args[0] if flipped else f.args[0])[flipped]
        if isinstance(f, sympy.Piecewise):
            result = some.like(math.nan)
            for piece, condition in reversed(f.args):
                result = lower(piece) if condition == sympy.true else result.unless(mask(condition), lower(piece))
            # A comparison with NaN is false, which would pass for the last piece.
            for test in sorted(set().union(*(condition.atoms(Relational) for _, condition in f.args)), key=str):
                result = result.unless(lower(test.lhs).test("uno", lower(test.rhs)), math.nan)
            return result
        if isinstance(f, LIBRARY):
            return lower(f.args[0]).library(type(f).__name__)
        if type(f) in FUNCTIONS:
            return FUNCTIONS[type(f)](*map(lower, f.args))
        raise UnknownFunction(f)

    @cache
    def power(base: Expr, exponent: Expr) -> Lanes:
        if not (exponent.is_Number and (2 * float(exponent)).is_integer()):
            return lower(base).library("pow", lower(exponent))
        halves = int(2 * exponent)
        sign = 1 if halves > 0 else -1
        if halves in (1, 2):
            return lower(base) if halves == 2 else lower(base).intrinsic("sqrt")
        if halves in (-1, -2):
            return 1 / power(base, -exponent)
        if halves == -3:  # saves a division
            return power(base, sympy.Rational(-1, 2)) * power(base, sympy.Rational(-1, 2)) * power(base, -sympy.S.Half)
        part = sympy.Integer(sign * max(abs(halves) // 4, 1))
        return power(base, sympy.Rational(halves, 2) - part) * power(base, part)

    @cache
    def sigmoids(t: Expr) -> tuple[Lanes, Lanes]:
        """σ(t) and σ(−t), from one exponential."""
        decay, negative = lanes.decay(lower(t)), lower(t).test("<", 0)
        large = 1 / (1 + decay)
        small = decay * large
        return large.unless(negative, small), small.unless(negative, large)

    @cache
    def mask(condition: Basic) -> Any:
        if isinstance(condition, Relational):
            return lower(condition.lhs).test(condition.rel_op, lower(condition.rhs))
        if isinstance(condition, sympy.And | sympy.Or):
            return reduce(builder.and_ if isinstance(condition, sympy.And) else builder.or_, map(mask, condition.args))
        raise UnknownFunction(condition)

    return lower
