"""The models on which the paper's statements are checked, and the constants of their losses."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import sympy

import ermcheck as ec

PAPER = "Mei, Bai and Montanari"
SEEDS = (0, 2**32 - 1)
CUTOFF = 4.685
HALF_SEPARATION = 1.5

FAMILIES: dict[str, Callable[..., ec.Classification | ec.RobustRegression]] = {
    "logistic": ec.Classification,
    "probit": partial(ec.Classification, link="probit"),
    "tukey": ec.RobustRegression,
    "contaminated": partial(ec.RobustRegression, noise="contaminated"),
}


likely = partial(ec.bound, "0.9", ">=")
usually = partial(ec.bound, "0.75", ">=", replicates=48)


def about_an_estimator(
    stated: Callable[..., Any], measure: Callable[..., Any], twins: dict[str, Any], **options: Any
) -> ec.Claim:
    """A claim with one more false twin: the same claim, with a guess in the place of the estimate."""
    guessed = stated(estimator="guess", replicates=256)(measure)
    claim: ec.Claim = stated(twins={**twins, "ignores_data": guessed}, **options)(measure)
    return claim


def on_a_line(measure: Callable[..., Any], formula: str, **line: Any) -> ec.Claim:
    """A false rate, tried where it is most wrong and with no tolerance. That takes far fewer replicates."""
    return ec.rate(formula, replicates=1024, **line)(measure)


def in_log_of_delta(measure: Callable[..., Any], **held: Any) -> ec.Claim:
    """A false twin of √(log(1/δ)), with half of its exponent. It is a rate in t = log(1/δ), where that is plain."""
    return ec.rate("t^0.25", statistic="1 - exp(-t)", t=(2.3, 14.0), **held)(measure)


def single_index(
    name: str, d: int, norm: float = 1, s: int = 1, **options: Any
) -> ec.Classification | ec.RobustRegression:
    """A model whose θ₀ has that norm, shared equally among s coordinates. The ball has radius 3‖θ₀‖ by default."""
    return FAMILIES[name](norm / np.sqrt(s) * (np.arange(d) < s), **options)


@cache
def mixture(d: int, D: float = HALF_SEPARATION) -> ec.GaussianMixture:
    """Centres ±De₁, so that the saddle θₛ is the origin. The ball has radius 2D."""
    return ec.GaussianMixture(np.outer([D, -D], np.eye(d)[0]), radius=2 * D)


def sample_risk(model: ec.Model, rng: np.random.Generator | int, n: int) -> ec.risks.EmpiricalRisk:
    return model.empirical(model.sample(np.random.default_rng(rng), n))


def rows(name: str, u: ec.Array, y: float) -> ec.risks.EmpiricalRisk:
    """Examples with x = 1 and one response. At the points u[:, None] their derivatives are the loss's in u."""
    return single_index(name, 1).empirical((np.ones((len(u), 1)), np.full(len(u), y)))


@cache
def largest(name: str, order: int, power: int = 0) -> float:
    """sup |u|^power · |∂ℓ/∂u| or, for order 2, |∂²ℓ/∂u²|, at y = 0. The other responses are mirror images or shifts."""
    u = np.linspace(-30, 30, 120_001)
    examples = rows(name, u, 0)
    derivative = (examples.example_gradients if order == 1 else examples.example_hessians)(u[:, None]).ravel()
    return float(np.abs(u**power * derivative).max())


@cache
def derivative(function: Callable[[sympy.Expr], sympy.Expr], order: int) -> Callable[[float], float]:
    """A derivative of a function of one variable, in arithmetic that does not overflow."""
    t = sympy.Symbol("t", real=True)
    compiled = sympy.lambdify(t, sympy.diff(function(t), t, order), "mpmath")
    return lambda at: float(compiled(at))
