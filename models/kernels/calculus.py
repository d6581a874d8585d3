"""Directional derivatives that visit each shared subexpression once.

`sympy.diff` walks an expression as a tree and simplifies as it goes: seconds for a mixture's third derivative.
"""

from collections.abc import Callable, Mapping
from functools import cache

import sympy
from sympy import Expr, S

from ermcheck.models.errors import InputError


def derivation(tangents: Mapping[sympy.Symbol, Expr]) -> Callable[[Expr], Expr]:
    """The map f ↦ Σ tangents[z] ∂f/∂z. At a kink it gives the derivative of one side, or their mean."""

    @cache
    def derive(f: Expr) -> Expr:
        if not f.args or isinstance(f, sympy.sign | sympy.Heaviside):
            return tangents.get(f, S.Zero)
        if isinstance(f, sympy.Piecewise):
            pieces = [(derive(piece), condition) for piece, condition in f.args]
            return S.Zero if all(piece == 0 for piece, _ in pieces) else sympy.Piecewise(*pieces, evaluate=False)
        if not isinstance(f, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function | sympy.Max | sympy.Min):
            raise InputError(f"cannot differentiate {f}")
        inner = [derive(argument) for argument in f.args]
        return sympy.Add(*(_partial(f, k) * slope for k, slope in enumerate(inner) if slope != 0))

    return derive


def _partial(f: Expr, k: int) -> Expr:
    """The derivative of f in its k-th argument."""
    if f.is_Add:
        return S.One
    if f.is_Mul:
        return sympy.Mul(*f.args[:k], *f.args[k + 1 :])
    if f.is_Pow:
        return f * sympy.log(f.base) if k else f.exp * f.base ** (f.exp - 1)
    partial = f.fdiff(k + 1)
    if partial.has(sympy.Derivative):
        raise InputError(f"SymPy knows no derivative of {f}")
    return partial
