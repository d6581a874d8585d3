"""Rewrite a loss so that it and its derivatives stay finite where exp overflows."""

from functools import reduce

import numpy as np
import sympy
from sympy import Expr, exp, log

from ermcheck.models.risk import Array


class Sigmoid(sympy.Function):
    """1/(1 + exp(−t))."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * Sigmoid(-self.args[0])


class LogAddExp(sympy.Function):
    """log(exp(a) + exp(b))."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return Sigmoid(self.args[argindex - 1] - self.args[2 - argindex])


class LogErfc(sympy.Function):
    """log erfc(t), as in the probit likelihood."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return -2 / sympy.sqrt(sympy.pi) * exp(-(self.args[0] ** 2) - self)


def log_erfc(t: Array) -> Array:
    from scipy.special import log_ndtr

    return np.asarray(np.log(2) + log_ndtr(-np.sqrt(2) * t))


def stabilise(expression: Expr) -> Expr:
    """The same function, with ratios and logarithms of sums of exponentials in terms of those above."""
    if not expression.args or not expression.has(exp, sympy.cosh, sympy.sech, sympy.Abs, log):
        return expression
    if isinstance(expression, sympy.sech):
        return stabilise(1 / sympy.cosh(*expression.args))
    if expression.is_Mul or expression.is_Pow:
        return _product(sympy.Mul.make_args(expression))
    if isinstance(expression, log) and (exponents := _exponents(expression.args[0])):
        return reduce(LogAddExp, exponents)
    arguments = [stabilise(argument) for argument in expression.args]
    if isinstance(expression, log):
        return _logarithm(arguments[0])
    return expression.func(*arguments)


def _exponents(total: Expr) -> list[Expr]:
    """The a, b, … for which total = exp(a) + exp(b) + …, if it is such a sum."""
    if total.has(sympy.cosh):
        total = sympy.expand_mul(total.replace(sympy.cosh, lambda t: (exp(t) + exp(-t)) / 2))
    if not total.is_Add or not total.has(exp):
        return []
    exponents = []
    for term in total.args:
        powers, rest = sympy.sift(sympy.Mul.make_args(term), lambda f: isinstance(f, exp), binary=True)
        if not sympy.Mul(*rest).is_positive:
            return []
        exponents.append(stabilise(sympy.Add(*(power.exp for power in powers), log(sympy.Mul(*rest)))))
    return exponents


def _product(factors: tuple[Expr, ...]) -> Expr:
    if any(f.is_Pow and f.exp.is_negative and _exponents(f.base) for f in factors):
        # Each term of a numerator such as exp(u) − exp(−u) meets the denominator on its own.
        for k, factor in enumerate(factors):
            if factor.is_Add and any(isinstance(f, exp) for term in factor.args for f in sympy.Mul.make_args(term)):
                return sympy.Add(*(stabilise(sympy.Mul(term, *factors[:k], *factors[k + 1 :])) for term in factor.args))
    exponent = sympy.Add(*(stabilise(factor.exp) for factor in factors if isinstance(factor, exp)))
    rest = []
    for factor in factors:
        if isinstance(factor, exp):
            continue
        base, power = factor.args if factor.is_Pow else (factor, sympy.S.One)
        terms = _exponents(base) if power.is_negative else []
        # Dividing through by the term that the numerator cancels leaves a plain sigmoid.
        terms.sort(key=lambda term: sympy.count_ops(exponent + power * term))
        if len(terms) == 2 and (exponent + power * terms[0]).is_number:
            exponent += power * terms[0]
            rest.append(Sigmoid(terms[0] - terms[1]) ** -power)
        elif terms:
            exponent += power * reduce(LogAddExp, terms)
        else:
            rest.append(stabilise(base) ** stabilise(power))
    return sympy.Mul(exp(exponent), *rest)


def _logarithm(argument: Expr) -> Expr:
    """log σ(t) and log(1 − σ(t)), as in the cross-entropy, and the same with Φ."""
    for sigmoid in argument.atoms(Sigmoid):
        if argument in (sigmoid, 1 - sigmoid):
            return -LogAddExp(0, -sigmoid.args[0] if argument == sigmoid else sigmoid.args[0])
    for t in (f.args[0] for f in argument.atoms(sympy.erf, sympy.erfc)):
        for side in (t, -t):
            ratio = sympy.cancel((argument / sympy.erfc(side)).rewrite(sympy.erfc))
            if ratio.is_number and ratio.is_positive:
                return log(ratio) + LogErfc(side)
    return log(argument)
