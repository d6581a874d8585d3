"""Samples of any size. A sample complexity is checked as the error at that size, which a claim gives as a formula."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import sympy

import ermcheck as ec


@cache
def _as_function(formula: str, names: tuple[str, ...]) -> Callable[..., float]:
    symbols = {name: sympy.Symbol(name) for name in names}
    function: Callable[..., float] = sympy.lambdify(list(symbols.values()), sympy.parse_expr(formula, symbols), "math")
    return function


def sample_size(formula: str, **scales: float) -> int:
    """The formula's value, rounded up."""
    return math.ceil(_as_function(formula, tuple(scales))(*scales.values()))


def tally(rng: np.random.Generator, n: int | np.ndarray, kinds: int, size: int | None = None) -> ec.Array:
    """How often each of these equally likely kinds of example comes in n draws, or in each of several such samples.

    A generator that is seeded from `rng` cannot be steered. That spares a bound its probes for rare draws, which take
    a thousand times as long as the draw itself on a multinomial of this size.
    """
    return np.asarray(np.random.default_rng(rng.integers(2**63)).multinomial(n, np.full(kinds, 1 / kinds), size))
