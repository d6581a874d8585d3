"""Classification with the loss (y − σ(⟨θ,x⟩))², where σ is the normal distribution function."""

from functools import partial

import numpy as np
from scipy.special import ndtr

from ermcheck.models.families.classification import squared_loss
from ermcheck.theory.calculus.classification import SCALES, alpha_and_beta, classification
from ermcheck.theory.calculus.risks import (
    ROWS,
    index_forms,
    population_derivatives,
    sample_derivatives,
    sphere_derivatives,
)


def _sigma(u: float) -> tuple[float, float, float]:
    density = np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)
    return ndtr(u), density, -u * density


_family = partial(classification, "probit")

sample = sample_derivatives(_family, index_forms(squared_loss("probit")), d=(1, 20), **SCALES)
population = population_derivatives(_family, d=(1, 20), **SCALES)
sphere = sphere_derivatives(_family, n=ROWS, d=(2, 12), **SCALES)
closed_form = alpha_and_beta("probit", _sigma)
