"""The log of the ratio of a quantity to its formula, and tests on it that say where to draw next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.space import Formula
from ermcheck.checks.judges.rounds import Site
from ermcheck.checks.judges.statistics import Contrast, Side, tail_is_light
from ermcheck.models.errors import InputError

_SURELY_FAILS = 3.5  # standard errors
_FINEST = 1e-3  # a test that needs a smaller standard error is too close to call
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Test:
    """Passes when `contrast` exceeds `floor` by `z` standard errors. A negative `z` asks only that it might."""

    contrast: Contrast
    floor: float
    z: float


@dataclass(frozen=True)
class Standing:
    """How a set of tests stands, all of which must pass."""

    passed: bool
    hopeless: bool
    promise: float  # the worst test's margin, over the margin that it needs
    next_sites: Sequence[Site]


class Ratio:
    def __init__(self, formula: Formula, side: Side) -> None:
        self.formula, self.side = formula, side
        self._claimed: dict[Site, float] = {}

    def claimed(self, site: Site) -> float:
        if site not in self._claimed:
            value = self.formula(site.at)
            if value.dtype.kind == "c" or not 0 < value < math.inf:
                text = self.formula.text
                raise InputError(f"the formula {text!r} is {value} at {describe(site.at)}; a rate must be positive")
            self._claimed[site] = float(value)
        return self._claimed[site]

    def is_zero(self, site: Site) -> bool:
        return self.side.band.estimate(site)[0] == 0

    def is_unreliable(self, site: Site) -> bool:
        return self.side.band.is_mean and not tail_is_light(site.values.astype(float), 1)

    def log(self, site: Site) -> tuple[float, float]:
        """The log ratio, turned over for Ω, and its standard error. Both are infinite where the statistic is 0."""
        estimate, error = self.side.band.estimate(site)
        if estimate == 0:
            return -self.side.sign * math.inf, math.inf
        return self.side.sign * math.log(estimate / self.claimed(site)), max(error / estimate, _ROUNDING)

    def of(self, contrast: Contrast) -> tuple[float, float]:
        """A contrast's value and standard error."""
        terms = [(weight, *self.log(site)) for site, weight in contrast.weights.items()]
        return sum(w * y for w, y, _ in terms), math.hypot(*(w * error for w, _, error in terms))

    def standing(self, tests: Sequence[Test]) -> Standing:
        promise, hopeless, sites = math.inf, False, []
        for test in tests:
            weights = test.contrast.weights
            if zeros := [site for site in weights if self.is_zero(site)]:
                sites += (unsure := [site for site in zeros if site.count < 256])
                promise, hopeless = min(promise, -1), hopeless or not unsure
                continue
            value, error = self.of(test.contrast)
            if not weights:  # two rungs coincide, so the contrast is exactly 0
                promise, hopeless = (promise, hopeless) if test.floor <= 0 else (-1, True)
                continue
            margin = value - test.floor
            variances = {site: (weight * self.log(site)[1]) ** 2 for site, weight in weights.items()}
            # Standard errors from a few replicates are themselves uncertain (Welch and Satterthwaite).
            freedom = error**4 / sum(variance**2 / (0.5 * site.count) for site, variance in variances.items())
            needed = test.z * (1 + (test.z**2 + 1) / (4 * freedom)) * error
            doubtful = [site for site in weights if self.is_unreliable(site)]
            if margin > needed and not doubtful:
                continue
            promise = min(promise, min(margin / abs(needed), 0.99))
            hopeless |= not doubtful and (margin < -_SURELY_FAILS * error or error < _FINEST)
            sites += doubtful + [site for site, share in variances.items() if share >= max(variances.values()) / 3]
        return Standing(promise == math.inf, hopeless, promise, sites)
