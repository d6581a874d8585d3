"""Theorem 1: the sample gradient and Hessian converge uniformly.

Let the loss's gradient be sub-Gaussian, and its Hessian sub-exponential and Lipschitz. Once n ≳ d log d, with
high probability,

    (a)  sup ‖∇R̂(θ) − ∇R(θ)‖    ≲ √(d log n / n)
    (b)  sup ‖∇²R̂(θ) − ∇²R(θ)‖  ≲ √(d log n / n)    in operator norm,

where θ ranges over a ball. The constant may depend on its radius and on ‖θ₀‖. Classification with the squared
loss and regression with Tukey's loss meet the hypotheses when the features are Gaussian.
"""

from functools import cache

import numpy as np
import sympy

from ermcheck.checks.claims.claim import Claim
from ermcheck.checks.claims.constructors import bound, rate
from ermcheck.checks.claims.scales import within
from ermcheck.checks.landscape.suprema import sup_gap
from ermcheck.models.domains import Ball
from ermcheck.models.families.classification import Classification
from ermcheck.models.families.regression import RobustRegression
from ermcheck.models.model import Model
from ermcheck.models.symbolic import SymbolicRisk
from ermcheck.models.vectors import u, y
from ermcheck.theory.mei2018.censuses import gap_ceiling

SOURCE = "Mei, Bai and Montanari (2018), Theorem 1"
FAMILIES = {"logistic": Classification, "tukey": RobustRegression}

# A rate needs each supremum only up to a constant, so the search is shorter than the default.
# docs/models.md gives its shortfall.
SEARCH = {order: {"starts": starts, "restarts": 1, "tolerance": 1e-3} for order, starts in ((1, 128), (2, 256))}


def _gap(model: Model, rng: np.random.Generator, n: int, order: int, search: dict | None = None) -> float:
    sample_risk = model.empirical(model.sample(rng, n))
    return sup_gap(sample_risk, model.population, model.domain, order, rng=rng, **search or SEARCH[order]).value


def _uniform_convergence(name: str, order: int) -> Claim:
    derivative, part = [("gradient", "a"), ("Hessian", "b")][order - 1]

    def gap(rng: np.random.Generator, n: int, d: int, radius: float, norm: float) -> float:
        return _gap(FAMILIES[name](norm * np.eye(d)[0], radius=radius), rng, n, order)

    gap.__name__ = gap.__qualname__ = f"{name}_{derivative.lower()}_gap"

    # Each twin is tried along the one line where it is most wrong, which takes a tenth of the replicates.
    @rate("sqrt(log(n)/n)", n=(60, 800), replicates=256, statement="The same without d, along n = 10d.")
    def no_d(rng: np.random.Generator, n: int) -> float:
        return gap(rng, n, d=n // 10, radius=9.0, norm=3.0)

    faster = rate("sqrt(d)/n**(2/3)", n=(200, 6400), d=20, radius=9.0, norm=3.0, replicates=256)(gap)
    return rate(
        "sqrt(d*log(n)/n)",
        n=(20, 3200),
        d=(2, 80),  # the constant is still levelling off at d = 20
        where="n >= 10*d",  # which is at least 2 d log d over this range
        radius=within(6.0, 9.0),
        norm=within(1.0, 3.0),
        replicates=256,
        statement=f"Over a ball, the sample {derivative} is uniformly within O(√(d log n / n)) of the population's.",
        source=f"{SOURCE}({part})",
        twins={"no_d": no_d, "faster": faster},
        paper={"n": (20, 50_000), "d": (2, 140)},
    )(gap)


gradient = {name: _uniform_convergence(name, order=1) for name in FAMILIES}
hessian = {name: _uniform_convergence(name, order=2) for name in FAMILIES}


@cache
def cauchy_regression() -> Model:
    """Welsch's bounded loss, with standard normal noise and three independent Cauchy features."""
    theta0, theta = np.array([1.0, 0.0, 0.0]), sympy.symbols("theta1:4", real=True)

    def sample(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
        x = rng.standard_cauchy((n, 3))
        return x, x @ theta0 + rng.standard_normal(n)

    # ⟨θ − θ₀, x⟩ is a Cauchy variable of scale ‖θ − θ₀‖₁.
    scale = sum(abs(a - b) for a, b in zip(theta, theta0, strict=True))
    risk = 1 - sympy.sqrt(sympy.Rational(2, 3)) * sympy.exp(scale**2 / 6) * sympy.erfc(scale / sympy.sqrt(6))
    return Model(1 - sympy.exp(-((y - u) ** 2) / 4), sample, Ball(3, 2), SymbolicRisk(risk, theta))


@rate(
    "sqrt(log(n)/n)",
    n=(30, 10_000),
    statistic=0.25,  # the gap is itself heavy-tailed; a bound that fails for three samples in four fails outright
    replicates=512,
    expect="refuted",
    statement="A bounded loss is enough for (a), even with Cauchy features. "
    "It is not: the largest row moves the gradient by a constant, within a thin slab.",
    source=f"{SOURCE}(a), without Assumption 1",
)
def heavy_tails(rng: np.random.Generator, n: int) -> float:
    # A lower bound is enough to refute, and the starts from the data find the slab at once.
    return _gap(cauchy_regression(), rng, n, order=1, search={"starts": 8, "restarts": 0, "tolerance": 1e-2})


# Two cases of (a) with a known constant, on the ball of radius r = 3.
# On a line, the gap is at most its size at 0 plus the integral of the Hessian gap. There |ℓ′| ≤ 8/27, |ℓ″| ≤ 1/6 and
# E x⁴ = 3. The rank-one gap is r‖S − Σ‖, and n E‖S − Σ‖² is at most the sum of the variances of xⱼxₖ, which is 8.
_CONSTANTS = {
    "logistic": ("logistic classification on a line", "(8/27 + sqrt(3))"),
    "rank_one": ("the rank-one model with variances 2 and 1", "3*sqrt(8)"),
}

exhaustive = {
    name: bound(
        f"{constant}/sqrt(n)",
        name=name,
        n=200,
        replicates=128,
        exhaustive=True,
        statement=f"In {description}, an upper bound on the gradient gap over the whole ball has a mean of at most "
        "C/√n, for a C derived from the loss.",
        source=f"{SOURCE}(a)",
        twins={"faster": f"{constant}/n"},
    )(gap_ceiling)
    for name, (description, constant) in _CONSTANTS.items()
}
