import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from ermcheck.models.constraints import Constrained
from ermcheck.models.domains import Ball, Box, Sphere
from ermcheck.models.errors import InputError

x, y, z = sp.symbols("x y z")
DOMAINS = [Ball(3, 2), Box([-1, 0, 2], [1, 5, 3]), Sphere(3), Sphere(3, 4)]
RING = Constrained([sp.Eq(x**2 + y**2 + z**2, 1), x + y + z], [x, y, z], Ball(3, 1.5))


@pytest.mark.parametrize("domain", [*DOMAINS, RING], ids=str)
def test_drawn_and_projected_points_lie_in_the_domain_after_pickling(domain):
    rng = np.random.default_rng(0)
    domain = pickle.loads(pickle.dumps(domain))
    for points in domain.sample(rng, 200), domain.spread(rng, 200), domain.project(rng.standard_normal((200, 3))):
        assert points.shape == (200, 3)
        assert domain.contains(points).all()
    assert not domain.contains([9, 8, 7])


@pytest.mark.parametrize("domain", DOMAINS, ids=str)
def test_no_point_of_the_domain_is_nearer_than_the_projection(domain):
    rng = np.random.default_rng(0)
    others = domain.sample(rng, 2000)
    for point in [np.zeros(3), *5 * rng.standard_normal((20, 3))]:
        assert np.linalg.norm(domain.project(point) - point) <= np.linalg.norm(others - point, axis=1).min() + 1e-12


def test_a_ball_samples_volume_uniformly_and_spreads_radii_uniformly():
    rng, ball = np.random.default_rng(0), Ball(20, 3)
    assert stats.kstest((np.linalg.norm(ball.sample(rng, 2000), axis=1) / 3) ** 20, "uniform").pvalue > 1e-4
    assert stats.kstest(np.linalg.norm(ball.spread(rng, 2000), axis=1) / 3, "uniform").statistic < 1e-3


def test_constrained_points_satisfy_their_equations():
    points = RING.sample(np.random.default_rng(0), 100)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-14)
    np.testing.assert_allclose(points.sum(axis=1), 0, atol=1e-14)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Ball(0, 1), "dimension"),
        (lambda: Ball(2.5, 1), "dimension"),
        (lambda: Ball(2, -1), "radius"),
        (lambda: Ball(2, np.nan), "radius"),
        (lambda: Box([0, 0], [1, 1, 1]), "one length"),
        (lambda: Box([0, 2], [1, 1]), "low < high"),
        (lambda: Box(0, np.inf), "finite"),
        (lambda: Sphere(3).project([1, 2]), "dimension 3"),
        (lambda: Constrained(x**2 + y**2 + 1, [x, y], Ball(2, 2)), "found no point"),
        (lambda: Constrained([x - y, 2 * x - 2 * y], [x, y, z], Ball(3, 2)), "independent"),
        (lambda: Constrained([x, y], [x, y], Ball(2, 2)), "nothing free"),
        (lambda: Constrained(x - y, [x, y], Ball(3, 2)), "dimension 2"),
    ],
)
def test_a_bad_domain_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
