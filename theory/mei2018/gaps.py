"""The suprema of Theorem 1 beyond its two main models, and as τ, r and δ vary."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.linalg import toeplitz

import ermcheck as ec
from ermcheck.theory.mei2018.settings import mixture, sample_risk, single_index

GRADIENT_GAP, HESSIAN_GAP = ec.measures("sup ‖∇R̂ − ∇R‖"), ec.measures("sup ‖∇²R̂ − ∇²R‖")

CORRELATED = toeplitz(0.8 ** np.arange(3))

CASES: dict[str, tuple[str, Callable[[], ec.Model]]] = {
    "probit": ("classification with the probit link", lambda: single_index("probit", 3)),
    "contaminated": ("Tukey regression with outliers", lambda: single_index("tukey", 3, noise="contaminated")),
    "mixture": ("the mixture in the plane", lambda: mixture(2)),
    "rank_one": ("the rank-one model", lambda: ec.RankOne([3, 2, 1], radius=2.5)),
    "correlated": (
        "logistic classification whose neighbouring features have correlation 0.8",
        lambda: single_index("logistic", 3, covariance=CORRELATED),
    ),
    "uniform": (
        "logistic classification with uniform features",
        lambda: single_index("logistic", 3, features="uniform"),
    ),
    "signs": ("Tukey regression with ±1 features", lambda: single_index("tukey", 3, features="rademacher")),
}


@cache
def case(name: str) -> ec.Model:
    return CASES[name][1]()


def largest_gap(model: ec.Model, rng: np.random.Generator, n: int, order: int, starts: int = 24) -> float:
    """Without a closed form, a second sample stands in for the population. That at most doubles the mean."""
    other = sample_risk(model, rng, n) if isinstance(model.population, ec.risks.SampledPopulation) else model.population
    risk = sample_risk(model, rng, n)
    return ec.sup_gap(risk, other, model.domain, order, starts=starts, restarts=0, tolerance=1e-2, seed=rng).value


def gap_in_case(rng: np.random.Generator, name: str, n: int, order: int) -> float:
    return largest_gap(case(name), rng, n, order)


@GRADIENT_GAP
def gap_on_a_ball(rng: np.random.Generator, r: float) -> float:
    return largest_gap(single_index("tukey", 2, radius=r), rng, 100, order=1, starts=128)


def stretched(d: int, tau: float) -> ec.Model:
    """Logistic classification with ‖θ₀‖ = 1, on the ball of radius 3, with features of standard deviation τ."""
    return single_index("logistic", d, covariance=tau**2 * np.eye(d))


def gap_with_stretched_features(rng: np.random.Generator, tau: float, order: int) -> float:
    return largest_gap(stretched(2, tau), rng, 200, order, starts=256)


@GRADIENT_GAP
def rank_one_gap(rng: np.random.Generator, features: str, n: int, delta: float) -> float:
    """On the unit ball it is ‖S − Σ‖."""
    shape = n, 2
    x = rng.standard_t(5, shape) * np.sqrt(3 / 5) if features == "student" else ec.families.LAWS[features](rng, shape)
    return float(np.abs(np.linalg.eigvalsh(x.T @ x / len(x) - np.eye(2))).max())


@cache
def _line(name: str, tau: float, points: int) -> tuple[ec.Model, ec.Array, ec.Array]:
    model, grid = single_index(name, 1, covariance=tau**2 * np.eye(1)), np.linspace(-3, 3, points)[:, None]
    return model, grid, model.population.gradient(grid)


def _gap_on_a_grid(rng: np.random.Generator, name: str, n: int, tau: float, points: int) -> float:
    model, grid, slopes = _line(name, tau, points)
    return float(np.abs(sample_risk(model, rng, n).gradient(grid) - slopes).max())


@GRADIENT_GAP
def gap_on_a_line(rng: np.random.Generator, n: int, tau: float) -> float:
    """The gradient gap of logistic classification on a line, where a grid finds it."""
    return _gap_on_a_grid(rng, "logistic", n, tau, points=1201)


@GRADIENT_GAP
def gap_on_a_coarse_grid(rng: np.random.Generator, n: int, **level: float) -> float:
    """That of Tukey regression, on a grid that is cheap enough for the many calls that a small δ takes."""
    return _gap_on_a_grid(rng, "tukey", n, 1, points=13)
