"""Latents that plain sampling never meets: one extreme draw among ordinary ones, or all of them extreme."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from ermcheck.checks.search.steering.latents import FURTHEST

_DRIFTS = np.array([3.0, 4.0, 5.0, 6.0, 7.0])  # in standard errors


class Jumps:
    """Importance sampling for what one extreme draw can cause, however many others there are.

    One latent is redrawn with density |z| / 64 on [-8, 8], which gives each decade of rarity about the same
    share. The draw counts only if that latent is the largest of those used, as in Asmussen and Kroese (2006).
    """

    def __init__(self, blocks: Sequence[int]) -> None:
        """`blocks` are the sizes of one call's requests to `rng`. A lone draw beside a large array gets its turn."""
        sizes = np.array([size for size in blocks if size] or [1])
        self._shares = np.repeat(1 / sizes.sum() + 1 / (len(sizes) * sizes), sizes) / 2
        self._edges = np.cumsum(self._shares)[:-1]

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        """Latents, and which of them jumped."""
        latents, index = rng.standard_normal(len(self._shares)), int(self._edges.searchsorted(rng.random()))
        signed = 2 * rng.random() - 1
        latents[index] = math.copysign(FURTHEST * math.sqrt(abs(signed)), signed)
        return latents, index

    def weight(self, latents: np.ndarray, index: int | None = None) -> float:
        """The likelihood ratio, as a jump of the largest latent. Infinite if no jump (of `index`) gives it."""
        largest = int(np.abs(latents).argmax()) if len(latents) else len(self._shares)
        if largest >= len(self._shares) or index not in (None, largest):
            return math.inf
        size = abs(latents.item(largest))
        if not 0 < size <= FURTHEST:
            return math.inf
        return math.exp(-size * size / 2) / math.sqrt(2 * math.pi) / (self._shares.item(largest) * size / FURTHEST**2)


class Drifts:
    """Importance sampling for what many draws cause together: all are shifted, or spread, by a few standard errors.

    The errors are those of their mean and of their sum of squares, so the drifts are as rare for any number of draws.
    """

    def __init__(self, count: int) -> None:
        errors = np.concatenate([_DRIFTS, -_DRIFTS])
        variances = special.chdtri(count, special.ndtr(-errors)) / count
        self._count = count
        self._shifts = np.concatenate([errors / math.sqrt(count), np.zeros(len(errors))])
        self._variances = np.concatenate([np.ones(len(errors)), variances])

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        which = rng.integers(len(self._shifts))
        return rng.normal(self._shifts[which], math.sqrt(self._variances[which]), self._count)

    def density(self, latents: np.ndarray) -> float:
        """Of the draws, over that of standard normals."""
        total, squares, shifts = latents.sum(), latents @ latents, self._shifts
        distances = (squares - 2 * shifts * total + self._count * shifts**2) / self._variances
        return float(np.exp((squares - distances - self._count * np.log(self._variances)) / 2).mean())


def at_rarity(jumps: Jumps, tail: float, rng: np.random.Generator) -> np.ndarray:
    """Latents of which one, or their mean, or their length, is at a value that is passed with probability `tail`."""
    (latents, index), way = jumps.draw(rng), rng.integers(3)
    size, count = math.copysign(float(special.ndtri(tail)), latents[index]), len(latents)
    latents[index] = size if way == 0 else rng.standard_normal()
    if way == 1:
        latents += size / math.sqrt(count) - latents.mean()
    elif way == 2:
        latents *= math.sqrt(special.chdtri(count, tail if size > 0 else 1 - tail) / (latents @ latents))
    return latents.clip(-FURTHEST, FURTHEST)


def stressed(latents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The latents spread out, or shifted together, by a random amount. This finds values, not their probabilities."""
    spread, shift = (2 ** rng.uniform(0, 3), 0.0) if rng.random() < 0.5 else (1.0, rng.uniform(-5, 5))
    return np.asarray(np.clip(spread * latents + shift, -FURTHEST, FURTHEST))
