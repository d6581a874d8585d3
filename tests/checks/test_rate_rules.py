"""Each named rule of a rate, with a case that needs it."""

import random
from pathlib import Path

import numpy as np
import pytest
from numpy.random import default_rng

import ermcheck as ec
from ermcheck.runs.catalogue import select

EVIDENCE = select([str(Path(__file__).parents[1] / "cases" / "evidence.py")]).entries
N = {"n": (100, 100_000)}


def quiet(size):
    """A quantity of this size, with little noise, so that it is soon decided."""
    return lambda rng, **scales: size(**scales) * rng.uniform(0.95, 1.05)


@pytest.mark.parametrize("name", EVIDENCE)
def test_no_verdict_outruns_its_evidence(name):
    result = EVIDENCE[name].claim.check(seed=11)
    allowed = {"unsure": ["inconclusive"], "ill": ["inconclusive", "error"]}.get(name.split(".")[1].split("_")[0], [])
    assert result or result.verdict in allowed, str(result)


@pytest.mark.parametrize(
    ("size", "verdict"),
    [
        (lambda n: n**0.05, "refuted"),
        (lambda n: np.log(n), "refuted"),
        (lambda n: n**0.1 * (1 + 0.1 * np.sin(2 * np.log(n))), "refuted"),
        (lambda n: np.exp(n / 1000), "refuted"),
        (lambda n: 1 + 0.1 * np.sin(2 * np.log(n)), "supported"),
        (lambda n: min(n, 5000), "supported"),
        (lambda n: 1 + 10 / np.sqrt(n), "supported"),
        (lambda n: 1 + 2 * (n > 70_000), "inconclusive"),
    ],
)
def test_a_trend_refutes_and_a_bounded_shape_does_not(size, verdict):
    assert ec.rate("1", **N)(quiet(size)).check().verdict == verdict


def test_a_rise_that_dies_away_in_two_stages_does_not_refute():
    def size(n):
        return np.exp(-2 * np.exp(-n / 500) / (1 + n / 300) - 0.4 * (n / 100) ** -0.3)

    assert ec.rate("1", n=(100, 10_000))(lambda rng, n: size(n)).check().verdict != "refuted"


def test_the_root_of_a_logarithm_refutes_on_a_long_path_though_its_slope_dies():
    claim = ec.rate("1", delta=(0.1, 1e-9))(quiet(lambda delta: np.sqrt(np.log(1 / delta)) - 0.3))
    assert claim.check().verdict == "refuted"


def test_a_rise_that_ends_just_inside_the_range_gets_a_second_look():
    assert EVIDENCE["evidence.unsure_min_with_a_large_constant"].claim.check(seed=36).verdict != "refuted"


def test_a_small_rebound_after_a_steep_fall_does_not_refute():
    levels = [3.43, 2.65, 2.02, 1.52, 1.03, 0.76, 0.28, 0.07, -0.18, -0.19, -0.18, -0.09, 0]
    claim = ec.rate("1", **N)(quiet(lambda n: np.exp(np.interp(np.log10(n), np.linspace(2, 5, 13), levels))))
    assert claim.check().verdict != "refuted"


def test_a_late_rise_is_not_taken_for_one_step():
    levels = [-0.71, -0.63, -0.54, -0.45, -0.36, -0.3, -0.28, -0.28, -0.26, -0.15, -0.03, -0.01, 0]
    claim = ec.rate("1", **N)(quiet(lambda n: np.exp(np.interp(np.log10(n), np.linspace(2, 5, 13), levels))))
    assert claim.check().verdict != "supported"


def test_a_fault_that_shows_only_where_two_terms_balance_is_not_supported():
    state = ec.rate("1/sqrt(n) + 1/m", n=(100, 100_000), m=(10, 10_000))
    claim = state(lambda rng, n, m: rng.exponential() * (n**-0.5 + m**-0.8))
    assert "supported" not in {claim.check(seed).verdict for seed in range(2)}


def test_a_rise_along_a_narrow_ridge_refutes():
    def size(n, d):  # a ridge along the diagonal n = 10 d
        return (n / 100) ** (0.3 * np.exp(-4 * np.log(n / (10 * d)) ** 2))

    assert ec.rate("1", d=(10, 10_000), **N)(quiet(size)).check().verdict == "refuted"


def test_a_falling_ratio_that_is_in_doubt_is_not_said_to_rise():
    def measure(rng, n):
        return (1 + 1000 / n) * default_rng([n, rng.integers(10**9)]).gamma(8)

    result = ec.rate("1", n=(100, 10_000), tolerance=0.02, replicates=16)(measure).check()
    assert result.verdict == "inconclusive"
    assert "sides falls" in result.summary
    assert "rising" not in result.summary


def test_a_mean_of_too_few_replicates_asks_for_more_and_they_settle_it():
    def claim(cap):
        return ec.rate("1/n", statistic="mean", replicates=cap, **N)(lambda rng, n: rng.normal() ** 2 / n)

    result = next(r for r in map(claim(32).check, range(40)) if "large draws" in r.summary)
    assert "up to 8,192" in result.remedy
    assert claim(8192).check().verdict == "supported"


def test_a_slope_that_a_lower_order_term_cancels_is_not_supported():
    claim = ec.rate("1", n=(100, 10_000))(quiet(lambda n: n**0.1 * (1 + 26 / np.sqrt(n))))
    assert "supported" not in {claim.check(seed).verdict for seed in range(3)}


def test_a_growing_ratio_whose_slope_falls_says_where_it_may_level_off():
    result = ec.rate("1", n=(10, 10_000))(quiet(lambda n: np.log(n) - 2)).check()
    assert "may level off" in result.summary


def test_a_tolerance_is_the_resolution_in_the_exponent():
    claims = [ec.rate("1", tolerance=tolerance, **N)(quiet(lambda n: n**0.15)) for tolerance in (0.1, 0.2)]
    assert [claim.check().verdict for claim in claims] == ["refuted", "supported"]


@pytest.mark.parametrize(("formula", "wrong"), [("1/n", "refuted"), ("n^-1.3", "supported")])
@pytest.mark.parametrize(
    "measure",
    [
        lambda rng, n: rng.binomial(1000, rng.uniform(0.5, 1) / n) / 1000,
        lambda rng, n: round(rng.uniform(0.5, 1) / n, 4),
        lambda rng, n: abs(np.float32(10 + rng.uniform(0.5, 1) / n) - 10),
    ],
)
def test_a_floor_neither_supports_nor_refutes(measure, formula, wrong):
    result = ec.rate(formula, n=(2, 10**8), replicates=1024)(measure).check()
    assert result.verdict != wrong
    assert "reaches" in result.summary


def test_a_real_plateau_is_no_floor():
    assert ec.rate("1/n", n=(10, 10**9))(quiet(lambda n: 1 / n + 1e-6)).check().verdict == "refuted"


@pytest.mark.parametrize(
    "measure",
    [lambda rng, n: rng.random() / n * (n < 700), lambda rng, n: rng.binomial(20, np.exp(-n / 30))],
)
def test_exact_recovery_stays_supported(measure):
    assert ec.rate("1/n", **N)(measure).check().verdict == "supported"


def test_a_curved_where_is_followed_and_does_not_refute_what_holds_along_it():
    scales = {"n": (200, 10**5), "d": (200, 10**15), "where": "n >= 4*log(d)"}
    assert ec.rate("sqrt(log(d)/n)", **scales)(quiet(lambda n, d: np.log(d) / n)).check().verdict == "supported"


def test_a_lower_bound_is_not_supported_by_fitting_a_term_away():
    claim = ec.rate("1/sqrt(n) + 1/m", ">=", n=(100, 10_000), m=(10, 1000))(quiet(lambda n, m: 1 / np.sqrt(n)))
    assert claim.check().verdict != "supported"


@pytest.mark.parametrize("centre", [0.13, 0.52, 0.9])
def test_a_fault_in_a_thirtieth_of_a_within_is_found(centre):
    measure = quiet(lambda n, x: n ** (0.1 * (abs(x - centre) < 1 / 60)))
    assert abs(ec.rate("1", x=ec.within(0.0, 1.0), **N)(measure).check().witness["x"] - centre) < 1 / 60


def test_support_over_a_within_states_its_widest_gap():
    assert "widest gap" in ec.rate("1", x=ec.within(0.0, 1.0), **N)(quiet(lambda n, x: 1 + x)).check().summary


@pytest.mark.parametrize(
    "noise",
    [lambda: default_rng(0).random(), lambda: np.random.RandomState(1).rand(), lambda: random.Random(2).random()],
)
def test_a_fixed_seed_in_a_helper_is_noticed(noise):
    assert "the same draw" in ec.rate("1/n", **N)(lambda rng, n: noise() / n).check().summary


def test_a_seed_that_the_answer_does_not_rest_on_is_harmless():
    assert ec.rate("1/n", **N)(lambda rng, n: default_rng(0).dirichlet([1, 1]).sum() / n).check()


def test_both_constants_of_a_two_sided_rate_are_given():
    result = ec.rate("1", "~", **N)(lambda rng, n: rng.random()).check()
    assert result.constant.low < (0.55 + 0.92) / 2 < result.constant.high
    assert result.lower_constant.low < 0.5 < result.lower_constant.high


def test_tight_never_contradicts_the_interval_of_an_exponent():
    result = ec.rate("1", **N)(quiet(lambda n: n**-0.015)).check()
    assert result.exponents["n"].measured.high < 0
    assert (result.verdict, result.tight) == ("supported", None)


def test_plain_monte_carlo_cannot_say_that_it_is_exhaustive():
    assert not ec.bound("1", n=[1, 2], exhaustive=True)(lambda rng, n: rng.random()).check().exhaustive


def test_steps_take_a_fifth_of_the_calls_of_a_plain_range():
    calls = []

    def running_mean(rng, T):
        calls.append(T)
        return (rng.standard_normal(T).cumsum() / np.arange(1, T + 1)) ** 2

    assert ec.rate("T^-1.2", T=ec.steps(3, 3000), expect="refuted")(running_mean).check()
    with_steps = len(calls)
    assert ec.rate("T^-1.2", T=(3, 3000), expect="refuted")(lambda rng, T: running_mean(rng, T)[-1]).check()
    assert 5 * with_steps <= len(calls) - with_steps


def test_steps_need_a_value_for_each_step():
    assert "one for each step" in ec.rate("1/T", T=ec.steps(10, 1000))(lambda rng, T: 1 / T).check().summary
