"""Bounds on small probabilities, and on the quantiles that go with them."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import ermcheck as ec
from ermcheck.checks.running.pipeline import Pipeline
from ermcheck.checks.running.scheduler import Scheduler

CASES = runpy.run_path(str(Path(__file__).parents[2] / "cases" / "tails.py"))
HIDDEN = runpy.run_path(str(Path(__file__).parents[2] / "cases" / "hidden.py"))["DEVELOPED"]
SURELY = {"statistic": "1 - delta", "delta": (0.1, 1e-9)}
GAUSSIAN = "sqrt(2*log(1/delta))"


def gaussian(rng, delta):
    return rng.standard_normal()


def sum_of_four(rng, t):
    return rng.standard_normal(4).sum() / 2 > t


# The others take longer, and are run by benchmarks/tails.py.
@pytest.mark.parametrize(
    "name",
    [
        "gaussian_tail",
        "wrong_past_five",
        "unsure_half_is_missing",
        "one_sided_quantile_for_two_sides",
        "never_happens",
        "really_one_over_n_squared",
        "median_of_heavy_tails",
    ],
)
def test_a_case_gets_its_known_verdict(name):
    CASES[name].require(seed=11)


def rare_jump(rng, delta):
    return rng.standard_normal(30).sum() / np.sqrt(30) + 50 * (rng.random() < 1e-7)


def two_causes(rng, delta):
    first, second = rng.standard_normal((2, 25)).sum(axis=1) / 5
    return max(first, 10 * second - 45)


@pytest.mark.parametrize("function", [rare_jump, two_causes])
def test_a_cause_that_shows_only_far_out_is_found(function):
    assert ec.bound(GAUSSIAN, **SURELY)(function).check().verdict == "refuted"


@pytest.mark.parametrize(("name", "low", "high"), [("student_in_a_band", 0.56, 0.68), ("outlier_in_a_band", 0.3, 0.42)])
def test_a_tail_that_is_heavier_only_between_the_first_lines_is_found(name, low, high):
    assert low < HIDDEN[name].require().witness["a"] < high


def test_a_mean_counts_a_value_that_needs_many_unusual_draws_at_once():
    result = HIDDEN["jackpot"].require()
    reading = max(result.readings, key=lambda reading: reading.replicates)
    assert abs(reading.estimate - 1 - 1e8 * stats.norm.sf(5)) < 4 * reading.error


def test_a_mean_that_cannot_be_probed_says_what_it_may_have_missed():
    claim = ec.bound("1", n=3)(lambda rng, n: np.random.default_rng(rng.integers(2**32)).random())
    assert "only the values that came up" in claim.require().summary


def test_a_function_that_uses_delta_is_called_with_each_delta():
    def worse_when_surer(rng, delta):
        return rng.standard_normal() + 2 * (delta < 1e-7)

    assert ec.bound(GAUSSIAN, **SURELY)(worse_when_surer).check().witness["delta"] < 1e-7


def test_a_probability_near_one_is_judged_by_its_complement():
    def within(rng, t):
        return not sum_of_four(rng, t)

    assert ec.bound("1 - exp(-t^2/2)", ">=", t=[1, 3, 5])(within).check().verdict == "supported"
    assert ec.bound("1 - exp(-t^2)/100", ">=", t=[4])(within).check().verdict == "refuted"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "supported"), (5, "refuted")])
def test_a_lower_tail_is_followed_too(factor, verdict):
    claim = ec.bound(f"{factor}*delta", ">=", statistic="delta", delta=[1e-6])
    assert claim(lambda rng, delta: abs(rng.standard_normal())).check().verdict == verdict


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda rng, delta: np.random.default_rng(rng.integers(2**32)).standard_normal(), "a seed taken from"),
        (lambda rng, delta: special.ndtri(rng.random() * 1e9 % 1), "too abruptly"),
    ],
)
def test_what_cannot_be_steered_is_inconclusive_with_a_tolerance_that_accepts_it(function, cause):
    options = {"statistic": "1 - delta", "delta": [0.01, 1e-7], "replicates": 2**16}
    result = ec.bound(GAUSSIAN, **options)(function).check()
    assert result.verdict == "inconclusive"
    assert cause in result.summary
    tolerance = float(re.search(r"tolerance=(\S+)", result.remedy)[1])
    assert tolerance < 0.01
    assert ec.bound(GAUSSIAN, tolerance=tolerance, **options)(function).check().verdict == "supported"


def test_a_low_cap_is_a_budget_and_the_remedy_lifts_it():
    result = ec.bound(GAUSSIAN, statistic="1 - delta", delta=[1e-6], replicates=500)(gaussian).check()
    assert (result.verdict, result.replicates) == ("inconclusive", 500)
    advised = int(re.search(r"replicates=([\d_]+)", result.remedy)[1])
    ec.bound(GAUSSIAN, statistic="1 - delta", delta=[1e-6], replicates=advised)(gaussian).require()


def test_never_is_refuted_by_one_occurrence_and_supported_with_a_count():
    assert ec.bound("0", p=0.003)(lambda rng, p: rng.random() < p).check().verdict == "refuted"
    assert "4,096 replicates" in ec.bound("0", p=0)(lambda rng, p: rng.random() < p).require().summary


def test_a_lower_bound_that_is_everywhere_under_the_floor_is_not_supported():
    assert ec.bound("1e-12", ">=", n=3)(lambda rng, n: rng.random() < 0).check().verdict == "inconclusive"


def test_a_steered_witness_replays_and_the_tail_is_plotted():
    claim = ec.bound("0.85*" + GAUSSIAN, **SURELY)(gaussian)
    result = claim.check()
    assert claim.check(at=result.witness).verdict == "refuted"
    measured = result.figures[0].curves[0]
    assert np.median(measured.y / stats.norm.sf(measured.x)) == pytest.approx(1, abs=0.2)


def test_workers_and_a_stored_run_give_the_same_numbers(tmp_path):
    claim = ec.bound("exp(-t^2/2)", t=[1, 5])(sum_of_four)
    [stored] = ec.run([claim], jobs=2, out=tmp_path)
    assert [(r.estimate, r.error) for r in stored.readings] == [(r.estimate, r.error) for r in claim.check().readings]


@pytest.mark.parametrize("statistic", ["median", 1.5, "1 - epsilon", "2 + delta"])
def test_a_statistic_that_is_no_quantile_is_an_error(statistic):
    result = ec.bound("1", statistic=statistic, delta=(0.1, 0.01))(gaussian).check()
    assert result.verdict == "error"
    assert "statistic=" in result.summary


def compared_with(baseline, claim, seed):
    [result] = Scheduler(Pipeline({"claim": claim}, seed, baselines={"claim": baseline.readings}))
    return result.moved


@pytest.mark.parametrize(
    "state",
    [
        lambda size: ec.bound("9", statistic="1 - delta", delta=[1e-6])(lambda rng, delta: size * rng.normal()),
        lambda size: ec.bound("1e-3/t^2", t=[5])(lambda rng, t: size * rng.normal() > t),
    ],
    ids=["quantile", "bool"],
)
def test_a_baseline_objects_to_a_heavier_tail_and_not_to_a_new_seed(state):
    baseline = state(1).require()
    assert not compared_with(baseline, state(1), seed=1)
    assert compared_with(baseline, state(1.15), seed=1)


def test_a_check_that_runs_out_of_time_says_so():
    [result] = Scheduler(Pipeline({"claim": CASES["massart"]}), timeout=1.5)
    assert (result.verdict, result.is_out_of_time) == ("inconclusive", True)
