"""Bounds: a mean or a probability is at most, at least or equal to a formula, constant included."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ermcheck.checks.claims.figures import Figure
from ermcheck.checks.claims.kind import COMPARISONS, Check, Kind, Plan
from ermcheck.checks.claims.requests import Rounds, finish
from ermcheck.checks.claims.results import Reading, Result, Verdict
from ermcheck.checks.claims.samples import RecordedSampler, Sample, Sampler
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.specification import Specification
from ermcheck.checks.inference.bands import MEAN
from ermcheck.checks.kinds.bound.decision import BoundDecision
from ermcheck.checks.kinds.bound.figures import bound_figures, tail_figures
from ermcheck.checks.kinds.bound.readings import Remeasurer, read
from ermcheck.checks.kinds.bound.wording import bound_result
from ermcheck.checks.running.claim import Decorator, decorator
from ermcheck.checks.sampling.baselines import compare_with_baseline
from ermcheck.checks.sampling.health import examine_chance
from ermcheck.checks.sampling.levels import quantile_level
from ermcheck.checks.sampling.samplers import sampler_for
from ermcheck.checks.sampling.second_look import doubt_about_maximum
from ermcheck.checks.sampling.worst import WorstSampler, plan_with_worst
from ermcheck.models.formulas import FormulaSource

_MOST_ATTEMPTS = 4  # a decision starts again when a second look finds a worse instance than the one it judged


def bound(
    formula: FormulaSource,
    relation: str = "<=",
    where: FormulaSource | None = None,
    *,
    statistic: FormulaSource | float | None = None,
    tolerance: float | None = None,
    **scales: Any,
) -> Decorator:
    """Claim that the mean of `f(rng, **scales)` is at most the formula. A bool makes it a probability.

    Parameters
    ----------
    formula
        The bound, in the scales, with its constant.
    relation
        "<=", ">=" or "==".
    where
        A condition on the scales, such as "n >= 10*d".
    statistic
        A quantile, as a number or a formula, to make the claim about that. "1 - delta" says that the relation "<="
        holds with probability at least 1 − δ.
    tolerance
        A violation to forgive: a difference for a probability, also that of a quantile, and a share of the formula
        for any other mean.
    **scales
        Ranges, choices and constants, and the options that every claim takes.

    Examples
    --------
    >>> @ec.bound("d", "==", d=[10, 100])
    ... def squared_norm(rng, d):
    ...     return rng.chisquare(d)
    >>> print(squared_norm.check().verdict)
    supported
    >>> @ec.bound("sqrt(2*log(1/delta))", statistic="1 - delta", delta=(0.1, 1e-9))
    ... def gaussian(rng, delta):
    ...     return rng.standard_normal()
    >>> print(gaussian.check().verdict)
    supported
    """
    return decorator(Bound(), relation, scales, formula=formula, where=where, statistic=statistic, tolerance=tolerance)


class Bound(Kind[BoundDecision]):
    name = "bound"

    def plan(self, claim: Specification) -> Plan:
        plan = plan_with_worst(claim, COMPARISONS, "mean")
        quantile = quantile_level(claim.statistic, plan.scope)
        return replace(plan, quantity=f"{quantile.formula.symbols} quantile") if quantile else plan

    def decide(self, check: Check) -> Rounds[BoundDecision]:
        sampler = _sampler(check)
        for _ in range(_MOST_ATTEMPTS):
            at = None if check.at is None else check.scope.complete(check.at)
            decision = BoundDecision(sampler.afresh(sampler.cap), at)
            yield from decision.decide()
            decision.doubt = yield from examine_chance(decision.sampler)
            if decision.doubt or not isinstance(sampler, WorstSampler) or not (witness := decision.witness):
                break
            known = len(sampler.discoveries)
            if shortfall := _shortfall(decision, witness):
                decision.doubt = yield from doubt_about_maximum(decision.sampler, witness.at, shortfall=shortfall)
            if len(sampler.discoveries) == known:
                break
        return decision

    def word(self, finding: BoundDecision) -> Result:
        result = finding.doubt.result() if finding.doubt else finding.sampler.annotate(bound_result(finding))
        return replace(result, replicates=finding.sampler.replicates + finding.tails.calls)

    def figures(self, finding: BoundDecision) -> Sequence[Figure]:
        return [*tail_figures(finding), *bound_figures(finding, bound_result(finding))]

    def compare(self, check: Check, baseline: Sequence[Reading], claims: int) -> Rounds[list[str]]:
        return compare_with_baseline(Remeasurer(BoundDecision(_sampler(check)), baseline), baseline, claims)

    def judge_table(self, table: RecordedSampler) -> Result:
        table.cap = max(sample.count for sample in table.samples.values())
        if lone := [sample for sample in table.samples.values() if sample.count < 2]:
            summary = f"There is only one row at {describe(lone[0].at)}, so its noise is unknown."
            remedy = "Give a row for each replicate, not their mean, and ignore any column that is no scale."
            return Result(Verdict.INCONCLUSIVE, summary, remedy, replicates=table.replicates)
        decision = BoundDecision(table)
        table.samples = {key: sample for key, sample in table.samples.items() if decision.standings.allows(sample.at)}
        decision.witness = finish(decision.settle([sample.at for sample in table.samples.values()]))
        return replace(bound_result(decision), figures=self.figures(decision), replicates=table.replicates)


def _sampler(check: Check) -> Sampler:
    quantile = quantile_level(check.claim.statistic, check.scope)
    return sampler_for(check, quantile.nearest_band if quantile else MEAN)


def _shortfall(decision: BoundDecision, witness: Sample) -> float:
    """By how much the statistic is under the formula, if that is what refutes the claim; else 0."""
    if decision.sampler.claim.relation == "<=":
        return 0.0
    reading = read(decision, [witness]).get(witness)
    return max(reading.claimed - reading.estimate, 0.0) if reading else math.inf
