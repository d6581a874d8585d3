"""SymPy expressions evaluated on intervals. A result is unknown unless every step is smooth on all of its input."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce

import numpy as np
import sympy
from scipy import special
from sympy import Expr, Symbol

from ermcheck.checks.exhaustive.intervals import EPSILON, Interval, around, exactly, outward
from ermcheck.checks.exhaustive.pieces import Break, Switch
from ermcheck.models.errors import InputError
from ermcheck.models.kernels.stable import LogAddExp, LogErfc, Sigmoid, log_erfc
from ermcheck.models.risk import Array

# The errors allowed to library functions, in units in the last place. The tests hold both against mpmath.
ULPS = 16
ERF_ULPS = 4096

Operation = Callable[..., Interval]


def _rising(f: Callable[[Array], Array], start: float = -np.inf, end: float = np.inf, ulps: int = ULPS) -> Operation:
    def enclose(t: Interval) -> Interval:
        result = outward(f(t.low), f(t.high), ulps)
        return result if start == -np.inf else result.where((start < t.low) & (t.high < end))

    return enclose


def _wave(f: Callable[[Array], Array], slope: Callable[[Array], Array], t: Interval) -> Interval:
    centre, radius = t.centred()
    reach = radius * np.minimum(np.abs(slope(centre)) + radius / 2, 1) * (1 + 2 * ULPS * EPSILON)
    values = outward(f(centre), f(centre), ULPS) + around(0 * reach, reach)
    return Interval(np.maximum(values.low, -1), np.minimum(values.high, 1))


def _log_add_exp(a: Interval, b: Interval) -> Interval:
    # The larger argument can cancel the logarithm that is added to it, which is under 1.
    error = ULPS * EPSILON
    return outward(np.logaddexp(a.low, b.low) - error, np.logaddexp(a.high, b.high) + error)


def _log_erfc(t: Interval) -> Interval:
    low, high = log_erfc(t.high), log_erfc(t.low)
    return outward(low - ERF_ULPS * EPSILON * (1 + np.abs(low)), high + ERF_ULPS * EPSILON * (1 + np.abs(high)))


def _switch(left: Interval, right: Interval, a: Interval, b: Interval, joined: bool = True) -> Interval:
    first, second = left.high < right.low, left.low >= right.high
    either = Interval(np.minimum(a.low, b.low), np.maximum(a.high, b.high))
    either = either.where(np.isfinite(left.radius + right.radius) & joined)
    return Interval(
        np.where(first, a.low, np.where(second, b.low, either.low)),
        np.where(first, a.high, np.where(second, b.high, either.high)),
    )


_exp, _log, _sqrt = _rising(np.exp), _rising(np.log, 0), _rising(np.sqrt, 0, ulps=1)
_sin, _cos = partial(_wave, np.sin, np.cos), partial(_wave, np.cos, np.sin)

OPERATIONS: dict[type, Operation] = {
    sympy.Add: lambda *terms: reduce(operator.add, terms),
    sympy.Mul: lambda *factors: reduce(operator.mul, reversed(factors)),
    sympy.Pow: lambda base, power: _exp(power * _log(base)),
    sympy.exp: _exp,
    sympy.log: _log,
    sympy.sin: _sin,
    sympy.cos: _cos,
    sympy.tan: lambda t: _sin(t) * _cos(t) ** -1,
    sympy.asin: _rising(np.arcsin, -1, 1),
    sympy.acos: lambda t: -_rising(lambda s: -np.arccos(s), -1, 1)(t),
    sympy.atan: _rising(np.arctan),
    sympy.sinh: _rising(np.sinh),
    sympy.cosh: lambda t: _rising(np.cosh)(abs(t)),
    sympy.tanh: _rising(np.tanh),
    sympy.asinh: _rising(np.arcsinh),
    sympy.atanh: _rising(np.arctanh, -1, 1),
    sympy.erf: _rising(special.erf, ulps=ERF_ULPS),
    sympy.erfc: lambda t: -_rising(lambda s: -special.erfc(s), ulps=ERF_ULPS)(t),
    Sigmoid: _rising(lambda t: 1 / (1 + np.exp(-t))),
    LogAddExp: _log_add_exp,
    LogErfc: _log_erfc,
    Switch: _switch,
    Break: partial(_switch, joined=False),
}


class Program:
    """Expressions as one list of interval operations, in which each common part is computed once."""

    def __init__(self, expressions: Sequence[Expr]) -> None:
        self._numbers: dict[Expr, Interval] = {}
        self._steps: dict[Expr, tuple[Operation, Sequence[Expr]]] = {}
        shared, self._results = sympy.cse(list(expressions), sympy.numbered_symbols(cls=sympy.Dummy), order="none")
        for name, part in shared:
            self._add(part)
            self._steps[name] = exactly, [part]
        for result in self._results:
            self._add(result)
        # Dropping each value after its last use keeps the rest in cache.
        last_use = {argument: name for name, (_, arguments) in self._steps.items() for argument in arguments}
        self._spent = {
            name: {argument for argument in arguments if last_use[argument] == name} - set(self._results)
            for name, (_, arguments) in self._steps.items()
        }

    def __call__(self, inputs: Mapping[Symbol, Interval]) -> list[Interval]:
        values = {**self._numbers, **inputs}
        with np.errstate(all="ignore"):
            for name, (operation, arguments) in self._steps.items():
                values[name] = operation(*(values[argument] for argument in arguments))
                for argument in self._spent[name]:
                    del values[argument]
        return [values[result] for result in self._results]

    def _add(self, f: Expr) -> None:
        if f.is_Symbol or f in self._steps:
            return
        if f.is_Atom:
            self._numbers[f] = _number(f)
            return
        operation, arguments = OPERATIONS.get(f.func), f.args
        if f.is_Pow and f.exp.is_Integer:
            operation, arguments = (lambda base: base ** int(f.exp)), [f.base]
        elif f.is_Pow and (2 * f.exp).is_Integer:
            operation, arguments = (lambda base: _sqrt(base) ** int(2 * f.exp)), [f.base]
        if operation is None:
            raise InputError(f"an exhaustive answer needs interval bounds, and there are none for {f.func.__name__}")
        for argument in arguments:
            self._add(argument)
        self._steps[f] = operation, arguments


def _number(number: Expr) -> Interval:
    nearest = float(number) if number.is_real else np.nan
    point = exactly(nearest)
    return point if np.isfinite(nearest) and sympy.Rational(nearest) == number else outward(point.low, point.high)
