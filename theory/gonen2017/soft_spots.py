"""A population risk with one weak spot for each of τ, γ and α, so that each can be made small alone.

The domain is two circles and a sphere, with d dimensions in all. Let s be a coordinate of the first circle, t one of
the second, and r all but one of the sphere's. An example is two signs and a vector ±eⱼ, and the loss is the sum of

    (τ + B z₁) s     +  B s³/3       a shelf at s = 0, whose slope is only τ;
  − (γ + B z₂) t²/2  −  B t⁴/4       a top at t = 0, which curves down by only γ;
    α ‖r‖²/2  −  B ⟨z₃, r⟩  +  B ‖r‖⁴/4     a minimum at r = 0, which curves up by only α.

B is the size of the loss: ρ and β₁ are multiples of it, whatever d is. For α, γ, τ ≤ B/10 the population risk is
(α/2, γ/2, τ/2)-strict saddle. Noise can turn the shelf or the top into a local minimum of the sample risk.
"""

import numpy as np

import ermcheck as ec
from ermcheck.theory.gonen2017 import deep_wells
from ermcheck.theory.gonen2017.sizes import tally


def sample_means(rng: np.random.Generator, sizes: np.ndarray, d: int) -> tuple[ec.Array, ec.Array, ec.Array]:
    """z̄₁, z̄₂ and ‖z̄₃‖, for one sample of each of these sizes."""
    first, second = 2 * rng.binomial(sizes, 0.5, (2, len(sizes))) / sizes - 1
    return first, second, np.linalg.norm(tally(rng, sizes, 2 * (d - 2)) @ deep_wells.examples(d - 2), axis=1) / sizes


def worst_local_minimiser(
    means: tuple[ec.Array, ...], size: float, alpha: float, gamma: float, tau: float
) -> tuple[ec.Array, ...]:
    """Its s, t and ‖r‖. The three parts are apart, and each is a polynomial."""
    shelf, top, stiffness = tau / size + means[0], gamma / size + means[1], alpha / size
    # ‖r‖ solves α‖r‖ + B‖r‖³ = B‖z̄₃‖, which is the cubic of the deep wells.
    radius = stiffness**0.5 * deep_wells.distance(means[2], stiffness**1.5)
    return np.where(shelf < 0, np.abs(shelf) ** 0.5, -1), np.where(top < 0, 0, 1), radius


def excess_risk(point: tuple[ec.Array, ...], size: float, alpha: float, gamma: float, tau: float) -> ec.Array:
    s, t, r = point
    shelf, top = tau * (s + 1) + size * (s**3 + 1) / 3, gamma * (1 - t**2) / 2 + size * (1 - t**4) / 4
    return shelf + top + alpha * r**2 / 2 + size * r**4 / 4
