"""The shortcuts that make the claims quick give what the general measurements give."""

import numpy as np
import pytest

from ermcheck.checks.landscape.minima import local_minima
from ermcheck.checks.landscape.stability import stability
from ermcheck.theory.gonen2017 import circle, ica, lemma7, lemma13, lemma18, lemma20, lemma25, pca, theorem2, wells
from ermcheck.theory.gonen2017.signs import sample_complexity, signs
from ermcheck.theory.mei2018.theorem2 import LANDSCAPES, same_second_moment


@pytest.mark.parametrize(
    ("n", "gap", "exact"),
    [(50, 0.01, 0.02805466854138018), (5000, 0.01, 0.0022468417464917546), (20_000, 0.1, 0.00012285079415780235)],
)
def test_the_expected_stability_of_pca_matches_the_reference(n, gap, exact):
    assert pca.expected_stability(n, gap) == pytest.approx(exact, rel=1e-6)


def test_the_expectations_of_the_double_well_match_the_reference():
    found = 1000 * np.array([*wells.expectations(None, 1000).values()])
    np.testing.assert_allclose(found, [1.9670785472856103, 1.9661265120760798, 0.974761216871217], rtol=1e-6)


def test_the_closed_forms_of_the_excess_risk_match_a_fit():
    sample, model = signs(40, 27), pca.with_gap(0.2)
    fit = stability(model, np.c_[np.ones(40), sample] * np.sqrt(model.variances))
    assert pca.excess_risk(0.2, sample.mean()) == pytest.approx(fit.excess_risk)
    assert circle.excess_risk(sample.mean()) == pytest.approx(stability(circle.LINEAR, circle.rows(sample)).excess_risk)


def test_the_sample_complexity_of_a_squared_mean_is_one_over_epsilon():
    assert sample_complexity(np.square, 1e-5) == pytest.approx(1e5, rel=1e-4)


def test_a_condensed_ica_sample_has_the_risk_of_its_rows():
    rows = ica.patterns(3).repeat(np.random.default_rng(0).multinomial(50, [0.25] * 4), axis=0)
    model, point = ica.unmixed(3), [0.6, 0, 0.8]
    condensed = ica.condensed_sample(np.random.default_rng(0), 50, 3)
    assert model.empirical(condensed).value(point) == pytest.approx(model.empirical(rows).value(point))


@pytest.mark.parametrize(("n", "d"), [(1000, 3), (10**6, 6)])
def test_deflation_begins_with_the_global_minimiser_and_finds_every_column(n, d):
    model = ica.unmixed(d)
    for seed in range(5):
        rows = ica.condensed_sample(np.random.default_rng(seed), n, d)
        found = ica.deflate(rows, d)
        assert abs(found[0] @ local_minima(model.empirical(rows), model.domain)[0].location) == pytest.approx(1)
        assert np.abs(found).max(axis=0).min() > 0.95


def test_rows_with_the_same_second_moment_give_the_same_rank_one_gradient():
    model = LANDSCAPES["rank_one"].model
    rows = model.sample(np.random.default_rng(0), 100)
    np.testing.assert_allclose(
        model.empirical(same_second_moment(rows)).gradient(rows), model.empirical(rows).gradient(rows), atol=1e-12
    )


def test_each_erratum_has_the_numbers_that_its_statement_gives():
    assert lemma7.sides("mean", 4)["printed"] == pytest.approx((-1 / 4, 7 / 24))
    assert lemma13.balanced_tilts(100) == pytest.approx((1.226, 0.027), abs=5e-4)
    assert wells.expectations(None, 1000)["stability"] * 1000 / wells.CONSTANT == pytest.approx(0.4, abs=0.01)
    assert lemma18.printed.function(0.1) == pytest.approx((-0.25, -0.1))
    assert lemma20.printed.function(0.5) == (0, 0.25)
    assert lemma25.growth(2, 0, -1, 0) == pytest.approx((0, 1))
    assert theorem2.examples_needed(1e-5) == pytest.approx(1 / 4e-5, rel=1e-3)
