"""A cheap stand-in for a far quantile, by which instances can be ranked.

The instance with the widest bulk need not have the heaviest tail, so plain replicates would pick the wrong one.
"""

import math
from dataclasses import dataclass

import numpy as np

from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.search.steering.extremes import Jumps, at_rarity
from ermcheck.checks.search.steering.simulation import FRESH, Target

_DRAWS = 32  # of which the most extreme counts


@dataclass(frozen=True)
class FarBand(Band):
    """The band nearest to a quantile that leaves only `tail` beyond it. It serves if the function cannot be steered."""

    tail: float

    @property
    def fewest(self) -> int:
        return _DRAWS

    @property
    def sign(self) -> int:
        return 1 if self.low > 0.5 else -1


class FarDraws:
    """The furthest values that a function takes on draws as rare as the quantile. Each block keeps its draws."""

    def __init__(self, band: FarBand, name: str) -> None:
        self._band, self._name, self._rng = band, name, stream(f"{name} far")
        self._latents: dict[tuple[int, int], list[np.ndarray]] = {}

    def value(self, target: Target, block: int, count: int) -> float:
        """NaN if the function cannot be steered."""
        with target.simulation(self._rng) as simulation:
            if (block, count) not in self._latents:
                simulation.attempt(FRESH, 0)
                jumps, rng = Jumps(simulation.generator.blocks), stream(f"{self._name} far {block}")
                self._latents[block, count] = [at_rarity(jumps, self._band.tail, rng) for _ in range(count)]
            scores = np.array([simulation.attempt(latents, 0) for latents in self._latents[block, count]])
            if simulation.generator.has_unsteered_draws:
                return math.nan
        groups = np.array_split(scores, max(count // _DRAWS, 1))
        return target.sign * float(np.mean([np.fmax.reduce(group) for group in groups]))
