"""The simplest constrained example: the linear loss −⟨z,w⟩ on the unit circle. Its Hessian is zero, so β₁ = 0."""

import numpy as np

from ermcheck.models.domains import Sphere
from ermcheck.models.families.wells import fair_signs
from ermcheck.models.losses import as_loss
from ermcheck.models.model import Model
from ermcheck.models.risk import Array
from ermcheck.models.samples import SampleRisk
from ermcheck.models.vectors import u

# For z = (½, ±½). `definition16` checks α, γ and τ.
RHO = 0.5**0.5
ALPHA, GAMMA, TAU = 0.4, 0.2, 0.35


def rows(signs: Array) -> Array:
    return np.c_[np.ones(len(signs)), signs] / 2


def excess_risk(mean: Array) -> Array:
    """When the signs have this mean."""
    return np.sin(np.arctan(mean) / 2) ** 2


LINEAR = Model(-u, lambda rng, n: rows(fair_signs(rng, n)), Sphere(2), SampleRisk(as_loss(-u), rows(np.zeros(1))))
