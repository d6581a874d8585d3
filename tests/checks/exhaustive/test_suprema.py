import json
from pathlib import Path

import numpy as np
import pytest
import sympy

from ermcheck.checks.landscape.suprema import sup_gap
from ermcheck.models.domains import Ball, Box, Sphere
from ermcheck.models.errors import InputError
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.spectral import RankOne
from ermcheck.models.populations import Quadrature
from ermcheck.models.symbolic import SymbolicRisk

REFERENCE = json.loads((Path(__file__).parents[1] / "landscape" / "sup_gap_sample.json").read_text())
x, y = sympy.symbols("x y", real=True)
LEVEL = SymbolicRisk(sympy.Integer(0), [x, y])


def test_the_reference_supremum_is_enclosed_to_one_percent():
    model = Classification(REFERENCE["theta0"])
    risk = model.empirical((REFERENCE["X"], REFERENCE["y"]))
    found = sup_gap(risk, model.population, model.domain, exhaustive=True)
    assert found.value - 1e-8 <= REFERENCE["gradient"] <= found.upper <= 1.01 * found.value
    assert 0 < found.population_error < 1e-8


@pytest.mark.parametrize("domain", [Ball(1, 2.5), Ball(2, 2.5), Sphere(3, 2.5)])
def test_the_rank_one_gap_is_enclosed_on_the_boundary(domain):
    model = RankOne(1 + np.arange(domain.dimension))
    data = model.sample(np.random.default_rng(0), 20)
    exact = 2.5 * np.linalg.norm(data.T @ data / 20 - np.diag(model.variances), 2)
    found = sup_gap(model.empirical(data), model.population, domain, exhaustive=True)
    assert exact <= found.upper <= 1.01 * exact


def test_a_narrow_peak_that_the_search_misses_is_found():
    bump = SymbolicRisk(x + sympy.exp(-1e8 * ((x - 0.6) ** 2 + (y + 0.3) ** 2)), [x, y])
    assert sup_gap(bump, LEVEL, Ball(2, 1)).value == 1
    found, steepest = sup_gap(bump, LEVEL, Ball(2, 1), exhaustive=True), 1 + 1e4 * np.sqrt(2 / np.e)
    assert found.value <= steepest * (1 + 1e-9) and steepest <= found.upper <= 1.01 * found.value


def test_a_narrow_well_on_a_flat_background_is_enclosed():
    well = SymbolicRisk(sympy.exp(-1e10 * ((x - 0.3) ** 2 + (y - 0.1) ** 2)), [x, y])
    found = sup_gap(well, LEVEL, Ball(2, 1), exhaustive=True, budget=20_000)
    assert 1e5 * np.sqrt(2 / np.e) <= found.upper <= 1.01 * found.value


@pytest.mark.parametrize("budget", [1, 10, 100])
def test_a_spent_budget_still_gives_a_true_bound(budget):
    waves = SymbolicRisk(sympy.sin(9 * x) + sympy.sin(9 * y) + x * y - x * (y + 1), [x, y])
    assert sup_gap(waves, LEVEL, Ball(2, 1), exhaustive=True, budget=budget).upper >= np.hypot(10, 9)


def test_an_unbounded_gradient_has_no_finite_bound():
    cusp = SymbolicRisk(sympy.sqrt(abs(x**2 - 2)), [x])
    assert sup_gap(cusp, SymbolicRisk(x, [x]), Box(0, 2), exhaustive=True, budget=500).upper == np.inf


def test_the_error_of_a_coarse_quadrature_is_added_to_the_bound():
    model = Classification([2.0])
    fine = model.population
    coarse = Quadrature(fine.loss, fine.rule, 1)
    # Against itself the coarse rule has no gap at all, so the bound on its true gap rests on the error alone.
    found = sup_gap(coarse, coarse, model.domain, exhaustive=True, budget=200)
    assert found.upper >= found.population_error >= sup_gap(coarse, fine, model.domain).value > 1e-4


def test_hessians_sampled_populations_and_high_dimensions_are_refused():
    for model, order, cause in [
        (Classification([1.0]), 2, "gradient gap"),
        (Classification([1.0], features="uniform"), 1, "closed form"),
        (Classification(np.ones(20)), 1, "limited to dimension 4"),
    ]:
        risk = model.empirical(model.sample(np.random.default_rng(0), 9))
        with pytest.raises(InputError, match=cause):
            sup_gap(risk, model.population, model.domain, order, exhaustive=True)
