"""Assumption 2: at every θ in the ball and along every unit vector, the Hessian of the loss is τ²-sub-exponential."""

from ermcheck.checks.landscape.noise import hessian_tails
from ermcheck.theory.mei2018.assumption1 import MODELS, sampled, tau_settles
from ermcheck.theory.mei2018.settings import PAPER, largest, sample_risk, single_index


def tau_squared(name: str, features: str, d: int, seed: int) -> tuple[float, float]:
    model = single_index(name, d, features=features)
    return hessian_tails(sample_risk(model, seed, 2000), model.domain, seed=seed) ** 2, 4 * largest(name, 2)


light_tails = tau_settles(order=2)

constant = sampled(
    name=MODELS,
    features="gaussian",
    statement="With standard normal features, τ² is at most 4 sup|∂²ℓ/∂u²| in any dimension, because "
    "E exp((z² + 1)/4) < 2 for a standard normal z.",
    source=f"{PAPER}, Assumption 2 and the proof of Lemma 9",
    twins={"cauchy": sampled(name=MODELS, features="cauchy")(tau_squared)},
)(tau_squared)
