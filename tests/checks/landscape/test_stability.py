import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from scipy import optimize, stats

from ermcheck.checks.landscape.minima import local_minima
from ermcheck.checks.landscape.stability import stability
from ermcheck.models.constraints import Constrained
from ermcheck.models.domains import Ball, Box
from ermcheck.models.errors import InputError
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.spectral import ICA, PCA
from ermcheck.models.families.wells import double_well, tilted_wells
from ermcheck.models.model import Model
from ermcheck.models.vectors import theta, u, x, y

REFERENCE = json.loads((Path(__file__).parent / "pca_sample.json").read_text())
AUSTRALIAN = Path(__file__).parents[4] / "shared/data/australian.dat"


def model_of(loss, domain, **names):
    return Model(loss, lambda rng, n: None, domain, **names)


def eigh_increases(rows):
    scatter = rows.T @ rows
    refits = np.linalg.eigh(scatter - rows[:, :, None] * rows[:, None])[1][:, :, -1]
    return ((rows @ np.linalg.eigh(scatter)[1][:, -1]) ** 2 - np.vecdot(rows, refits) ** 2) / 2


def increases_on_curve(loss, slope, n):
    """Brute force on a closed curve: `loss(t)` and `slope(t)` give every example's at the angles t."""
    grid = np.linspace(0, 2 * np.pi, 4001)

    def refit(weights):
        t = grid[np.argmin(weights @ loss(grid))]
        return loss(np.array([optimize.brentq(lambda s: weights @ slope(s), t - 2e-3, t + 2e-3, xtol=1e-15)]))[:, 0]

    return np.array([refit(1 - np.eye(n)[i])[i] for i in range(n)]) - refit(np.ones(n))


def test_pca_matches_the_reference_sample():
    found = stability(PCA(np.ones(4)), np.array(REFERENCE["X"]))
    np.testing.assert_allclose(found.per_example, REFERENCE["Delta_i"], rtol=0, atol=1e-13)
    assert found.mean == pytest.approx(REFERENCE["Delta"], abs=1e-13)


@pytest.mark.parametrize(("n", "d"), [(2, 2), (3, 7), (12, 3), (400, 10)])
def test_the_secular_equation_agrees_with_one_eigendecomposition_for_each_row(n, d):
    for seed in range(20):
        rows = np.random.default_rng(seed).standard_t(3, (n, d))
        np.testing.assert_allclose(stability(PCA(np.ones(d)), rows).per_example, eigh_increases(rows), atol=1e-10)


def test_pca_is_recognised_from_the_loss_and_a_lookalike_is_not():
    rows, sphere = np.random.default_rng(0).standard_normal((30, 3)), PCA([1, 1, 1]).domain
    reconstruction = stability(model_of((x @ x - 2 * u**2 + u**2 * (theta @ theta)) / 2, sphere), rows)
    assert reconstruction.method == "secular equation"
    np.testing.assert_allclose(reconstruction.per_example, eigh_increases(rows), atol=1e-12)
    general = stability(model_of(-(u**2) / 2, sphere), rows, Ball(3, 1))
    assert general.method != "secular equation"
    np.testing.assert_allclose(general.per_example, eigh_increases(rows), atol=1e-9)
    for loss in u**2, u - u**2, -(u**2) * (x @ x):
        assert stability(model_of(loss, sphere), rows).method != "secular equation"


def test_a_tied_top_eigenvalue_is_reported():
    tied_sample = stability(PCA([1, 1]), np.eye(2).repeat(3, axis=0))
    assert (len(tied_sample.tied), tied_sample.mean) == (6, pytest.approx(0.25))
    tied_refit = stability(PCA([1, 1]), np.eye(2)[[0, 0, 1]])
    assert tied_refit.tied.tolist() == [0, 1]
    np.testing.assert_allclose(tied_refit.per_example, [0.5, 0.5, 0], atol=1e-15)
    assert "tie" in str(tied_refit)


def test_the_refit_of_the_tilted_wells_changes_basin():
    found = stability(tilted_wells(), np.repeat([1.0, -1.0], 50))
    assert found.mean == pytest.approx(1.226, abs=5e-4)
    assert len(found.tied) == 100


def test_the_double_well_has_the_reference_expectations_and_no_ties():
    n, model = 50, double_well()
    counts = np.arange(6, 45)
    found = [stability(model, np.where(np.arange(n) < k, 1.0, -1.0), starts=16) for k in counts]
    means = n * stats.binom.pmf(counts, n, 0.5) @ [(s.mean, s.generalisation_gap, s.excess_risk) for s in found]
    np.testing.assert_allclose(means, [1.6362154510013038, 1.6243157753266968, 0.7353338384761667], rtol=1e-6)
    assert not any(len(s.tied) for s in found)


@pytest.mark.parametrize("n", [5, 40, 200])
def test_refits_on_an_ellipse_match_brute_force(n):
    a, b = sp.symbols("a b")
    rows, axes = np.random.default_rng(n).standard_normal((n, 2)), np.array([2, 1])
    model = model_of(sp.cos(2 * u) + u / 10, Constrained(a**2 / 4 + b**2 - 1, [a, b], Ball(2, 2)))

    def index(t):
        return rows * axes @ [np.cos(t), np.sin(t)]

    expected = increases_on_curve(
        lambda t: np.cos(2 * index(t)) + index(t) / 10,
        lambda t: (0.1 - 2 * np.sin(2 * index(t))) * index(t + np.pi / 2),
        n,
    )
    np.testing.assert_allclose(stability(model, rows).per_example, expected, rtol=0, atol=1e-9)


def test_a_refit_leaves_a_point_that_the_deletion_turned_into_a_maximum():
    found = stability(model_of(-u, PCA([1, 1]).domain), np.array([[-1, 0], [0.5, 0]]))
    np.testing.assert_allclose(found.refits, [[1, 0], [-1, 0]], atol=1e-9)


@pytest.mark.parametrize("domain", [Ball(3, 9), Ball(3, 0.5), Box([-0.4, -3, -3], [0.4, 3, 3])], ids=str)
def test_least_squares_refits_match_direct_solutions_inside_and_on_the_boundary(domain):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((300, 3))
    response = rows @ [1, -1, 0.5] + rng.standard_normal(300)

    def solve(keep):
        if isinstance(domain, Box):
            return optimize.lsq_linear(rows[keep], response[keep], (domain.low, domain.high), "bvls").x

        def ridge(penalty):
            return np.linalg.solve(rows[keep].T @ rows[keep] + penalty * np.eye(3), rows[keep].T @ response[keep])

        if np.linalg.norm(ridge(0)) < domain.radius:
            return ridge(0)
        return ridge(optimize.brentq(lambda penalty: np.linalg.norm(ridge(penalty)) - domain.radius, 0, 1e5))

    refits = np.array([solve(np.arange(300) != i) for i in range(300)])
    expected = (response - np.vecdot(rows, refits)) ** 2 - (response - rows @ solve(slice(None))) ** 2
    found = stability(model_of((y - u) ** 2, domain), (rows, response))
    np.testing.assert_allclose(found.per_example, expected, rtol=0, atol=1e-9)


def test_ica_refits_match_a_fresh_search_for_each_row():
    model = ICA(np.eye(3))
    for seed in range(3):
        rows = model.sample(np.random.default_rng(seed), 150)
        found = stability(model, rows)
        for i in np.setdiff1d(range(6), found.tied):
            best = local_minima(model.empirical(np.delete(rows, i, axis=0)), model.domain, seed=1)[0].location
            assert (rows[i] @ best) ** 4 == pytest.approx((rows[i] @ found.refits[i]) ** 4, abs=1e-9)


def test_extrapolated_refits_of_a_large_sample_are_stationary():
    model = Classification([1.0, 0.0])
    rows, labels = model.sample(np.random.default_rng(0), 12_000)
    found = stability(model, (rows, labels), starts=8)
    assert found.extrapolated > 0
    for i in np.argsort(found.per_example)[::1199]:
        risk = model.empirical((np.delete(rows, i, axis=0), np.delete(labels, i)))
        assert np.linalg.norm(np.linalg.solve(risk.hessian(found.refits[i]), risk.gradient(found.refits[i]))) < 1e-9


def test_a_row_that_alone_fixes_a_parameter_is_reported_as_tied():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.standard_normal(200), np.arange(200) == 7]
    assert stability(model_of((y - u) ** 2, Ball(2, 9)), (rows, rng.standard_normal(200))).tied.tolist() == [7]


def test_refits_that_do_not_converge_leave_no_mean():
    found = stability(model_of(sp.Abs(y - u), Ball(1, 9)), (np.ones((5, 1)), np.sqrt([2, 3, 5, 7, 11]) / 3), starts=4)
    assert np.isnan(found.mean)
    assert len(found.unconverged) and "did not converge" in str(found)


def test_pca_on_a_large_table_needs_a_few_copies_of_it():
    model = PCA(np.linspace(1, 0.1, 50))
    rows = model.sample(np.random.default_rng(0), 20_000)
    tracemalloc.start()
    found = stability(model, rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.mean > 0
    assert peak < 6 * rows.nbytes


@pytest.mark.parametrize(("rows", "cause"), [(np.ones((1, 2)), "two rows"), (np.full((3, 2), np.nan), "NaN")])
def test_unusable_data_is_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        stability(PCA([1, 1]), rows)


@pytest.mark.skipif(not AUSTRALIAN.exists(), reason="needs the Australian credit data")
def test_australian_credit_with_an_intercept_has_its_best_minimum_on_the_boundary():
    table = np.loadtxt(AUSTRALIAN, skiprows=1)
    model = model_of((y - 1 / (1 + sp.exp(-u))) ** 2, Ball(15, 10))
    risk = model.empirical((np.c_[stats.zscore(table[:, :-1]), np.ones(690)], table[:, -1]))
    found = [(round(point.value, 5), point.on_boundary) for point in local_minima(risk, model.domain)[:2]]
    assert found == [(0.08972, True), (0.09045, False)]


def test_deleting_an_outlier_from_many_rows_can_open_a_new_basin():
    w, z = sp.symbols("w z")
    tilts = np.r_[1500, np.random.default_rng(0).normal(-0.3, 1, 499)]
    found = stability(model_of((w**2 - 1) ** 2 + z * w, Box(-3, 3), parameters=[w], data=[z]), tilts)
    assert found.minimiser[0] < -1
    assert found.refits[0, 0] == pytest.approx(np.roots([4, 0, -4, tilts[1:].mean()]).real.max(), abs=1e-9)


def test_the_exponential_loss_on_a_wide_ball_matches_newtons_method():
    rng = np.random.default_rng(0)
    rows, labels = rng.standard_t(3, (60, 3)), rng.choice([-1.0, 1.0], 60)
    signed = rows * labels[:, None]

    def fit(kept):
        return optimize.root(lambda t: np.exp(-kept @ t) @ kept, np.zeros(3), tol=1e-13).x

    refits = np.array([fit(np.delete(signed, i, axis=0)) for i in range(60)])
    truth = np.exp(-np.vecdot(signed, refits)) - np.exp(-signed @ fit(signed))
    found = stability(model_of(sp.exp(-y * u), Ball(3, 100)), (rows, labels))
    np.testing.assert_allclose(found.per_example, truth, atol=1e-8)
