import numpy as np
import pytest
from scipy.stats import sem

from ermcheck.theory.mei2018 import theorem1


def test_the_cauchy_population_risk_is_the_mean_loss():
    model, rng = theorem1.cauchy_regression(), np.random.default_rng(0)
    risk = model.empirical(model.sample(rng, 200_000))
    for point in model.domain.spread(rng, 4):
        losses = risk.example_values(point)
        assert abs(losses.mean() - model.population.value(point)) < 4.5 * sem(losses)


@pytest.mark.parametrize(("claims", "level"), [(theorem1.gradient, 0.34), (theorem1.hessian, 0.42)])
def test_the_measured_logistic_gap_has_the_independently_measured_constant(claims, level):
    rng = np.random.default_rng(0)
    gaps = [claims["logistic"].function(rng, n=2000, d=20, radius=9.0, norm=3.0) for _ in range(12)]
    assert np.mean(gaps) / np.sqrt(20 / 2000) == pytest.approx(level, rel=0.1)
