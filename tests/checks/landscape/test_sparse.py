from itertools import combinations

import numpy as np
import pytest

from ermcheck.checks.landscape.sparse import directional_gap, restricted_gap
from ermcheck.models.errors import InputError
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.regression import RobustRegression

CASES = [(family, seed) for family in (Classification, RobustRegression) for seed in range(4)]


def two_risks(family, seed, d):
    model, rng = family(np.eye(d)[0], features="uniform", radius=2), np.random.default_rng(seed)
    return model.empirical(model.sample(rng, 40)), model.empirical(model.sample(rng, 40)), model.domain


def grid(ball, support, count):
    points = np.zeros((count ** len(support), ball.dimension))
    axes = np.meshgrid(*[np.linspace(-ball.radius, ball.radius, count)] * len(support))
    points[:, support] = np.reshape(axes, (len(support), -1)).T
    return ball.project(points)


@pytest.mark.parametrize(("family", "seed"), CASES)
def test_the_directional_gap_matches_a_grid_over_the_whole_ball(family, seed):
    first, second, ball = two_risks(family, seed, 3)
    points, theta0 = grid(ball, [0, 1, 2], 61), np.eye(3)[0]
    points = np.vstack([points[np.abs(points - theta0).sum(axis=1) > 1e-9], theta0 + 1e-6 * np.eye(3)])
    gaps = np.vecdot(first.gradients(points) - second.gradients(points), points - theta0)
    enumerated = np.max(np.abs(gaps) / np.abs(points - theta0).sum(axis=1))
    assert directional_gap(first, second, ball, theta0).value == pytest.approx(enumerated, rel=0.02)


@pytest.mark.parametrize(("family", "seed"), CASES)
def test_the_restricted_gap_matches_an_enumeration_of_supports(family, seed):
    first, second, ball = two_risks(family, seed, 6)
    supports = [list(pair) for pair in combinations(range(6), 2)]
    points = np.vstack([grid(ball, support, 31) for support in supports])
    gaps = first.hessians(points) - second.hessians(points)
    enumerated = max(np.abs(np.linalg.eigvalsh(gaps[:, pair][:, :, pair])).max() for pair in supports)
    found = restricted_gap(first, second, ball, 2, starts=2048)
    assert found.value == pytest.approx(enumerated, rel=0.03)
    assert np.count_nonzero(found.location) <= 2 and ball.contains(found.location)


def test_bad_input_is_named():
    first, second, ball = two_risks(Classification, 0, 3)
    with pytest.raises(InputError, match="sparsity"):
        restricted_gap(first, second, ball, 4)
    with pytest.raises(InputError, match="inside"):
        directional_gap(first, second, ball, [5, 0, 0])
