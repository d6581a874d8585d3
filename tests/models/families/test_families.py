import json
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from scipy import integrate, stats

from ermcheck.models.errors import InputError
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.mixture import GaussianMixture
from ermcheck.models.families.regression import RobustRegression
from ermcheck.models.families.spectral import ICA, PCA, RankOne
from ermcheck.models.populations import SampledPopulation

REFERENCE = json.loads((Path(__file__).parent / "populations.json").read_text())["population"]
COVARIANCE = [[2, 0.9], [0.9, 1]]
MODELS = {
    "logistic": Classification([1, -2]),
    "correlated probit": Classification([1, -2], "probit", covariance=COVARIANCE),
    "correlated contaminated": RobustRegression([1, -2], "contaminated", covariance=COVARIANCE),
    "mixture": GaussianMixture([[1, 0.5], [-2, 0]]),
    "rank one": RankOne([3, 2, 1]),
    "pca": PCA([0.7, 0.3]),
    "ica": ICA(stats.ortho_group.rvs(3, random_state=0)),
}


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["model"])
def test_population_risks_match_the_reference(case):
    given = case["params"]
    if case["model"] == "classification":
        model = Classification(given["theta0"], given["link"])
    elif case["model"] == "tukey":
        model = RobustRegression(given["theta0"], given["noise_weight_variance"], cutoff=given["t0"])
    else:
        model = GaussianMixture(given["centres"])
    risk = model.population
    for ours, name in ((risk.value, "risk"), (risk.gradient, "grad"), (risk.hessian, "hess")):
        np.testing.assert_allclose(ours(case["theta"]), case[name], rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", MODELS)
def test_the_population_risk_is_the_mean_of_the_sampled_losses_after_pickling(name):
    model, rng = cloudpickle.loads(cloudpickle.dumps(MODELS[name])), np.random.default_rng(1)
    risk = cloudpickle.loads(cloudpickle.dumps(model.empirical(model.sample(rng, 100_000))))
    for point in rng.normal(size=(3, model.dimension)):
        losses = risk.example_values(point)
        assert abs(losses.mean() - model.population.value(point)) < 4.5 * stats.sem(losses)


def test_tukeys_risk_resolves_very_small_noise():
    def integrand(z):
        return (1 - (1 - (0.01 * z / 4.685) ** 2) ** 3) * stats.norm.pdf(z)

    ours = RobustRegression([1.0], [(1, 1e-4)]).population.value([1.0])
    assert ours == pytest.approx(integrate.quad(integrand, -12, 12)[0], abs=1e-12)


def test_other_features_get_a_sampled_population_with_a_true_standard_error():
    model, point = Classification([1.0], features="rademacher"), np.array([0.4])
    truth, guess = 1 / (1 + np.exp(-np.array([1.0, 0.4])))
    assert isinstance(model.population, SampledPopulation)
    error = model.population.value(point) - (truth * (1 - guess) ** 2 + (1 - truth) * guess**2)
    assert abs(error) < 4 * model.population.standard_error(point) < 2e-3


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Classification([1, np.nan]), "finite"),
        (lambda: Classification([]), "non-empty"),
        (lambda: Classification([1], "cloglog"), "logistic, probit"),
        (lambda: Classification([1], features="laplace"), "gaussian"),
        (lambda: Classification([1, 1], covariance=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: RobustRegression([1], [(0.5, 1)]), "sum to 0.5"),
        (lambda: GaussianMixture([1, 2, 3]), "two centres"),
        (lambda: PCA([1, -1]), "0 or more"),
        (lambda: ICA([[1, 1], [0, 1]]), "orthogonal"),
    ],
)
def test_a_bad_argument_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
