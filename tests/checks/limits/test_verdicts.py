import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import ermcheck as ec

_CASES = runpy.run_path(str(Path(__file__).parents[2] / "cases" / "limits.py"))
_KNOWN = {name: claim for name, claim in _CASES.items() if isinstance(claim, ec.Claim) and claim.kind.name != "rate"}
N = {"n": (10, 10_000)}
FALSE = {"expect": "refuted"}
LINE = {"a": ec.within(-1.0, 2.0), **N}
PLANE = {"a": ec.within(0.2, 2.0), "b": ec.within(0.2, 2.0), "n": (100, 100_000), "replicates": 256}


def mean_of(curve, spread=0.1):
    return lambda rng, n: curve(n) * (1 + spread * rng.standard_normal())


def blurred(event):
    return lambda rng, n, **at: event(*(np.array(list(at.values())) + rng.standard_normal(len(at)) / np.sqrt(n)))


@pytest.mark.parametrize("name", _KNOWN)
def test_a_textbook_claim_gets_its_known_verdict(name):
    if name.startswith("unsure"):
        assert replace(_KNOWN[name], replicates=4096).check(seed=11).verdict in ("supported", "inconclusive")
    else:
        _KNOWN[name].require(seed=11)


_MORE = {
    "to zero": ec.limit("0", **N)(mean_of(lambda n: n**-0.5)),
    "not quite to zero": ec.limit("0", **N, **FALSE)(mean_of(lambda n: n**-0.5 + 0.02)),
    "equivalence": ec.limit("2/n", **N)(mean_of(lambda n: 2 / (n + 3))),
    "grows like log n": ec.limit("1", **N, **FALSE)(mean_of(lambda n: np.log(n) / 5)),
    "right only at the last size": ec.limit("1", **N, **FALSE)(mean_of(lambda n: 0.9 + 10 / np.sqrt(n))),
    "forgiven": ec.limit("2.7", **N, tolerance=0.02)(lambda rng, n: (1 + 1 / n) ** n),
    "scale that goes to zero": ec.limit("1", h=(1.0, 1e-3))(lambda rng, h: np.sin(h) / h),
    "two scales": ec.limit("1", "n >= 10*d", n=(100, 10**6), d=(10, 10**4))(lambda rng, n, d: rng.chisquare(d) / d),
    "not along the edge": ec.limit("0", "n >= 10*d", n=(100, 10**6), d=(10, 10**4), **FALSE)(lambda rng, n, d: d / n),
    "one bad choice": ec.limit("1", **N, k=[1, 1.1], **FALSE)(lambda rng, n, k: k + 1 / n),
    "wrong on a twentieth": ec.limit("1", **N, x=ec.within(0.0, 1.0), **FALSE)(lambda rng, n, x: 1 + (0.6 < x < 0.65)),
    "discrete limit": ec.limit(stats.poisson(2), n=(3, 3000))(lambda rng, n: rng.binomial(n, 2 / n)),
    "lattice that stays": ec.limit(stats.norm(), **N, **FALSE)(lambda rng, n: round(4 * rng.standard_normal()) / 4),
    "law that runs away": ec.limit(stats.norm(), **N, **FALSE)(lambda rng, n: rng.standard_normal() * n**0.5),
    "discrete law": ec.law(lambda k: stats.binom(k, 0.3), k=[1, 40])(lambda rng, k: rng.binomial(k, 0.3, 999)),
    "off by one": ec.law(stats.randint(0, 99), **FALSE)(lambda rng: rng.integers(0, 100, 500)),
    "single precision": ec.law(stats.beta(0.02, 0.02))(lambda rng: rng.beta(0.02, 0.02, 500).astype(np.float32)),
    "rejection sampler": ec.law(stats.halfnorm())(lambda rng: (x := rng.standard_normal(200))[x > 0]),
    "sorted draws": ec.law(stats.Normal())(lambda rng: np.sort(rng.standard_normal(10_000))),
    "no larger": ec.law(stats.uniform(), "<=", output="p")(lambda rng: {"p": rng.random(500) ** 2, "other": None}),
    "two boundaries": ec.threshold("0 < a < 1", **LINE)(blurred(lambda a: 0 < a < 1)),
    "reversed": ec.threshold("a < 0.5", **LINE, **FALSE)(blurred(lambda a: a > 0.5)),
    "island": ec.threshold("a > 0", **LINE, **FALSE)(blurred(lambda a: a > 0 and not 1.2 < a < 1.4)),
    "never certain": ec.threshold("a > 0.5", **LINE, **FALSE)(lambda rng, n, a: a > 0.5 and rng.random() < 0.9),
    "whole numbers": ec.threshold("k >= 30", k=ec.within(1, 100), **N)(blurred(lambda k: k > 29.5)),
    "two sizes": ec.threshold("m < 2*d", m=(10, 10**5), d=(20, 10**4))(lambda rng, m, d: rng.binomial(m - 1, 0.5) < d),
    "phase diagram": ec.threshold("a > b^2", **PLANE)(blurred(lambda a, b: a > b * b)),
    "second side wrong": ec.threshold("a > 1 and b < 1.2", **PLANE, **FALSE)(blurred(lambda a, b: a > 1 and b < 1.1)),
}


@pytest.mark.parametrize("name", _MORE)
def test_a_claim_gets_its_verdict_and_its_witness_refutes_again(name):
    result = _MORE[name].require(seed=5)
    if result.witness:
        assert _MORE[name].check(seed=5, at=result.witness).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        ec.limit("1", n=(10, 10**7), replicates=4096)(lambda rng, n: n * (rng.random() < 1 / n)),
        ec.limit("1e-6", **N, replicates=1024)(lambda rng, n: rng.random() < 1e-6),
        ec.limit(stats.norm(), **N, replicates=1024)(lambda rng, n: rng.standard_normal() + 40 / np.log(n)),
        ec.threshold("a > 0.5", **LINE, replicates=64)(lambda rng, n, a: a > 0.5 + 2 / np.log(n)),
        ec.law(stats.norm())(lambda rng: (rng.standard_normal(100) + rng.standard_normal()) / np.sqrt(2)),
    ],
    ids=["rarer and larger draws", "rare event", "law still far off", "threshold still far off", "dependent draws"],
)
def test_a_true_claim_that_looks_false_is_not_refuted(claim):
    assert claim.check().verdict in ("supported", "inconclusive")


@pytest.mark.parametrize("spread", [0, 0.01])
@pytest.mark.parametrize("gap", [lambda x: 1 / (1 + x), lambda x: -np.exp(-x) / 2, lambda x: np.exp(-(x**2))])
def test_a_gap_that_has_only_begun_to_close_is_inconclusive(gap, spread):
    result = ec.limit("1", **N, replicates=256)(mean_of(lambda n: 1 + gap(n / 100_000), spread)).check()
    assert result.verdict == "inconclusive"
    assert "turns toward zero" in result.summary and result.remedy.startswith("Take n on to")


def test_a_gap_that_stays_level_is_refuted_on_the_range_that_the_lead_names():
    result = ec.limit("1", **N, replicates=256)(mean_of(lambda n: 1 + (n < 10**6))).check()
    assert result.verdict == "refuted" and "from n = 10 to n = 10,000" in result.lead


def test_the_limit_and_the_threshold_come_with_intervals_and_exponents():
    limit = ec.limit("2", **N)(mean_of(lambda n: 2 + 9 / np.sqrt(n))).require()
    for result, scale in (limit, "n"), (_KNOWN["cover"].require(), "d"):
        assert 1.9 < result.constant.low < 2 < result.constant.high < 2.1
        assert result.exponents[scale].measured.value == pytest.approx(-0.5, abs=0.12)


@pytest.mark.parametrize(
    "claim",
    [
        ec.limit("1", **N, replicates=64)(mean_of(lambda n: 1 + 1 / n, 0.5)),
        ec.law(stats.norm(), replicates=500)(lambda rng: rng.standard_normal()),
    ],
)
def test_the_remedies_of_an_inconclusive_verdict_work(claim):
    remedy = claim.check().remedy
    replace(claim, replicates=int(re.search(r"replicates=(\d+)", remedy)[1])).require()
    replace(claim, tolerance=float(re.search(r"tolerance=([\d.]*\d)", remedy)[1])).require()


def test_the_range_that_a_remedy_names_works():
    slow = ec.limit("1", n=(10, 1000))(lambda rng, n: 1 + 9 * n**-0.25)
    end = float(re.search(r"on to about (\S*\d)", slow.check().remedy)[1])
    replace(slow, scales={"n": (10, int(end))}).require()


def test_one_run_serves_every_step_of_a_limit():
    horizons = []

    def running_mean(rng, T):
        horizons.append(T)
        return (3 + (1 + rng.standard_normal(T)).cumsum()) / np.arange(1, T + 1)

    result = ec.limit("1", T=ec.steps(10, 3000))(running_mean).require()
    assert set(horizons) == {3000} and result.replicates > 5 * len(horizons)


@pytest.mark.parametrize("state", [ec.limit, ec.law, ec.threshold])
def test_the_function_is_never_called_outside_where(state):
    def inside(rng, n, a):
        assert 10 <= n <= 10_000 and -1 <= a <= 2 and n >= 100 * a
        return a + rng.standard_normal() / n > 0.5 if state is ec.threshold else rng.standard_normal()

    claimed = {ec.limit: "0", ec.law: stats.norm(), ec.threshold: "a > 0.5"}[state]
    result = state(claimed, where="n >= 100*a", **LINE, replicates=128)(inside).check()
    assert result.verdict in ("supported", "inconclusive"), result


def draw(rng, **scales):
    return rng.standard_normal()


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (ec.law(stats.norm)(draw), "freeze it"),
        (ec.limit(stats.Normal, **N)(draw), "freeze it"),
        (ec.law(lambda n: stats.gamma, **N)(draw), "freeze it"),
        (ec.law("normal")(draw), "not a SciPy distribution"),
        (ec.law(stats.multivariate_normal([0, 0]))(draw), "of one variable"),
        (ec.law(stats.norm([0, 1]))(draw), "arrays for parameters"),
        (ec.law(stats.norm(0, -1))(draw), "not valid"),
        (ec.law(lambda k: stats.t(k), **N)(draw), "may take only scales"),
        (ec.law(stats.norm())(lambda rng: np.zeros((3, 2))), r"shape \(3, 2\)"),
        (ec.law(stats.norm())(lambda rng: [0, np.nan]), "NaN"),
        (ec.law(stats.norm())(lambda rng: np.zeros(0)), "no draws"),
        (ec.law(stats.norm(), T=ec.steps(1, 9))(draw), "plain range"),
        (ec.limit("0", **N)(lambda rng, n: np.zeros(3)), r"shape \(3,\)"),
        (ec.limit("0", n=[10, 100])(draw), "go to a limit"),
        (ec.limit("0", **N, x=(1.0, 2.0))(draw), "ec.within"),
        (ec.limit("0", **N, x=ec.worst(0, 1))(draw), "does not take"),
        (ec.limit("0", "n < 100", **N)(draw), "no way toward the limits"),
        (ec.threshold("a < 5", **LINE)(draw), "never changes"),
        (ec.threshold("a + 1", **LINE)(draw), "not a condition"),
        (ec.threshold("n > 50", **N)(draw), "parameter to sweep"),
        (ec.threshold("a < 1", **LINE)(draw), "must return a bool"),
    ],
)
def test_a_badly_stated_claim_is_told_the_cause(claim, cause):
    result = claim.check()
    assert result.verdict == "error" and re.search(cause, result.summary), result


def test_a_seed_of_the_functions_own_is_doubted():
    fixed = [
        ec.limit("0", **N, replicates=64)(lambda rng, n: np.random.default_rng(0).standard_normal() / n),
        ec.law(stats.norm())(lambda rng: np.random.default_rng(0).standard_normal(100)),
    ]
    assert ["seeds a generator" in claim.check().summary for claim in fixed] == [True, True]
