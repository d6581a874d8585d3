"""What Theorems 4 to 8 measure: estimators, their errors, and whether they are the only minima."""

from functools import cache

import numpy as np
from scipy import stats
from scipy.special import expit

import ermcheck as ec
from ermcheck.theory.mei2018.assumption9 import NOISES, score


def minimiser(risk: ec.Risk, ball: ec.Domain, l1: float = 0, tolerance: float = 1e-7) -> ec.Array:
    """The limit of descent from the origin."""
    return stationary_points(risk, ball, np.zeros(ball.dimension), l1, tolerance)


def guess(rng: np.random.Generator, d: int) -> ec.Array:
    """An estimate that ignores the data: a random point of norm about 1/2."""
    return rng.standard_normal(d) / np.sqrt(4 * d)


def stationary_points(
    risk: ec.Risk, ball: ec.Domain, starts: ec.Array, l1: float = 0, tolerance: float = 1e-7
) -> ec.Array:
    descent = ec.descend(risk, ball, starts, l1=l1, tolerance=tolerance, max_steps=50_000)
    if np.isin(descent.reasons, ["max_steps", "not_finite"]).any():
        raise ec.InputError("descent did not reach a stationary point")
    return descent.points


def has_one_minimum(risk: ec.Risk, ball: ec.Domain, rng: np.random.Generator) -> bool:
    """Whether 32 starts all over the ball reach one minimum, and it is interior."""
    census = ec.local_minima(risk, ball, starts=np.vstack([ball.sample(rng, 24), ball.spread(rng, 8)]), seed=rng)
    return len(census) == 1 and not (census[0].on_boundary or census[0].degenerate or census.flats)


def steps_to(
    accuracy: float, risk: ec.Risk, ball: ec.Domain, starts: ec.Array, step: float, limit: ec.Array
) -> ec.Array:
    """For each start, the steps of a fixed size after which it is that close to the limit, to a fraction of a step."""
    path = ec.descend(
        risk, ball, starts, step=step, tolerance=accuracy * 1e-3, max_steps=5000, trajectory=True
    ).trajectory
    assert path is not None
    return np.array([crossing(distances, accuracy) for distances in np.linalg.norm(path - limit, axis=2).T])


def crossing(trace: ec.Array, level: float) -> float:
    """Where a falling trace first reaches a level, interpolated in log scale. Its length, if it never does."""
    below = np.flatnonzero(trace <= level)
    if not len(below) or below[0] == 0:
        return 0.0 if len(below) else float(len(trace))
    before, after = np.log(np.maximum(trace[below[0] - 1 : below[0] + 1], 1e-300) / level)
    return float(below[0] - 1 + before / (before - after))


def cross_terms(risk: ec.risks.EmpiricalRisk, theta0: ec.Array, inverse_hessian: ec.Array) -> float:
    """Σ ⟨gᵢ, gⱼ⟩/n over i ≠ j, where gᵢ = H⁻¹∇ℓᵢ(θ₀).

    Its mean is exactly 0, whatever H is. Taken from n‖θ̂ − θ₀‖², it removes nearly all of the noise and leaves the mean.
    """
    g = risk.example_gradients(theta0) @ inverse_hessian
    return float((np.sum(g.sum(axis=0) ** 2) - np.vdot(g, g)) / len(g))


@cache
def moments(name: str, norm: float) -> tuple[ec.Array, ec.Array]:
    """At θ₀, with standard normal features: the Hessian and the gradient's variance, along θ₀ and across it."""
    z = np.linspace(-9, 9, 3601)
    weights = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    if name in ("tukey", "contaminated"):
        noise = NOISES["normal" if name == "tukey" else name]
        weights = (z[1] - z[0]) * np.sum([share * stats.norm.pdf(z, mean, sd) for share, mean, sd in noise], axis=0)
        psi, slope = score(z)
        return np.full(2, weights @ slope), np.full(2, weights @ psi**2)
    slope, axes = expit(norm * z) * expit(-norm * z), np.array([z**2 * weights, weights])
    return axes @ (2 * slope**2), axes @ (4 * slope**3)


def sandwich(name: str, d: int, norm: float = 1) -> float:
    """tr(H⁻¹VH⁻¹), the limit of n E‖θ̂ − θ₀‖²."""
    hessian, variance = moments(name, norm)
    return float(variance / hessian**2 @ [1, d - 1])


def penalty(name: str, n: int, d: int) -> float:
    """λ = σ√(2 log d/n), where σ² is the variance of a coordinate of the loss's gradient: the level of pure noise."""
    return float(np.sqrt(moments(name, 1)[1][1] * 2 * np.log(d) / n))
