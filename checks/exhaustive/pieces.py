"""A SymPy function as smooth pieces, with derivatives that know where the pieces fail to join."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from ermcheck.models.errors import InputError
from ermcheck.models.kernels.calculus import derivation
from ermcheck.models.kernels.stable import stabilise

MAX_DEPTH = 8
_PIECEWISE = (sympy.Piecewise, sympy.Abs, sympy.Max, sympy.Min, sympy.sign, sympy.Heaviside)


class Switch(sympy.Function):
    """Switch(left, right, a, b) is a where left < right, and b elsewhere."""

    is_real = True


class Break(Switch):
    """The derivative of a switch whose pieces may not join. It does not exist where left = right."""


def in_pieces(expression: Expr) -> Expr:
    """The function as a sum of nested switches between smooth pieces, with every number exact."""
    piecewise = expression.has(sympy.Piecewise)
    exact = expression.xreplace({number: _rational(number, piecewise) for number in expression.atoms(sympy.Float)})
    rough, smooth = sympy.sift(sympy.Add.make_args(exact), lambda term: term.has(*_PIECEWISE), binary=True)
    return sympy.Add(stabilise(sympy.Add(*smooth)), *(_unfold(term, 0) for term in rough))


def _rational(number: sympy.Float, piecewise: bool) -> sympy.Rational:
    """Pieces written with 4.685 and 1/4.685² join only if those are read as the fractions that they stand for."""
    exact = sympy.Rational(number)
    simple = sympy.Rational(Fraction(exact.p, exact.q).limit_denominator(10**7))
    return simple if piecewise and abs(simple - exact) <= abs(exact) / 2**50 else exact


def _unfold(f: Expr, depth: int) -> Expr:
    node = next((node for node in sympy.postorder_traversal(f) if isinstance(node, _PIECEWISE)), None)
    if node is None:
        return stabilise(f)
    pieces = node if isinstance(node, sympy.Piecewise) else node.rewrite(sympy.Piecewise)
    test = min(pieces.atoms(Relational), key=sympy.default_sort_key, default=None)
    if test is None or depth == MAX_DEPTH:
        raise InputError(f"an exhaustive answer cannot separate the pieces of {node}")
    yes, no = (_unfold(f.xreplace({node: pieces.xreplace({test: it})}), depth + 1) for it in (sympy.true, sympy.false))
    if test.rel_op in ("<=", ">=", "!="):
        test, yes, no = test.negated, no, yes
    if test.rel_op == "==":
        return Switch(test.lhs, test.rhs, no, Switch(test.rhs, test.lhs, no, yes))
    return Switch(test.lts, test.gts, yes, no)


def differentiate(f: Expr, variable: Symbol, variables: Sequence[Symbol]) -> Expr:
    """A partial derivative of a function in pieces. `variables` are all the symbols that move."""
    if not f.has(Switch):
        return derivation({variable: sympy.S.One})(f)
    if not isinstance(f, Switch):
        factor, rest = f.as_coeff_Mul()  # equal terms of a sum have been collected
        return factor * sympy.Add(*(differentiate(term, variable, variables) for term in sympy.Add.make_args(rest)))
    left, right, a, b = f.args
    whole = not isinstance(f, Break) and _joins(left - right, a - b, tuple(variables))
    return (Switch if whole else Break)(left, right, *(differentiate(piece, variable, variables) for piece in (a, b)))


@lru_cache(maxsize=1024)
def _joins(edge: Expr, difference: Expr, variables: tuple[Symbol, ...]) -> bool:
    """Whether algebra shows that the difference vanishes wherever `edge` does."""
    factors = sympy.Mul.make_args(sympy.factor(sympy.numer(sympy.together(edge))))
    surfaces = [factor.base if factor.is_Pow else factor for factor in factors]
    return all(_vanishes(difference, _restriction(it, variables)) for it in surfaces if it.has(*variables))


def _restriction(surface: Expr, variables: Sequence[Symbol]) -> Callable[[Expr], Expr]:
    """A map that simplifies an expression, and keeps its values where `surface` is zero."""
    for variable in variables:
        rest, term = surface.as_independent(variable, as_Add=True)
        slope = sympy.cancel(term / variable)
        if slope != 0 and not slope.has(variable) and (slope.is_nonzero or rest.is_nonzero):
            return lambda f, at={variable: -rest / slope}: sympy.cancel(f.xreplace(at))  # type: ignore[misc]
    return lambda f: f if f.is_number else sympy.reduced(f, [surface])[1]


def _vanishes(f: Expr, restrict: Callable[[Expr], Expr]) -> bool:
    outer = next((node for node in sympy.preorder_traversal(f) if isinstance(node, Switch)), None)
    if outer is None:
        return restrict(f) == 0
    side = restrict(outer.args[0] - outer.args[1])
    twins = [node for node in f.atoms(Switch) if node.args[:2] == outer.args[:2]]
    pieces = [2] if side.is_negative else [3] if side.is_positive else [2, 3]
    return all(_vanishes(f.xreplace({node: node.args[k] for node in twins}), restrict) for k in pieces)
