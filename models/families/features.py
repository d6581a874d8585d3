"""Laws for the features of a single-index model."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ermcheck.models.errors import InputError
from ermcheck.models.populations import LinearChange
from ermcheck.models.risk import Array, Risk

Law = Callable[[np.random.Generator, tuple[int, int]], Array]

# Independent coordinates, of variance 1 where there is one.
LAWS: dict[str, Law] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "rademacher": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
}


class Features:
    """x = Lz, where z follows a law and LLᵀ is the covariance."""

    def __init__(self, dimension: int, law: str | Law, covariance: ArrayLike | None) -> None:
        if not callable(law) and law not in LAWS:
            raise InputError(f"features is one of {', '.join(LAWS)} or a function (rng, shape) -> array; got {law!r}")
        self.dimension, self.law = dimension, law
        self.root: Array | None = None
        if covariance is not None:
            matrix = numbers(covariance, "covariance", 2)
            if matrix.shape != (dimension, dimension) or not np.allclose(matrix, matrix.T):
                raise InputError(f"covariance must be a symmetric {dimension} × {dimension} matrix")
            try:
                self.root = np.linalg.cholesky(matrix).T.astype(float)
            except np.linalg.LinAlgError:
                raise InputError("covariance must be positive definite") from None

    def sample(self, rng: np.random.Generator, n: int) -> Array:
        x = (self.law if callable(self.law) else LAWS[self.law])(rng, (n, self.dimension))
        return x if self.root is None else x @ self.root

    def population(self, isotropic: Callable[[Array], Risk], theta0: Array) -> Risk | None:
        """The population risk, from its closed form under N(0, I) as a function of θ₀; None if it does not apply."""
        if self.law != "gaussian":
            return None
        return isotropic(theta0) if self.root is None else LinearChange(isotropic(self.root @ theta0), self.root)


def numbers(values: ArrayLike, name: str, *ndims: int) -> Array:
    """A copy of a model's argument, checked to be a finite array with one of these numbers of axes."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    if array.ndim not in ndims or not array.size:
        raise InputError(f"{name} must be a non-empty {'matrix' if 2 in ndims else 'vector'}; got shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite")
    return array
