"""`worst`: a scale over which a statistic is made as large as it can be, at each configuration."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ermcheck.checks.claims.kind import Check, Plan
from ermcheck.checks.claims.notation import listed, sentences
from ermcheck.checks.claims.requests import Draw, Measurement, OutOfTime, Rounds, compute
from ermcheck.checks.claims.results import Configuration, Result
from ermcheck.checks.claims.samples import Sample, Sampler
from ermcheck.checks.claims.scales import Steps, describe
from ermcheck.checks.claims.specification import Specification
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.sampling.far_quantiles import FarBand
from ermcheck.checks.sampling.instances import AtInstance, Instance, Instances, Objective
from ermcheck.checks.sampling.peaks import CHOOSING, Leads, choose_instance
from ermcheck.checks.sampling.trails import Trails
from ermcheck.checks.search.spaces.space import Space
from ermcheck.models.errors import InputError
from ermcheck.models.formulas import FormulaSource

# The statistic to make large. It may differ by configuration, as a quantile at 1 − δ does.
Target = Band | Callable[[Configuration], Band]
_STARTS_FOR_A_HIT = 4  # a survey is likely to meet a part of the region in which so many of its points are expected


@dataclass(frozen=True)
class Worst:
    over: Any  # a space, or the ends of a range

    def __str__(self) -> str:
        return f"the worst in {self.over.in_words() if isinstance(self.over, Space) else '[{}, {}]'.format(*self.over)}"


def worst(low: FormulaSource | Space, high: FormulaSource | None = None) -> Worst:
    """A scale of `rate` or `bound`: at each configuration, the value at which the statistic is largest.

    It is found by a search on some replicates, and the claim is judged there on fresh ones.

    Parameters
    ----------
    low, high
        The ends of a range, as numbers or as formulas in the other scales. Or `low` alone, which is then a space.

    Examples
    --------
    >>> @ec.bound("1/(4*n)", n=[10, 100], p=ec.worst(0.0, 1.0))
    ... def squared_error(rng, n, p):
    ...     return (rng.binomial(n, p) / n - p) ** 2
    >>> print(squared_error.check().verdict)
    supported
    """
    return Worst(low if isinstance(low, Space) and high is None else (low, high))


def plan_with_worst(claim: Specification, signs: Mapping[str, tuple[str, str]], quantity: str) -> Plan:
    """`Plan.with_formula`, with the worst scales left out of the scope."""
    if spaces := [name for name, scale in claim.scales.items() if isinstance(scale, Space)]:
        raise InputError(f"{spaces[0]} is a space, which this kind of claim takes only inside worst(...)")
    if not (searched := worst_scales(claim)):
        return Plan.with_formula(claim, signs, quantity)
    claim.validate(signs)
    others = {name: scale for name, scale in claim.scales.items() if name not in searched}
    plan = Plan.with_formula(
        replace(claim, function=partial(claim.function, **searched), scales=others), signs, quantity
    )
    if any(isinstance(scale, Steps) for scale in plan.scope.ranges.values()):
        raise InputError("the worst instance differs from step to step, so give a plain range in place of steps(...)")
    Instances(searched, plan.scope)  # it refuses what is badly stated
    return replace(plan, other_scales={name: str(claim.scales[name]) for name in searched})


def worst_scales(claim: Specification) -> dict[str, Any]:
    """What each of a claim's worst scales ranges over."""
    return {name: scale.over for name, scale in claim.scales.items() if isinstance(scale, Worst)}


class WorstSampler(Sampler):
    """Each sample holds fresh replicates at the worst instance found for its configuration.

    A sample that outgrows the search behind it gets a longer search, and so perhaps another instance and other values.
    """

    def __init__(self, check: Check, target: Target, magnitudes: bool = False) -> None:
        super().__init__(check, magnitudes)
        self._target, self._searched = target, worst_scales(check.claim)
        self._chosen: dict[Sample, tuple[int, Instance]] = {}  # with the effort spent on it
        self._instances = Instances(self._searched, check.scope)
        own = check.measurement
        self._key = f"{own.key}/worst {sorted(self._searched.items())}"
        self._measurement = Measurement(self._key, AtInstance(own.function, self._instances), own.objects, own.seed)
        sizes = {name for space in self._instances.spaces.values() for name in space.size_scales}
        self.trails = Trails(check.scope, sizes, self.objective, CHOOSING.effort(1, self.cap))
        self.discoveries: list[Instance] = []  # what long searches have found; every later search starts from them too
        self.confirmation: list[Instance] = []  # the long searches that found nothing higher at a witness

    def grow(self, counts: dict[Sample, int]) -> Rounds[bool]:
        efforts = {sample: CHOOSING.effort(min(count, self.cap), self.cap) for sample, count in counts.items() if count}
        due = {s: effort for s, effort in efforts.items() if s not in self._chosen or self._is_due(s, effort)}
        if due and not self.is_out_of_time:
            try:
                leads = yield from self.trails.leads([sample.at for sample in due])
                found = yield from compute(dict(map(self._job, due, due.values(), leads)), Instance)
                self._chosen |= dict(zip(due, zip(due.values(), found, strict=True), strict=True))
            except OutOfTime:
                self.is_out_of_time = True
        return not self.is_out_of_time and (yield from super().grow(counts))

    def request(self, sample: Sample, count: int) -> Draw:
        return Draw(self._measurement, {**sample.at, **self.instance(sample).values}, count)

    def instance(self, sample: Sample) -> Instance:
        return self._chosen[sample][1]

    def objective(self, at: Configuration, band: Band | None = None) -> Objective:
        """A `band` replaces the claim's own, unless that is one which moves with the configuration."""
        band = (band or self._target) if isinstance(self._target, Band) else self._target(at)
        return Objective(self._measurement, at, band, self.claim.output or "")

    def annotate(self, result: Result) -> Result:
        measured = [sample for sample in self.samples.values() if sample.count]
        if not measured:
            return result
        shown = next((s for s in measured if self.scope.varying(s.at) == result.witness), None)
        shown = shown or max(measured, key=lambda sample: math.fsum(self.scope.fractions(sample.at)))
        instance, place = self.instance(shown), describe(self.scope.varying(shown.at))
        names, long_searches = listed(list(self._searched)), self.confirmation
        starts = sum(each.starts for each in long_searches) or instance.starts
        along = "" if long_searches else listed(list(self.trails.rungs))
        summary = sentences(
            result.summary,
            f"Each configuration was judged on fresh replicates at the worst {names} that a search found; "
            f"at {place} that was {instance.words}.",
            f"As a second look, {len(long_searches)} long searches from {starts:,} starting values there found nothing "
            "that would change the verdict."
            if long_searches
            else f"The search climbed from the best of {starts:,} starting values.",
            f"A higher peak can be missed if it covers under about 1/{max(starts // _STARTS_FOR_A_HIT, 1):,} of the "
            f"values of {names}{f' at every {along}' * bool(along)}, and no slope leads to it.",
            "Instances were ranked on a few extreme draws, which is only a rough guide to so far a quantile."
            * isinstance(self.objective(shown.at).band, FarBand),
        )
        return replace(result, summary=summary)

    def _is_due(self, sample: Sample, effort: int) -> bool:
        spent, instance = self._chosen[sample]
        return instance.is_noisy and effort > spent

    def _job(self, sample: Sample, effort: int, leads: Leads) -> tuple[str, Callable[[], Instance]]:
        objective, earlier = self.objective(sample.at), self._chosen.get(sample, (0, None))[1]
        leads = [*(instance.values for instance in reversed(self.discoveries)), *leads]
        key = f"{objective.key}|{effort}|{leads}|{earlier and earlier.values}"
        return key, partial(choose_instance, objective, effort, leads, earlier)
