"""The soft spots, against general searches on their own loss. Three angles stand for two circles and a sphere."""

import numpy as np
import pytest
import sympy

import ermcheck as ec
from ermcheck.theory.gonen2017 import soft_spots

SCALES = {"size": 2.0, "alpha": 0.2, "gamma": 0.1, "tau": 0.05}
ANGLES = sympy.symbols("a b c", real=True)
WINDOW = ec.Box([-2, -0.5, -0.5], [2, 2, 2])  # every critical point, up to a mirror image


def risk(z1, z2, z3):
    (s, t, r), (size, alpha, gamma, tau) = map(sympy.sin, ANGLES), SCALES.values()
    shelf, top = (tau + size * z1) * s + size * s**3 / 3, -(gamma + size * z2) * t**2 / 2 - size * t**4 / 4
    return ec.SymbolicRisk(shelf + top + alpha * r**2 / 2 - size * z3 * r + size * r**4 / 4, ANGLES)


@pytest.mark.parametrize("means", [(0.1, 0.1, 0.05), (-0.2, -0.3, 0.2)])
def test_the_worst_local_minimiser_is_the_worst_that_a_search_finds(means):
    population = risk(0, 0, 0)
    minima = [point.location for point in ec.local_minima(risk(*means), WINDOW) if not point.on_boundary]
    worst = population.value(np.array(minima)).max() - population.value([-np.pi / 2, np.pi / 2, 0])
    point = soft_spots.worst_local_minimiser(np.array(means), **SCALES)
    assert soft_spots.excess_risk(point, **SCALES) == pytest.approx(worst)


def test_the_population_risk_is_strict_saddle_with_half_of_each_parameter():
    _, alpha, gamma, tau = SCALES.values()
    points = WINDOW.sample(np.random.default_rng(0), 100_000) * np.random.default_rng(1).choice([1, 0.2], (100_000, 3))
    points = np.vstack([points, points / 5 + [-np.pi / 2, np.pi / 2, 0], points / 5 + [0, np.pi / 2, 0]])
    population, best = risk(0, 0, 0), np.array([-np.pi / 2, np.pi / 2, 0])
    slopes = np.linalg.norm(population.gradient(points), axis=1)
    left = (slopes < tau / 2) & (np.linalg.eigvalsh(population.hessian(points))[:, 0] > -gamma / 2)
    rise, distances = (
        population.value(points[left]) - population.value(best),
        np.linalg.norm(points[left] - best, axis=1),
    )
    assert left.sum() > 20
    assert (slopes[left] ** 2 / alpha >= rise).all() and (rise >= alpha * distances**2 / 4).all()
