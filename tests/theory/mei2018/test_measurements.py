"""The measurements behind the catalogue, against figures from independent scripts."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
import sympy

from ermcheck.checks.landscape.minima import local_minima
from ermcheck.models.datasets import AUSTRALIAN, COLON
from ermcheck.models.symbolic import SymbolicRisk
from ermcheck.runs.catalogue import catalogue
from ermcheck.theory import mei2018
from ermcheck.theory.mei2018 import figure3, figure10, figure11, fits, traces
from ermcheck.theory.mei2018.settings import largest, single_index

SHARED = Path(__file__).parents[4] / "shared" / "data"
COUNTS = {"Theorem": 9, "Lemma": 18, "Assumption": 10, "Figure": 11, "Definition": 3, "Remark": 3}


@pytest.fixture
def real_data(monkeypatch):
    if not SHARED.is_dir():
        pytest.skip("the real data is not here")
    monkeypatch.setenv("ERMCHECK_DATA", str(SHARED))


def test_every_numbered_statement_has_a_claim_or_a_reason():
    modules = {id_.split(".")[1] for id_ in catalogue("mei2018")}
    for kind, count in COUNTS.items():
        for number in range(1, count + 1):
            assert (f"{kind.lower()}{number}" in modules) != (f"{kind} {number}" in mei2018.UNMEASURED), (kind, number)


def test_every_reason_points_to_claims_that_exist():
    cited = set(re.findall(r"mei2018(?:\.\w+)+", " ".join(mei2018.UNMEASURED.values())))
    assert cited and not [id_ for id_ in cited if not catalogue(id_)]


@pytest.mark.parametrize(("norm", "constant"), [(1, 2.2614373), (3, 3.4694358)])
def test_the_sandwich_formula_matches_the_reference(norm, constant):
    assert np.sqrt(fits.sandwich("logistic", 20, norm) / 20) == pytest.approx(constant, rel=1e-6)


def test_tukeys_loss_is_95_percent_efficient():
    assert 1 / fits.sandwich("tukey", 1) == pytest.approx(0.95, abs=1e-3)


def test_the_largest_derivatives_match_their_closed_forms():
    assert largest("logistic", 1) == pytest.approx(8 / 27)
    assert largest("tukey", 2) == pytest.approx(6 / 4.685**2)


def test_the_cross_terms_are_the_sum_over_distinct_pairs():
    model, matrix = single_index("logistic", 3), np.diag([1.0, 2.0, 3.0])
    x, y = model.sample(np.random.default_rng(0), 7)
    g = [matrix @ model.empirical((x[[i]], y[[i]])).gradient(model.theta0) for i in range(7)]
    pairs = sum(first @ second for first, second in itertools.permutations(g, 2))
    assert fits.cross_terms(model.empirical((x, y)), model.theta0, matrix) == pytest.approx(pairs / 7)


def test_a_crossing_of_a_geometric_trace_is_exact():
    assert fits.crossing(0.5 ** np.arange(20), 0.01) == pytest.approx(np.log2(100))


def test_descent_on_a_flat_minimum_is_not_called_exponential():
    w, ball, start = sympy.Symbol("w", real=True), single_index("logistic", 1).domain, np.ones((1, 1))
    shapes = [traces.trace(SymbolicRisk(w**p / 8, [w]), ball, start, 200, limit=np.zeros(1)) for p in (2, 4)]
    assert [shape["exponential"] for shape in shapes] == [True, False]


@pytest.mark.parametrize(
    ("heights", "pace"),
    [
        (lambda k: 0.9**k, "exponential"),
        (lambda k: (1 + k / 10) ** -5, "slower"),
        (lambda k: (1 + k / 10) ** -15, "slower"),
        (lambda k: np.exp(-np.exp(k / 100) * k / 100), "faster"),
    ],
)
def test_only_a_geometric_trace_is_called_exponential(heights, pace):
    assert [name for name, holds in traces.shape(heights(np.arange(500.0))).items() if holds] == [pace]


def test_the_papers_success_is_near_a_half_where_the_reference_has_it():
    shares = figure3.successes(np.random.default_rng(0), 0.85, 20, instances=24)
    assert shares["paper"] == pytest.approx(0.49, abs=0.3) and shares["strict"] == 0


def test_the_credit_data_has_the_reference_minima(real_data):
    risk, ball = figure10.real_risk(AUSTRALIAN)
    census = local_minima(risk, ball, starts=ball.boundary.sample(np.random.default_rng(0), 1000))
    best = census[0]
    assert (best.value, np.linalg.norm(best.location)) == pytest.approx((0.0911105, 4.3875), rel=1e-4)
    assert best.eigenvalues[0] == pytest.approx(3.76e-4, rel=0.01)
    assert any(point.on_boundary and abs(point.value - 0.137571) < 1e-6 for point in census)


@pytest.mark.parametrize(
    ("l1", "objective", "selected", "shared"),
    [(0.1, 0.240424, 4, 4), (0.05, 0.198492, 9, 9), (0.02, 0.137039, 20, 19), (0.01, 0.092993, 27, 26)],
)
def test_the_colon_data_gives_the_reference_genes(real_data, l1, objective, selected, shared):
    risk, ball = figure10.real_risk(COLON)
    fit, genes = fits.minimiser(risk, ball, l1), figure11.genes(l1)
    assert risk.value(fit) + l1 * np.abs(fit).sum() == pytest.approx(objective, abs=1e-6)
    assert (genes["non-convex"], genes["both"]) == (selected, shared)
