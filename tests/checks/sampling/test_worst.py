import re
import runpy
import zlib
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import ermcheck as ec

HIDDEN = runpy.run_path(str(Path(__file__).parents[2] / "cases" / "hidden.py"))
UNIT = ec.worst(0.0, 1.0)


def hodges(rng, n, theta):
    mean = theta + rng.standard_normal() / np.sqrt(n)
    return ((mean if abs(mean) > n**-0.25 else 0) - theta) ** 2


def exact_hodges_risk(n, theta):
    low, high = (np.array([-1, 1]) * n**-0.25 - theta) * np.sqrt(n)
    inside = stats.norm.cdf(high) - stats.norm.cdf(low)
    return theta**2 * inside + (1 - inside + high * stats.norm.pdf(high) - low * stats.norm.pdf(low)) / n


def test_the_maximal_risk_of_hodges_estimator_is_found_beside_its_threshold():
    claim = ec.bound("1/sqrt(n)", n=[10**4, 10**7], theta=ec.worst(0.0, 1.0), replicates=2048)(hodges)
    for reading in claim.check(seed=2).readings:
        n = reading.at["n"]
        peak = optimize.minimize_scalar(lambda t, n=n: -exact_hodges_risk(n, t * n**-0.25), bounds=(0.5, 1))
        assert abs(reading.estimate + peak.fun) < 0.03 * -peak.fun + 4 * reading.error


def test_a_rate_that_fails_only_at_the_worst_instance_is_refuted_and_replays():
    claim = ec.rate("1/n", statistic="mean", n=(1000, 10**6), replicates=128, theta=ec.worst(0.0, 1.0))(hodges)
    result = claim.check()
    assert result.verdict == "refuted" and "θ =" in result.summary
    assert claim.check(at=result.witness).verdict == "refuted"


@pytest.mark.parametrize("seed", range(2))
def test_choosing_the_instance_does_not_bias_its_mean(seed):
    """Every direction has the same mean, so all that the search can find is luck."""
    claim = ec.bound("1", "==", v=ec.worst(ec.spaces.sphere(6)), replicates=128)(
        lambda rng, v: (v @ rng.standard_normal(6)) ** 2
    )
    [reading] = claim.check(seed).readings
    assert abs(reading.estimate - 1) < 4 * np.sqrt(2 / reading.replicates)


@pytest.mark.parametrize(("formula", "verdict"), [("sqrt(d)", "supported"), ("0.99*sqrt(d)", "refuted")])
def test_the_worst_member_of_a_space_follows_the_scales(formula, verdict):
    claim = ec.bound(formula, d=[3, 12], x=ec.worst(ec.spaces.ball("d")))(lambda rng, d, x: x.sum())
    assert claim.check().verdict == verdict


def test_the_ends_may_be_formulas():
    claim = ec.bound("1/n", "==", n=[2, 50], t=ec.worst(0, "1/n"))(lambda rng, n, t: t)
    assert claim.check().verdict == "supported"


@pytest.mark.parametrize(
    ("scale", "words"),
    [(ec.worst(2.0, 1.0), "no value"), (ec.worst(1.0), "worst(low, high)"), (ec.spaces.ball(2), "inside worst")],
)
def test_a_badly_stated_scale_is_named(scale, words):
    result = ec.bound("1", t=scale)(lambda rng, t: 0.0).check()
    assert result.verdict == "error" and words in result.summary


def tent(rng, width, theta):
    return max(1 - abs(theta - 0.37) / width, 0) / width


def test_a_peak_is_followed_from_where_it_is_wide_and_the_witness_replays():
    claim = ec.bound("min(1/width, 1e5)", width=[4.0**-k for k in range(1, 11)], theta=UNIT)(tent)
    result = claim.check()
    assert result.verdict == "refuted"
    [replayed] = claim.check(at=result.witness).readings
    assert replayed.estimate == pytest.approx(1 / result.witness["width"], rel=0.05)
    assert replayed in result.readings


def test_a_noisy_peak_is_followed_in_a_space():
    claim = ec.bound("0.15/sqrt(n)", ">=", n=[10**k for k in range(2, 7)], theta=ec.worst(ec.spaces.ball(3)))
    assert claim(HIDDEN["hodges_in_space"]).check(at={"n": 10**6}).verdict == "supported"


@pytest.mark.parametrize(("formula", "verdict"), [("0.9/width", "supported"), ("1.2/width", "refuted")])
def test_a_lower_bound_gets_a_long_search_before_it_is_refuted(formula, verdict):
    result = ec.bound(formula, ">=", width=5e-4, theta=UNIT)(tent).check()
    assert result.verdict == verdict
    assert ("long searches" in result.summary) == (verdict == "refuted")


def test_a_rate_is_not_refuted_where_a_long_search_finds_more_and_the_remedy_works():
    def hidden_late(rng, n, theta):
        return 1 / n + (abs(theta - 0.37) < 5e-4)

    result = ec.rate("1", ">=", n=(10, 100), theta=UNIT)(hidden_late).check()
    assert result.verdict == "inconclusive" and "longer search" in result.summary
    found = float(re.search(r"theta = ([\d.]*\d)", result.remedy)[1])
    ec.rate("1", ">=", n=(10, 1000), theta=ec.worst(found - 0.001, found + 0.001))(hidden_late).require()


def test_a_refutation_is_withheld_where_independent_searches_disagree():
    def rugged(rng, theta):
        return 2**32 / (1 + zlib.crc32(repr(theta).encode()))  # it reaches 2³², and each search finds another value

    assert ec.bound("1e9", ">=", theta=UNIT)(rugged).check().verdict == "inconclusive"


def test_the_worst_instance_of_a_far_quantile_has_the_heaviest_tail_not_the_widest_bulk():
    def mixed(rng, share, delta):
        return (1 - share) * rng.standard_normal() + share * rng.standard_t(5) / 5

    claim = ec.bound("sqrt(2*log(1/delta))", statistic="1 - delta", delta=1e-8, share=UNIT)(mixed)
    assert claim.check().verdict == "refuted"


@pytest.mark.parametrize(("formula", "relation"), [("0.005", "<="), ("0", "<="), ("0.01", ">=")])
def test_a_bool_too_rare_to_guide_the_search_is_inconclusive_with_a_tolerance_that_accepts_it(formula, relation):
    def never(rng, p):
        return rng.random() < 0

    result = ec.bound(formula, relation, p=UNIT, replicates=4096)(never).check()
    assert result.verdict == "inconclusive" and "cannot guide" in result.summary
    tolerance = float(re.search(r"tolerance=(\S+)", result.remedy)[1])
    ec.bound(formula, relation, p=UNIT, tolerance=tolerance)(never).require()
