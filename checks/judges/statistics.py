"""The statistics that a rate is judged on, and linear combinations of them with their standard errors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ermcheck.checks.judges.rounds import Site


def largest_share(values: np.ndarray, side: int) -> float:
    """How much of the variance rests on the most extreme draw: above the mean (side 1) or below it (-1)."""
    deviations = side * (values - values.mean())
    total = float(deviations @ deviations)
    return float(deviations.max() ** 2 / total) if total else 0.0


def tail_is_light(values: np.ndarray, side: int) -> bool:
    """Whether the standard error of the mean can be believed. An exponential tail passes at any size."""
    return largest_share(values, side) <= max(0.1, 2 * math.log(len(values)) ** 2 / len(values))


def rests_on_rare_draws(site: Site) -> bool:
    """Whether most of a magnitude's mean comes from its largest twelfth."""
    return bool(site.values.mean() > 3 * Band(0, 0.92).estimate(site)[0])


@dataclass(frozen=True)
class Band:
    """The average of the quantiles from `low` to `high`. The whole band is the mean."""

    low: float
    high: float

    @property
    def is_mean(self) -> bool:
        return self.high - self.low == 1

    @property
    def fewest(self) -> int:
        """The replicates that put a few draws beyond each end of the band."""
        return 16 if self.is_mean else 2 ** math.ceil(math.log2(max(16, 1.2 / min(self.low, 1 - self.high))))

    def estimate(self, site: Site) -> tuple[float, float]:
        """The statistic and its standard error."""
        if self not in site.summaries:
            values = np.sort(site.values.astype(float))
            m = len(values)
            weights = np.diff(np.clip(np.arange(m + 1) / m, self.low, self.high)) / (self.high - self.low)
            # An L-statistic's variance is that of the winsorised sample. The cuts are moved out by their own
            # standard error, or a small sample with tied values would seem exact.
            low, high = (q + out * math.sqrt(q * (1 - q) / m) for q, out in ((self.low, -1), (self.high, 1)))
            clipped = np.clip(values, values[max(int(low * m), 0)], values[min(int(high * m), m - 1)])
            width = (min(high, 1) - max(low, 0) + 3 * (self.high - self.low)) / 4
            error = float(clipped.std()) / width / math.sqrt(max(m - 1, 1))
            site.summaries[self] = float(weights @ values), error
        return site.summaries[self]

    def __str__(self) -> str:
        return "mean" if self.is_mean else f"quantiles {100 * self.low:.4g}% to {100 * self.high:.4g}%"


UPPER_BAND = Band(0.55, 0.92)
MIDDLE_BAND = Band(0.25, 0.75)  # for Ω: an upper quantile falls as a quantity concentrates
TAIL_BAND = Band(0.98, 0.995)


@dataclass(frozen=True)
class Side:
    """One inequality of a rate. With `sign` -1 the ratio is turned over, so that growth always refutes."""

    sign: Literal[1, -1]
    band: Band


class Contrast:
    """A weighted sum of log ratios at independent sites."""

    def __init__(self, weights: Mapping[Site, float]) -> None:
        self.weights = {site: weight for site, weight in weights.items() if abs(weight) > 1e-12}

    @classmethod
    def slope(cls, sites: Sequence[Site], positions: Sequence[float]) -> "Contrast":
        centred = np.array(positions) - np.mean(positions)
        spread = float(centred @ centred) or math.inf
        return sum((cls({site: x / spread}) for site, x in zip(sites, centred.tolist(), strict=True)), cls({}))

    def __add__(self, other: "Contrast") -> "Contrast":
        return Contrast({s: self.weights.get(s, 0) + other.weights.get(s, 0) for s in self.weights | other.weights})

    def __mul__(self, factor: float) -> "Contrast":
        return Contrast({site: factor * weight for site, weight in self.weights.items()})

    def __neg__(self) -> "Contrast":
        return self * -1

    def __sub__(self, other: "Contrast") -> "Contrast":
        return self + -other
