"""One inequality of a rate, as the log of the ratio of a statistic to the formula."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ermcheck.checks.claims.formula import Formula
from ermcheck.checks.claims.results import Reading
from ermcheck.checks.claims.samples import Sample, Sampler
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.inference.bands import MEAN, Band
from ermcheck.checks.inference.variances import moderated
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.terms import Form, Terms
from ermcheck.checks.sampling.levels import is_formula
from ermcheck.models.errors import InputError
from ermcheck.models.risk import Array

_UNDERFLOW = 1e-290  # below this a float starts to lose digits


@dataclass(frozen=True)
class Side:
    """With `sign` -1, for Ω, the ratio is turned over, so that growth always goes against the claim."""

    sign: Literal[1, -1]
    band: Band


def sides(relation: str, statistic: str | float | None) -> list[Side]:
    if statistic is None:
        upper, lower = POLICY.upper_band, POLICY.lower_band
    elif statistic == "mean" or is_formula(statistic):  # a sampler of quantiles takes no notice of the band
        upper = lower = MEAN
    elif isinstance(statistic, float) and 0 < statistic < 1:
        reach = min(0.05, statistic / 2, (1 - statistic) / 2)
        upper = lower = Band(statistic - reach, statistic + reach)
    else:
        raise InputError(f"statistic={statistic!r} is neither 'mean' nor a quantile between 0 and 1")
    return {"<=": [Side(1, upper)], ">=": [Side(-1, lower)], "~": [Side(1, upper), Side(-1, lower)]}[relation]


class Ratio:
    """A `level` is the log of the ratio, turned over for Ω."""

    def __init__(self, sampler: Sampler, formula: Formula, terms: Terms, side: Side) -> None:
        self.sampler, self.formula, self.terms = sampler, formula, terms
        self.sign, self.band = side.sign, side.band
        self.is_a_mean = side.band == MEAN and sampler.has_plain_replicates  # so that rare draws can carry it
        self._logs: dict[Sample, float] = {}
        self._pieces: dict[Sample, Array] = {}

    def log_formula(self, sample: Sample) -> float:
        if sample not in self._logs:
            self._logs[sample] = self.formula.log(sample.at)
            if not math.isfinite(self._logs[sample]):
                text, value = self.formula.text, self.formula(sample.at)
                raise InputError(f"the formula {text!r} is {value} at {describe(sample.at)}; a rate must be positive")
        return self._logs[sample]

    def pieces(self, samples: Sequence[Sample]) -> Array:
        self._pieces |= {sample: self.terms.pieces(sample.at) for sample in samples if sample not in self._pieces}
        return np.array([self._pieces[sample] for sample in samples])

    def reading(self, sample: Sample) -> Reading:
        return Reading(sample.at, sample.count, *sample.estimate(self.band), float(self.formula(sample.at)))

    def is_zero(self, sample: Sample) -> bool:
        return not sample.estimate(self.band)[0] > _UNDERFLOW

    def measured(self, samples: Sequence[Sample]) -> list[Sample]:
        """Those that have a level."""
        return [sample for sample in samples if sample.count and not self.is_zero(sample)]

    def levels(self, samples: Sequence[Sample], form: Form | None = None) -> Array:
        """Against the formula as it is written, or against another form of it."""
        claimed = list(map(self.log_formula, samples)) if form is None else self.terms.log(self.pieces(samples), form)
        return np.asarray(self.sign * (np.log([sample.estimate(self.band)[0] for sample in samples]) - claimed))

    def errors(self, samples: Sequence[Sample]) -> Array:
        """The standard errors of the levels, each from its own replicates alone."""
        return np.array([error / estimate for estimate, error in (sample.estimate(self.band) for sample in samples)])

    def noise(self, samples: Sequence[Sample]) -> Array:
        """The covariance of the levels. It allows for standard errors that are themselves uncertain."""
        errors = np.sqrt(moderated(self.errors(samples) ** 2, np.array([sample.count for sample in samples])))
        return np.asarray(self.sampler.correlation(samples, self.band) * np.outer(errors, errors))

    def surely_above(self, samples: Sequence[Sample], form: Form | None = None) -> Array:
        """Values that the levels exceed with confidence."""
        return self.levels(samples, form) - POLICY.level_z * self.errors(samples)

    def surely_below(self, samples: Sequence[Sample], form: Form | None = None) -> Array:
        return self.levels(samples, form) + POLICY.level_z * self.errors(samples)
