"""How each configuration's plain replicates stand against the bound."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import RecordedSampler, Sample, Sampler
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.inference.comparisons import Comparison, both_sides
from ermcheck.checks.inference.means import MeanClaim, compare_mean, wild_jump
from ermcheck.checks.inference.probabilities import compare_probability
from ermcheck.checks.inference.rounding import last_digit
from ermcheck.checks.kinds.bound.events import SIDES, Event, probability_events, quantile_events
from ermcheck.checks.kinds.bound.floors import at_the_floor
from ermcheck.checks.sampling.levels import Probability, quantile_level
from ermcheck.checks.sampling.probes import Prober
from ermcheck.checks.sampling.worst import worst_scales
from ermcheck.models.errors import InputError

_NOT_JUDGED = Comparison(-40.0, refutes=False, supports=True)


class Standings:
    """`level` is the chance of a false refutation at one look at one side of one configuration."""

    def __init__(self, sampler: Sampler, level: float) -> None:
        self.sampler, self._level, self._claim = sampler, level, sampler.claim
        self.cap = sampler.cap  # the claim's own, which the decision may raise for the sampler
        self.formula = sampler.scope.formula(self._claim.formula)
        self.quantile = quantile_level(self._claim.statistic, sampler.scope)
        self.prober = Prober(sampler)
        self.claimed = cache(self._claimed)
        self._events: dict[Sample, list[Event]] = {}
        self._is_table = isinstance(sampler, RecordedSampler)
        self._last_digit = last_digit(np.concatenate([s.values * 1.0 for s in self.seen])) if self._is_table else 0.0

    @cached_property
    def probability(self) -> Probability:
        return Probability(self._claim.formula, self.sampler.scope)

    @property
    def seen(self) -> list[Sample]:
        return [sample for sample in self.sampler.samples.values() if sample.count]

    @property
    def is_probability(self) -> bool:
        """Whether the function returns bools, or numbers that are only ever 0 or 1, and both somewhere."""
        seen = self.seen
        if self.quantile or all(sample.values.dtype == bool for sample in seen):
            return not self.quantile
        for sample in seen:
            if "levels" not in sample.summaries:
                values = np.concatenate([sample.values, probes.values if (probes := self.prober[sample]) else []])
                sample.summaries["levels"] = set(np.unique(values)[:3].tolist())
        levels = [sample.summaries["levels"] for sample in seen]
        return {0, 1} in levels and all(level <= {0, 1} for level in levels)

    @property
    def noun(self) -> str:
        return "quantile" if self.quantile else "probability" if self.is_probability else "mean"

    @property
    def floor(self) -> set[Sample]:
        """The configurations that say nothing either way, because the measurement has reached its floor."""
        if not self.seen or self.is_probability:
            return set()
        return at_the_floor({sample: self.claimed(sample) for sample in self.seen}, self._last_digit)

    def allows(self, at: Configuration) -> bool:
        """Inside `where`, and with a statistic that is a quantile. "1 - 2*exp(-t)" says nothing at a small t."""
        return self.sampler.scope.allows(at) and not (self.quantile and min(self.quantile(at)) < 0)

    def events(self, sample: Sample) -> list[Event]:
        """What a claim that is no mean says at a configuration."""
        relation, tolerance = self._claim.relation, self._claim.tolerance
        if self.quantile and sample not in self._events:
            level, tail = self.quantile(sample.at)
            self._events[sample] = quantile_events(
                self.claimed(sample), level, tail, relation, tolerance, sample.values
            )
        elif sample not in self._events:
            self._events[sample] = probability_events(*self.probability(sample.at), relation, tolerance)
        return self._events[sample]

    def is_rare(self, sample: Sample) -> bool:
        return any(event.is_rare for event in self.events(sample))

    def is_unsearched(self, event: Event) -> bool:
        """Whether a bool is too seldom true for the search for the worst instance to be guided by it."""
        is_searched = bool(worst_scales(self._claim)) and not (self.quantile or self._is_table)
        return is_searched and event.sign > 0 and (event.is_rare or event.claim.is_never)

    def grow(self, counts: dict[Sample, int]) -> Rounds[bool]:
        """Draw replicates and, for a mean, the probes that go with them."""
        has_grown = yield from self.sampler.grow(counts)
        if not (self.quantile or self._is_table):
            grown = [sample for sample in self.seen if sample.values.dtype != bool]
            yield from self.prober.probe(grown)
        return has_grown

    def compare(self, samples: Sequence[Sample]) -> dict[Sample, Comparison]:
        is_mean, floor = self.noun == "mean", self.floor
        jumps = {side: self._jumps(-side) for side in SIDES[self._claim.relation] if is_mean}
        largest = max((abs(self.claimed(sample)) for sample in self.seen), default=math.inf)
        key = ("standing", tuple(jumps.values()))
        for sample in samples:
            if key not in sample.summaries:
                sides = self._means(sample, jumps, largest) if is_mean else self._probabilities(sample)
                sample.summaries[key] = both_sides(sides)
        return {sample: _NOT_JUDGED if sample in floor else sample.summaries[key] for sample in samples}

    def _probabilities(self, sample: Sample) -> list[Comparison]:
        sides = []
        for event in self.events(sample):
            side = compare_probability(event.hits(sample.values), sample.count, event.claim, self._level, self.cap)
            if self.is_unsearched(event):
                # What is measured is under the maximum, so it settles only that the maximum is high.
                side = replace(side, supports=False) if event.claim.side > 0 else replace(side, refutes=False)
                side = side if side.supports else replace(side, replicates=math.inf)
            sides.append(side)
        return sides

    def _means(self, sample: Sample, jumps: dict[int, frozenset[float]], largest: float) -> list[Comparison]:
        values, bound, probes = sample.values.astype(float), self.claimed(sample), self.prober[sample]
        claims = [MeanClaim(bound, side, self._claim.tolerance, largest, self._last_digit) for side in jumps]
        cap = sample.count if self._is_table else self.cap
        return [compare_mean(values, claim, self._level, cap, probes, jumps[claim.side]) for claim in claims]

    def _claimed(self, sample: Sample) -> float:
        value = self.formula(sample.at)
        if value.dtype.kind == "c" or not np.isfinite(value):
            raise InputError(f"the formula {self.formula.text!r} is {value} at {describe(sample.at)}")
        return float(value)

    def _jumps(self, side: int) -> frozenset[float]:
        seen = self.seen
        for sample in seen:
            if ("jump", side) not in sample.summaries:
                sample.summaries["jump", side] = wild_jump(sample.values.astype(float), side)
        return frozenset(sample.summaries["jump", side] for sample in seen) - {0}
