"""What the ladders of a limit showed, in numbers and sentences."""

import math
from dataclasses import replace

from ermcheck.checks.claims.notation import left_side, sentences
from ermcheck.checks.claims.results import Estimate, Exponent, Result, Verdict
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.kinds.limit.decision import LimitDecision
from ermcheck.checks.kinds.limit.laws import LawClimb
from ermcheck.checks.kinds.limit.means import MeanClimb
from ermcheck.checks.sampling.gaps import NOTHING_YET, coverage, in_words, with_margin
from ermcheck.checks.sampling.questions import Standing, remedy_for


def limit_result(decision: LimitDecision) -> Result:
    if (climb := decision.shown) is None or (standing := climb.standing) is None:
        return NOTHING_YET
    end, ladder = climb.samples[-1].at, standing.ladder
    held = {name: value for name, value in decision.scope.varying(end).items() if name not in decision.limits}
    name = decision.sampler.claim.measured
    subject = f"the law of {name}" if decision.law else left_side("mean", name)
    target = decision.law.text if decision.law else decision.formula.symbols
    measured, value = (
        _of_a_law(climb, standing) if isinstance(climb, LawClimb) else _of_a_mean(decision, climb, standing)
    )
    approach, exponents = _approach(standing)
    evidence = f"{f'With {describe(held)}, a' if held else 'A'}{measured} {approach}"
    if decision.witness:
        summary = sentences(f"{subject} does not tend to {target} on the way {ladder}.", evidence)
        result = Result(Verdict.REFUTED, summary, witness=decision.scope.varying(end))
    elif all(each.supports for each in decision.climbs):
        ways = list(dict.fromkeys(str(each.ladder) for each in decision.climbs))
        others = f", and on {len(ways) - 1} other way{'s' * (len(ways) > 2)} to the limit" if ways[1:] else ""
        withins = {name: scale for name, scale in decision.scope.ranges.items() if name not in decision.limits}
        summary = sentences(
            f"{subject} tends to {target}, for {decision.scope}.",
            f"It was followed {ways[0]}{others}.",
            f"A limit that was off by {_resolution(climb)} would have shown.",
            evidence,
            coverage(withins, [each.ladder.rungs[-1] for each in decision.climbs]),
            "This is evidence about that range, not proof.",
        )
        result = Result(Verdict.SUPPORTED, summary, tolerance=climb.tolerance)
    else:
        lead = (
            f"{subject} seems not to tend to {target}, but a slow approach cannot be ruled out."
            if standing.is_suspicious
            else f"{subject} may tend to {target}, but a limit off by {_resolution(climb)} cannot be ruled out."
        )
        result = Result(Verdict.INCONCLUSIVE, sentences(lead, evidence), _remedy(decision, climb))
    return replace(result, constant=value, exponents=exponents, readings=decision.readings())


def _resolution(climb: MeanClimb | LawClimb) -> str:
    if isinstance(climb, LawClimb):
        return f"{climb.tolerance:g} in its distribution function"
    return f"{100 * climb.tolerance:g}%" if climb.is_relative else f"{climb.unit(climb.samples[-1]):.2g}"


def _of_a_mean(decision: LimitDecision, climb: MeanClimb, standing: Standing) -> tuple[str, Estimate | None]:
    last = climb.samples[-1]
    reading, unit = decision.reading(last), climb.unit(last)
    seen = (
        f"t {standing.ladder.place(-1)} the mean is {with_margin(reading.estimate, reading.error)}, "
        f"against {reading.claimed:.5g}."
    )
    if standing.approach.is_growing or _has_just_turned(standing):
        return seen, None
    if reading.claimed and any(name in decision.limits for name in decision.formula.names):
        ratio = standing.limit(unit / reading.claimed, 1)
        return f"{seen} Extrapolated, its ratio to the formula is {in_words(ratio)}.", ratio
    value = standing.limit(unit, reading.claimed)
    return f"{seen} Extrapolated, it is {in_words(value)}.", value


def _of_a_law(climb: LawClimb, standing: Standing) -> tuple[str, None]:
    if climb.level is None:
        share, limit = 2 * climb.tolerance * standing.gaps[-1], in_words(standing.limit(2 * climb.tolerance))
        return (
            f"t {standing.ladder.place(-1)} one value has a probability of {share:.2g}. Extrapolated, it has {limit}.",
            None,
        )
    margin = round(196 * standing.errors[-1] * climb.tolerance, 1)
    seen = (
        f"t {standing.ladder.place(-1)} the quantity's {100 * climb.level:.4g}% point is the law's "
        f"{100 * (climb.level + standing.gaps[-1] * climb.tolerance):.1f}% point{f' (± {margin:g})' * bool(margin)}."
    )
    if standing.approach.is_growing or _has_just_turned(standing):
        return seen, None
    if math.isfinite(standing.most_against) and not standing.is_suspicious:
        return f"{seen} That is far off, but its quantiles are still on their way.", None
    return f"{seen} Extrapolated, the gap between the two levels is {in_words(standing.limit(climb.tolerance))}.", None


def _has_just_turned(standing: Standing) -> bool:
    return standing.approach.is_turning and not standing.supports


def _approach(standing: Standing) -> tuple[str, dict[str, Exponent]]:
    """A sentence on the rate of approach, and its exponent. The claim names none."""
    if _has_just_turned(standing):
        return "The gap turns toward zero at the end of the range, too late to show where it will stop.", {}
    if standing.approach.is_growing:
        return "It shows no sign of levelling off.", {}
    if (power := standing.approach.power()) is None:
        return "No rate of approach stands out from the noise.", {}
    exponent = standing.ladder.exponent(*power)
    sentence = f"It nears that like {standing.ladder.scale} to the power {in_words(exponent, 2)}."
    return sentence, {standing.ladder.scale: Exponent(exponent, math.nan)}


def _remedy(decision: LimitDecision, shown: MeanClimb | LawClimb) -> str:
    standings = [climb.standing for climb in decision.climbs if climb.standing]
    if isinstance(shown, LawClimb):
        return remedy_for(shown, standings + shown.every_level(), shown.tolerance)
    # With a formula of zero, the option is a difference and not a share.
    is_zero = not any(decision.claimed(climb.samples[-1]) for climb in decision.climbs)
    return remedy_for(shown, standings, shown.unit(shown.samples[-1]) if is_zero else shown.tolerance)
