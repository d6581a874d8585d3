import numpy as np
import pytest
import sympy

from ermcheck.checks.exhaustive.enclosures import enclose
from ermcheck.checks.exhaustive.expansions import Expansion
from ermcheck.checks.exhaustive.intervals import Interval, around
from ermcheck.models.domains import Ball
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.mixture import GaussianMixture
from ermcheck.models.families.regression import RobustRegression
from ermcheck.models.families.spectral import RankOne
from ermcheck.models.model import Model
from ermcheck.models.symbolic import SymbolicRisk
from ermcheck.models.vectors import theta, u, y

t, s = sympy.symbols("t s", real=True)
MODELS = {
    "logistic": Classification([1, -1], covariance=[[2, 1], [1, 1]]),
    "tukey": RobustRegression([1, 0, 1], cutoff=2),
    "mixture": GaussianMixture([[1, 0], [-1, 1]]),
    "rank one": RankOne([3, 2, 1]),
    "an intercept and a penalty": Model(
        sympy.log(1 + (y - u - t) ** 2) + t * sympy.sin(theta @ theta),
        lambda rng, n: (rng.standard_normal((n, 2)), rng.standard_normal(n)),
        Ball(3, 2),
        t**2 * (theta @ theta),
        parameters=[theta, t],
    ),
}


def holds(bounds, values):
    """The risk's own derivatives are rounded too. An unknown bound holds anything."""
    room = 1e-11 * (1 + np.abs(values))
    return not ((values + room < bounds.low) | (bounds.high < values - room)).any()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("population", [False, True])
def test_bounds_hold_the_derivatives_throughout_each_box_and_shrink_with_it(name, population):
    model, rng = MODELS[name], np.random.default_rng(0)
    risk = model.population if population else model.empirical(model.sample(rng, 30))
    centres, radii = model.domain.spread(rng, 40), np.geomspace(1e-11, 0.5, 40)[:, None]
    expansion = Expansion.of(enclose(risk), around(centres, radii))
    for _ in range(8):
        points = centres + radii * rng.uniform(-2, 2, centres.shape).clip(-1, 1)
        v = rng.standard_normal(centres.shape)
        assert holds(expansion.whole[0], risk.values(points))
        assert holds(expansion.gradients, risk.gradients(points))
        assert holds(expansion.slopes(v[:, None])[:, 0], np.vecdot(v, risk.gradients(points)))
        assert holds(expansion.hessians, risk.hessians(points))
        third = (expansion.whole[3] @ v[:, None, :, None])[..., 0] @ v[:, :, None]
        assert holds(third[..., 0], risk.third_products(points, v))
    assert expansion.whole[3][:5].radius.max() < 1e-5


@pytest.mark.parametrize(
    ("f", "edge", "bounded"),
    [
        (abs(t), 0, 1),
        (sympy.exp(abs(t)), 0, 1),
        (sympy.Max(0, 1 - t) ** 2, 1, 2),
        (t * abs(t), 0, 2),
        (abs(t) ** 3, 0, 3),
        (sympy.Max(t**2 + s**2 - 1, 0) ** 2, 1, 2),
        (sympy.Piecewise((t**2 / 2, abs(t) <= 1.345), (1.345 * abs(t) - 1.345**2 / 2, True)), -1.345, 2),
        (sympy.Piecewise((1 - (1 - t**2 / 4.685**2) ** 3, abs(t) < 4.685), (1, True)), 4.685, 3),
        (sympy.Piecewise((-2 * t - 1, t < -1), (t**2, t < 1), (1, True)), -1, 2),
        (sympy.Piecewise((-2 * t - 1, t < -1), (t**2, t < 1), (1, True)), 1, 1),
        (sympy.Piecewise((t, t < 0), (t + sympy.Rational(1, 10**12), True)), 0, 0),
    ],
    ids=str,
)
def test_across_an_edge_a_derivative_is_bounded_only_if_those_below_it_are_continuous(f, edge, bounded):
    box = Interval(np.array([[edge - 0.01, -0.01]]), np.array([[edge + 0.01, 0.01]]))
    with np.errstate(all="ignore"):
        tensors = enclose(SymbolicRisk(f, [t, s])).derivatives(box, 3)
    assert [np.isfinite(tensor.radius).all() for tensor in tensors] == [order <= bounded for order in range(4)]
