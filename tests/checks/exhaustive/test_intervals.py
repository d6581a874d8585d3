import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from ermcheck.checks.exhaustive.evaluation import Program
from ermcheck.checks.exhaustive.intervals import Interval, exactly
from ermcheck.models.kernels.stable import LogAddExp, LogErfc, Sigmoid

t = sympy.Symbol("t", real=True)
ends = st.lists(st.floats(-1e70, 1e70), min_size=2, max_size=2).map(sorted)
repeatable = settings(derandomize=True, deadline=None, database=None)


def interval(pair):
    return Interval(*map(np.float64, pair))


def holds(ours, oracle):
    return ours.low <= oracle.a and oracle.b <= ours.high


@repeatable
@given(ends, ends, st.sampled_from([operator.add, operator.sub, operator.mul]))
def test_arithmetic_holds_what_mpmath_intervals_hold(a, b, operation):
    assert holds(operation(interval(a), interval(b)), operation(mpmath.iv.mpf(a), mpmath.iv.mpf(b)))


@repeatable
@given(ends, st.sampled_from([-3, -2, -1, 2, 3, 4]))
def test_a_power_holds_what_mpmath_intervals_hold_or_is_unknown_near_a_pole(a, power):
    with np.errstate(all="ignore"):
        ours = interval(a) ** power
    if power < 0 and (a[0] <= 0 <= a[1] or min(map(abs, a)) < 1e-100):
        assert not np.isfinite(ours.radius) or holds(ours, mpmath.iv.mpf(a) ** power)
    else:
        assert holds(ours, mpmath.iv.mpf(a) ** power)


@pytest.mark.parametrize("width", [0, 1e-3])
def test_a_long_sum_that_cancels_holds_its_exact_range(width):
    rng = np.random.default_rng(0)
    low, weights = rng.standard_normal((2, 5000)) * 10.0 ** rng.uniform(-8, 8, 5000)
    low[-1] = -(low[:-1] @ weights[:-1]) / weights[-1]
    high = low + width * np.abs(low)
    ours = (Interval(low[None], high[None]) @ weights[:, None])[0, 0]
    terms = [sorted(Fraction(end) * Fraction(w) for end in pair) for *pair, w in zip(low, high, weights, strict=True)]
    least, most = map(sum, zip(*terms, strict=True))
    assert ours.low <= least <= most <= ours.high
    assert ours.high - ours.low < (width + 1e-11) * (np.abs(low) @ np.abs(weights))


NAMES = "exp log sqrt sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc"
FUNCTIONS = [getattr(sympy, name)(t) for name in NAMES.split()]
FUNCTIONS += [Sigmoid(t), LogErfc(t), LogAddExp(t, -t - 1), t ** sympy.Rational(1, 3), 2**t, sympy.pi * t / 3]


@pytest.mark.parametrize("f", FUNCTIONS, ids=str)
def test_each_function_holds_its_value_to_fifty_digits_and_is_tight_at_a_point(f):
    rng = np.random.default_rng(0)
    low = np.r_[rng.uniform(-1, 1, 100), rng.uniform(-30, 30, 100), 10 ** rng.uniform(-20, 2.8, 50)]
    high = low + np.where(np.arange(len(low)) % 2, 0, 10 ** rng.uniform(-12, 1, len(low)))
    [ours] = Program([f])({t: Interval(low, high)})
    plain = f.replace(Sigmoid, lambda s: 1 / (1 + sympy.exp(-s)))
    plain = plain.replace(LogErfc, lambda s: sympy.log(sympy.erfc(s)))
    exact = sympy.lambdify(t, plain.replace(LogAddExp, lambda a, b: sympy.log(sympy.exp(a) + sympy.exp(b))), "mpmath")
    known = np.flatnonzero(np.isfinite(ours.radius))
    assert len(known) > 90
    with mpmath.workdps(50):
        for k in known:
            values = [exact(mpmath.mpf(point)) for point in np.linspace(low[k], high[k], 5)]
            assert all(value.imag == 0 and ours.low[k] <= value <= ours.high[k] for value in values)
            assert high[k] > low[k] or ours.radius[k] < 1e-11 * (1 + abs(values[0]))


@pytest.mark.parametrize("f", [1 / t, sympy.log(t), sympy.sqrt(t), sympy.asin(t + 1), sympy.tan(t + 1)], ids=str)
def test_a_function_is_unknown_across_a_pole_or_the_edge_of_its_domain(f):
    [ours] = Program([f])({t: exactly([0.0]) + interval([-0.1, 0.7])})
    assert np.isnan(ours.radius).all()
