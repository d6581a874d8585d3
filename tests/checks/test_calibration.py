"""A small, seeded part of benchmarks/calibration.py."""

import runpy
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
calibration = runpy.run_path(str(BENCHMARKS / "calibration.py"))
ALLOWED = {
    "settled": {"supported"},
    "unsettled": {"supported", "inconclusive"},
    "true bound": {"supported"},
    "off by 0.1": {"refuted"},
    "off by 0.05": {"refuted", "inconclusive"},
    "false bound": {"refuted", "inconclusive"},
}


@pytest.mark.parametrize("case", calibration["CASES"], ids=lambda case: f"{case.group}: {case.name}")
def test_verdicts_are_right_on_every_seed(case):
    assert {case.check(seed).verdict for seed in range(1000, 1005)} <= ALLOWED[case.group]


def test_intervals_cover_the_true_slope_and_constant():
    counts = calibration["tally"](calibration["CASES"][0], range(1000, 1030))
    assert counts["intervals"] == 30
    assert min(counts["slope covered"], counts["constant covered"]) >= 26


def test_a_baseline_objects_to_a_constant_a_quarter_worse_and_not_to_a_new_seed():
    case, seeds = calibration["CASES"][0], range(1000, 1010)
    assert [calibration["alarms"](case, seeds, factor) for factor in (1, 0.5, 1.25)] == [0, 0, 10]


def test_flat_scales_whose_curves_add_up_to_a_late_rise_neither_refute_nor_support():
    rates = runpy.run_path(str(BENCHMARKS / "random_rates.py"))
    rate = rates["random_rate"](rates["HELD_OUT"], "true", 50255)
    case = calibration["Case"]("", rate.formula, rate.formula, rate.draw, rate.ranges)
    assert case.check(50255).verdict == "inconclusive"


def test_a_rise_is_not_excused_by_a_higher_level_where_another_term_leads():
    rates = runpy.run_path(str(BENCHMARKS / "random_rates.py"))
    rate = rates["random_rate"](rates["DEVELOPED"], "x^0.1", 89)
    case = calibration["Case"]("", rate.formula, rate.formula, rate.draw, rate.ranges)
    assert case.check(89).verdict != "supported"
