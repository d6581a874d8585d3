"""A claim about a probability or a quantile, at one configuration, as claims about events of probability under 1/2."""

from dataclasses import dataclass

import numpy as np

from ermcheck.checks.inference.probabilities import ProbabilityClaim
from ermcheck.checks.inference.rounding import is_single_precision

SIDES = {"<=": (1,), ">=": (-1,), "==": (1, -1)}
RARE = 0.015  # below this, steering takes fewer calls than plain replicates do
_TIE = {False: 1e-12, True: 1e-6}  # a value this near to the formula equals it; True for single precision


@dataclass(frozen=True)
class Event:
    """That `sign` times the value is above the threshold, with what is claimed of its probability."""

    sign: int
    threshold: float
    claim: ProbabilityClaim

    @property
    def is_rare(self) -> bool:
        return self.claim.unseen > 0 and max(self.claim.limit, self.claim.unseen) < RARE

    def hits(self, values: np.ndarray) -> int:
        return int(np.count_nonzero(self.sign * values.astype(float) > self.threshold))


def probability_events(probability: float, complement: float, relation: str, tolerance: float | None) -> list[Event]:
    """For a function that returns a bool."""
    return [_rarer(0.5, probability, complement, side, tolerance) for side in SIDES[relation]]


def quantile_events(
    bound: float, level: float, tail: float, relation: str, tolerance: float | None, values: np.ndarray
) -> list[Event]:
    """The quantile is at most the bound if P(value > bound) ≤ tail, and at least it if P(value ≥ bound) ≥ tail."""
    tie = _TIE[is_single_precision(values[:64].astype(float))] * abs(bound) + 1e-300
    return [_rarer(bound + side * tie, tail, level, side, tolerance) for side in SIDES[relation]]


def _rarer(threshold: float, above: float, below: float, side: int, tolerance: float | None) -> Event:
    if above <= below:
        return Event(1, threshold, ProbabilityClaim(above, side, tolerance))
    return Event(-1, -threshold, ProbabilityClaim(below, -side, tolerance))
