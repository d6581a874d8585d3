import tracemalloc
from functools import cache

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import exp, log

from ermcheck.models.families.links import normal_cdf, sigmoid
from ermcheck.models.families.regression import tukey_loss
from ermcheck.models.kernels import kernel, rows
from ermcheck.models.losses import as_loss, product_kernel
from ermcheck.models.samples import SampleRisk
from ermcheck.models.vectors import u, y

LOSSES = {
    "sigmoid": (y - sigmoid(u)) ** 2,
    "sigmoid as a ratio": (y - exp(u) / (1 + exp(u))) ** 2,
    "tanh as a ratio": y * (exp(u) - exp(-u)) / (exp(u) + exp(-u)),
    "probit": (y - normal_cdf(u)) ** 2,
    "tukey": tukey_loss(),
    "cross-entropy": -y * log(sigmoid(u)) - (1 - y) * log(1 - sigmoid(u)),
    "log cosh": log(sympy.cosh(y - u)),
    "cauchy and welsch": log(1 + (y - u) ** 2) - exp(-((y - u) ** 2) / 4),
    "tanh and erf": (y - sympy.tanh(u)) ** 2 + sympy.erf(u),
    "powers": sympy.sqrt(1 + (y - u) ** 2) + (1 + u**2) ** sympy.Rational(1, 3) + sympy.sin(u),
    "kinks": sympy.Max(0, 1 - y * u) ** 2 + abs(u - y),
    "no vector form": sympy.besselj(0, u) * y,
}
ORDERS = (0, 1, 2, 3)


@cache
def exact(name):
    forms = [sympy.diff(LOSSES[name], u, k).replace(sympy.DiracDelta, lambda *_: 0) for k in ORDERS]
    return sympy.lambdify((u, y), forms, "mpmath")


def derivatives(name, index, response=1.0):
    """The loss and three derivatives at each index, as a risk with the one row x = 1."""
    points = np.array(index, dtype=float)[:, None]
    risk = SampleRisk(as_loss(LOSSES[name]), (np.ones((1, 1)), [response]))
    return np.column_stack(risk.products(ORDERS, points, np.ones_like(points)))


@pytest.fixture(params=["fused", "numpy"])
def route(request, monkeypatch):
    if request.param == "numpy":
        monkeypatch.setattr(kernel, "MAX_FUSED_FEATURES", 0)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("name", LOSSES)
def test_derivatives_match_mpmath_up_to_huge_arguments(name):
    sizes = [*np.geomspace(1e-9, 1e4, 14), *np.random.default_rng(0).uniform(0, 8, 20), 37, 355, 709.9, 746]
    for index in [*sizes, *np.negative(sizes)]:
        # The cross-entropy as written cancels about |u| binary digits.
        with mpmath.workprec(200 + int(2 * abs(index)) * (name == "cross-entropy")):
            truth = np.array(exact(name)(mpmath.mpf(index), mpmath.mpf(0.75)), dtype=float)
        np.testing.assert_allclose(derivatives(name, [index], 0.75)[0], truth, rtol=1e-12, atol=1e-14, err_msg=index)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    name=st.sampled_from(["sigmoid", "tukey", "cauchy and welsch"]),
    n=st.sampled_from([1, 2, 15, 16, 17, 33, 63, 64, 65, 130]),
    d=st.sampled_from([1, 2, 7, 9, 300]),
    batch=st.integers(1, 3),
    scale=st.sampled_from([0.0, 0.01, 1.0, 5.0, 1e4]),
    seed=st.integers(0, 99),
)
def test_means_match_mpmath_for_sizes_on_and_off_the_tile(name, n, d, batch, scale, seed):
    rng = np.random.default_rng(seed)
    x, labels, (points, vectors) = rng.normal(size=(n, d)), rng.random(n), rng.normal(size=(2, batch, d)) / d**0.5
    risk, points = SampleRisk(as_loss(LOSSES[name]), (x, labels)), scale * points
    with mpmath.workdps(40):
        f = [[exact(name)(*map(mpmath.mpf, row)) for row in zip(x @ p, labels, strict=True)] for p in points]
    f, along = np.array(f, dtype=float), vectors @ x.T
    truths = [f[..., 0].mean(axis=1), *(f[..., k] * along ** (k - 1) @ x / n for k in (1, 2, 3))]
    for ours, truth in zip(risk.products(ORDERS, points, vectors), truths, strict=True):
        np.testing.assert_allclose(ours, truth, rtol=1e-12, atol=1e-13)
    np.testing.assert_allclose(risk.hessians(points), (x.T * f[:, None, :, 2]) @ x / n, rtol=1e-12, atol=1e-13)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("name", LOSSES)
def test_nan_stays_nan_and_spares_other_points(name):
    results = derivatives(name, [np.nan, 0.3])
    assert np.isnan(results[0, : 3 if name == "kinks" else 4]).all()  # its third derivative is the constant 0
    assert np.isfinite(results[1]).all()
    assert np.isnan(derivatives(name, [0.3], response=np.nan)[0, :2]).all()


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(("name", "limits"), [("sigmoid", (1, 0)), ("tukey", (1, 1))])
def test_a_bounded_loss_takes_its_limits_at_infinity(name, limits):
    for size in (1e150, np.inf):
        np.testing.assert_array_equal(derivatives(name, [-size, size]), [[limit, 0, 0, 0] for limit in limits])


@pytest.mark.parametrize("function", ["exp", "log", "tanh", "erf", "erfc"])
def test_inlined_functions_match_mpmath_over_the_range_of_doubles(function):
    sizes = [*np.geomspace(1e-310, 1e308, 60), *np.linspace(0, 26, 200), 700, 709.7, 709.8, np.inf]
    index = np.array([*sizes, *np.negative(sizes)])
    ours = SampleRisk(as_loss(getattr(sympy, function)(u)), np.ones((1, 1))).values(index[:, None])
    limited = index.clip(-1e3, 1e3) if function != "log" else index
    truth = [np.nan if function == "log" and t < 0 else float(getattr(mpmath, function)(t)) for t in limited]
    np.testing.assert_allclose(ours, truth, rtol=2e-13, atol=1e-300)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("cdf", [normal_cdf(u), 1 - normal_cdf(-u), (1 + sympy.erf(u / sympy.sqrt(2))) / 2])
def test_the_probit_likelihood_is_accurate_where_the_probability_underflows(cdf):
    index = np.linspace(-100, 100, 41)
    ours = SampleRisk(as_loss(log(cdf)), np.ones((1, 1))).products((0, 1, 2), index[:, None], np.ones((41, 1)))
    with mpmath.workdps(40):
        truth = [list(mpmath.diffs(lambda t: mpmath.log(mpmath.ncdf(t)), t, 2)) for t in index]
    np.testing.assert_allclose(np.column_stack(ours), np.array(truth, dtype=float), rtol=1e-7, atol=1e-14)


def test_only_an_unknown_function_leaves_the_compiled_route():
    unfused = [name for name, loss in LOSSES.items() if not product_kernel(as_loss(loss), ORDERS).fuses(3)]
    assert unfused == ["no vector form"]


def test_a_table_too_large_to_copy_gives_the_same_means_in_little_memory(monkeypatch):
    rng = np.random.default_rng(0)
    data, points = (rng.normal(size=(100_001, 10)), rng.random(100_001)), rng.normal(size=(200, 10))
    whole = SampleRisk(as_loss(LOSSES["sigmoid"]), data).gradients(points)
    monkeypatch.setattr(rows, "MAX_COPY", 0)
    tracemalloc.start()
    pieces = SampleRisk(as_loss(LOSSES["sigmoid"]), data).gradients(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(pieces, whole, atol=1e-14)
    assert peak < data[0].nbytes / 2
