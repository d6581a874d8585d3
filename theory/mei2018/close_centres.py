"""The mixture on a line, where close centres call for a sample too large to hold.

The sample is drawn on a grid and kept as counts, so any n costs the same. The grid is fine enough to leave the mean
of a smooth function unchanged, up to rounding.
"""

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018.settings import mixture

GRID = np.linspace(-9, 9, 73)


def sample_shares(rng: np.random.Generator, size: int, n: int, D: float) -> ec.Array:
    """For each of `size` samples, the share of its n examples at each point of the grid."""
    density = np.exp(-((GRID - D) ** 2) / 2) + np.exp(-((GRID + D) ** 2) / 2)
    return np.asarray(rng.multinomial(n, density / density.sum(), size) / n)


def fitted_centres(shares: ec.Array) -> ec.Array:
    """Newton's method on each sample's risk, from the centres that match its mean and its variance."""
    mean = shares @ GRID
    half_gap = np.sqrt(shares @ GRID**2 - mean**2 - 1)
    centres = np.column_stack([mean + half_gap, mean - half_gap])
    rows = mixture(1).empirical(np.tile(GRID, len(shares))[:, None])
    for _ in range(3):
        at = centres.repeat(len(GRID), axis=0)
        gradients = np.einsum("sk,ski->si", shares, rows.example_gradients(at).reshape(*shares.shape, 2))
        hessians = np.einsum("sk,skij->sij", shares, rows.example_hessians(at).reshape(*shares.shape, 2, 2))
        centres = centres - np.linalg.solve(hessians, gradients[..., None])[..., 0]
    return centres


@ec.Batched
@ec.measures("‖θ̂₊ − θ₊‖")
def error(rng: np.random.Generator, size: int, n: int, D: float, estimator: str = "fit") -> ec.Array:
    guessed = estimator == "guess"
    centres = rng.standard_normal((size, 2)) if guessed else fitted_centres(sample_shares(rng, size, n, D))
    return np.asarray(np.linalg.norm(np.sort(centres) - [-D, D], axis=1))
