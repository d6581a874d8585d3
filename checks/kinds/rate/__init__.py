"""Rates: a quantity is O, Ω or Θ of a formula as the scales go to their limits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ermcheck.checks.claims.figures import Figure
from ermcheck.checks.claims.kind import Check, Kind, Plan
from ermcheck.checks.claims.requests import Rounds, finish
from ermcheck.checks.claims.results import Reading, Result
from ermcheck.checks.claims.samples import RecordedSampler, Sampler
from ermcheck.checks.claims.scope import Scope
from ermcheck.checks.claims.specification import Specification
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.kinds.rate.decision import RateDecision
from ermcheck.checks.kinds.rate.doubts import doubt_about, doubt_about_idle, doubt_about_residue
from ermcheck.checks.kinds.rate.figures import rate_figures
from ermcheck.checks.kinds.rate.plan import PathPlan
from ermcheck.checks.kinds.rate.ratios import sides
from ermcheck.checks.kinds.rate.recorded import TablePlan
from ermcheck.checks.kinds.rate.wording import SIGNS, rate_result
from ermcheck.checks.running.claim import Decorator, decorator
from ermcheck.checks.sampling.baselines import compare_with_baseline
from ermcheck.checks.sampling.health import examine_chance, idle_scale
from ermcheck.checks.sampling.levels import Probability, is_formula, needs_steering, quantile_level
from ermcheck.checks.sampling.quantiles import QuantileSampler
from ermcheck.checks.sampling.samplers import sampler_for
from ermcheck.checks.sampling.second_look import doubt_about_maximum
from ermcheck.checks.sampling.worst import plan_with_worst
from ermcheck.models.errors import InputError
from ermcheck.models.formulas import FormulaSource


def rate(
    formula: FormulaSource,
    relation: str = "<=",
    where: FormulaSource | None = None,
    *,
    statistic: str | float | None = None,
    tolerance: float | None = None,
    **scales: Any,
) -> Decorator:
    """Claim that, with high probability, the magnitude `f(rng, **scales)` is O(formula).

    Parameters
    ----------
    formula
        The rate, in the scales, such as "sqrt(d/n)".
    relation
        "<=" for O, ">=" for Ω, and "~" for both.
    where
        A condition on the scales, such as "n >= 10*d".
    statistic
        "mean", a quantile such as 0.99, or a formula for one such as "1 - delta", to make the claim about that.
    tolerance
        The resolution in the exponent: a smaller error is forgiven, and a larger one must show.
    **scales
        Ranges, choices and constants, and the options that every claim takes. A range's second end is its limit.

    Examples
    --------
    >>> @ec.rate("1/sqrt(n)", n=(10, 10_000))
    ... def error_of_the_mean(rng, n):
    ...     return abs(rng.binomial(n, 0.5) / n - 0.5)
    >>> print(error_of_the_mean.check().verdict)
    supported
    """
    return decorator(Rate(), relation, scales, formula=formula, where=where, statistic=statistic, tolerance=tolerance)


class Rate(Kind[RateDecision]):
    name = "rate"

    def plan(self, claim: Specification) -> Plan:
        plan = plan_with_worst(claim, SIGNS, "quantity")
        level = _level(claim, plan.scope)
        return replace(plan, quantity=f"{level.formula.symbols} quantile") if level else plan

    def decide(self, check: Check) -> Rounds[RateDecision]:
        chosen = sides(check.claim.relation, check.claim.statistic)
        sampler = _sampler(check, chosen[0].band)
        plain = sampler.plain if isinstance(sampler, QuantileSampler) else sampler
        decision = RateDecision(PathPlan(sampler, chosen))
        yield from decision.decide()
        decision.doubt = (yield from examine_chance(plain)) or doubt_about_residue(decision)
        if not decision.doubt and (test := decision.refutation) and test.ratio.sign < 0:
            decision.doubt = yield from doubt_about_maximum(plain, test.samples[-1].at, test.ratio.band)
        if not (decision.doubt or decision.refutation or decision.at):
            named = [name for name in decision.plan.ratios[0].formula.names if name in sampler.arguments_that_matter]
            idle = yield from idle_scale(plain, [name for name in named if name in decision.plan.limits])
            decision.doubt = doubt_about_idle(idle) if idle and doubt_about(decision) is None else None
        return decision

    def word(self, finding: RateDecision) -> Result:
        return rate_result(finding)

    def figures(self, finding: RateDecision) -> Sequence[Figure]:
        return rate_figures(finding)

    def compare(self, check: Check, baseline: Sequence[Reading], claims: int) -> Rounds[list[str]]:
        band = sides(check.claim.relation, check.claim.statistic)[0].band
        limits = [name for name, scale in check.scope.ranges.items() if scale.is_limit]
        return compare_with_baseline(_sampler(check, band), baseline, claims, band, limits)

    def judge_table(self, table: RecordedSampler) -> Result:
        if is_formula(table.claim.statistic):
            raise InputError("a rate on a table takes a fixed quantile; one that moves needs a function to steer")
        decision = RateDecision(TablePlan(table))
        finish(decision.decide())
        return replace(rate_result(decision), figures=self.figures(decision))


def _level(claim: Specification, scope: Scope) -> Probability | None:
    return quantile_level(claim.statistic, scope) if needs_steering(claim.statistic) else None


def _sampler(check: Check, band: Band) -> Sampler:
    if level := _level(check.claim, check.scope):
        return QuantileSampler(sampler_for(check, level.nearest_band, magnitudes=True), level)
    return sampler_for(check, band, magnitudes=True)
