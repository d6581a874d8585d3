import random

import numpy as np
import pytest

import ermcheck as ec

N = {"n": (100, 10_000)}


def error(rng, n):
    return abs(rng.standard_normal()) / np.sqrt(n)


def cancels(rng, n):
    x = rng.standard_normal(n)
    return abs(x.mean() - x[::-1].cumsum()[-1] / n)


def seeds_itself(rng, n):
    return np.random.default_rng(0).standard_normal(n).mean() ** 2


def skips(rng, n):
    raise ec.Skip("fetch the data first")


@pytest.mark.parametrize(
    ("claim", "verdict", "cause"),
    [
        (ec.rate("1/n", **N)(lambda rng, n: rng.random(3)), "error", "shape (3,)"),
        (ec.rate("1/n", **N)(lambda rng, n: None), "error", "returned None"),
        (ec.rate("1/n", **N)(lambda rng, n: "0.1"), "error", "one number"),
        (ec.rate("1/n", **N)(lambda rng, n: 1j), "error", "one number"),
        (ec.rate("1/n", **N)(lambda rng, n: rng.standard_normal()), "error", "negative"),
        (ec.rate("1/n", **N)(lambda rng, n: np.nan if rng.random() < 0.1 else 1.0), "error", "NaN"),
        (ec.rate("1/n", **N)(lambda rng, n: np.random.rand()), "error", "global random state"),
        (ec.rate("1/n", **N)(lambda rng, n: random.random()), "error", "global random state"),
        (ec.rate("1/n", **N)(lambda rng, n: np.random.default_rng().random()), "error", "two different values"),
        (ec.rate("1/n", **N)(lambda rng, n: 1 / (n - 100)), "error", "ZeroDivisionError"),
        (ec.rate("1/n", **N)(lambda rng, n: np.empty(10**15)), "error", "does not fit in memory"),
        (ec.rate("1/n", **N)(lambda rng, m: 1), "error", "cannot be called as f(rng, n)"),
        (ec.rate("1/n", **N)(lambda rng, n: {"a": 1}), "error", "choose one with output="),
        (ec.rate("1/n", **N)(lambda rng, n: 0.0), "inconclusive", "always zero"),
        (ec.rate("1/n", **N)(cancels), "inconclusive", "up to rounding"),
        (ec.bound("1/n", **N)(seeds_itself), "inconclusive", "the same draw"),
        (ec.rate("1/n", **N)(seeds_itself), "inconclusive", "the same draw"),
        (ec.rate("1/n", **N)(skips), "skipped", "fetch the data first"),
        (ec.rate("1/n", where="n < 0", **N)(error), "error", "leaves no room"),
        (ec.rate("1/n", where="n + 1", **N)(error), "error", "not a condition"),
        (ec.rate("1/n", where="n < 5000", **N)(error), "inconclusive", "toward its limit"),
        (ec.rate("1/n", n=(100, 300))(error), "inconclusive", "too short"),
        (ec.rate("1/n", n=(100, 100))(error), "error", "empty"),
        (ec.rate("1/n", n=[])(error), "error", "empty"),
        (ec.rate("1/n", n=(0, 100))(error), "error", "log scale"),
        (ec.rate("1000 - n", **N)(error), "error", "must be positive"),
        (ec.rate("1/m", **N)(error), "error", "unknown name 'm'"),
        (ec.rate("1/n", "<", **N)(error), "error", "relation"),
        (ec.bound("1", n=(1, 10), where="n > 20")(error), "error", "leaves no room"),
        (ec.forall("<=", x=(0.0, 1.0))(lambda x: x), "error", "(left, right)"),
        (ec.forall("<=", x=(0.0, 1.0))(lambda x: (np.nan, x)), "error", "NaN"),
        (ec.forall("<=", x=(-1.0, 1.0))(lambda x: (x**0.5, 2)), "error", "complex"),
    ],
)
def test_a_badly_posed_claim_is_explained_and_never_refuted(claim, verdict, cause):
    result = claim.check()
    assert result.verdict == verdict
    assert cause in result.summary


@pytest.mark.parametrize("relation", ["<=", ">=", "=="])
def test_an_infinite_mean_settles_nothing_that_its_tail_could_overturn(relation):
    claim = ec.bound("1000", relation, n=3, replicates=4096)(lambda rng, n: abs(rng.standard_cauchy()))
    result = claim.check()
    assert result.verdict == "inconclusive"
    assert "too heavy" in result.summary


def test_a_rate_on_an_infinite_mean_is_inconclusive():
    claim = ec.rate("1", statistic="mean", replicates=2048, **N)(lambda rng, n: rng.standard_cauchy() ** 2)
    assert claim.check().verdict == "inconclusive"


def spike(rng, n):
    return (rng.random() < 1 / n) + rng.exponential() / n**2


def weighted(rng, p):
    return (rng.random() < p) / p + 0.1 * rng.standard_normal()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        (ec.rate("1/n^2", statistic="mean", n=(10, 1000))(spike), "supported"),
        (ec.rate("1/n^2", statistic="mean", n=(30, 10**7))(spike), "supported"),
        (ec.rate("1/n", ">=", statistic="mean", n=(1000, 100_000))(spike), "refuted"),
        (ec.bound("2/n", "==", n=(10, 10**6), replicates=8192)(lambda rng, n: 2.0 * (rng.random() < 1 / n)), "refuted"),
        (ec.bound("1", "==", p=(1e-6, 0.5), replicates=8192)(weighted), "refuted"),
    ],
)
def test_a_mean_that_rests_on_rare_draws_never_gets_the_wrong_verdict(claim, wrong, seed):
    assert claim.check(seed).verdict not in (wrong, "error")


def test_one_fixed_draw_is_not_taken_for_a_trend():
    seeded = np.random.default_rng  # under a name that the health check does not know
    verdicts = {
        ec.rate("1/sqrt(n)", **N)(lambda rng, n, k=k: error(seeded([k, n]), n)).check().verdict for k in range(30)
    }
    assert "refuted" not in verdicts


def test_the_integers_0_and_1_are_not_mistaken_for_an_interval():
    assert "(0.0, 1.0)" in ec.forall("<=", x=(0, 1))(lambda x: (x, x * x)).check().summary
