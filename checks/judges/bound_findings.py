"""What the configurations of a bound showed, in numbers, sentences and a figure."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.figures import Curve, Figure
from ermcheck.checks.judges.bounds import FALSE_REFUTATION, BoundJudge
from ermcheck.checks.judges.means import MEAN_TOLERANCE, PROBABILITY_TOLERANCE
from ermcheck.checks.judges.rounds import Evidence, Judge, Site
from ermcheck.checks.results import Configuration, Estimate, Reading, Result, Verdict


def judge_bound(evidence: Evidence, at: Configuration | None, brief: bool) -> Judge[Result]:
    """The verdict on a bound. A `brief` one is not shrunk and has no figure."""
    judge = BoundJudge(evidence, at)
    witness = yield from judge.settle(judge.planned)
    if witness is None and at is None:
        witness = yield from judge.settle(judge.neighbours())
    if witness is None and at is None:
        witness = yield from judge.sharpen()
    if witness and at is None and not brief:
        witness = yield from judge.shrunk(witness)
    return bound_result(judge, witness, brief)


def bound_result(judge: BoundJudge, witness: Site | None, brief: bool) -> Result:
    noun = "probability" if judge.is_probability else "mean"
    readings = {site: _reading(judge, site, noun) for site in judge.evidence.sites.values() if site.count}

    def standing(site: Site) -> str:
        reading, place = readings[site], judge.space.varying(site.at)
        evidence = (
            f" ({int(site.values.sum()):,} of {site.count:,} replicates)"
            if noun == "probability"
            else f" ± {reading.error:.2g} ({site.count:,} replicates)"
        )
        lead = f"At {describe(place)} the" if place else "The"
        return f"{lead} {noun} is {reading.estimate:.4g}{evidence}, against a bound of {reading.claimed:.4g}."

    comparisons = judge.compare(list(readings))
    doubts = [site for site, each in comparisons.items() if not each.supports or each.excess > 4.5]
    worst = max(doubts or readings, key=lambda site: (comparisons[site].heavy_tailed, comparisons[site].excess))
    if witness:
        test = "An exact binomial test" if noun == "probability" else "Student's test"
        summary = f"{standing(witness)} {test} rejects the bound at {FALSE_REFUTATION:g} for the whole search."
        result = Result(Verdict.REFUTED, summary, witness=judge.space.varying(witness.at))
    elif doubts and comparisons[worst].heavy_tailed:
        summary = f"{standing(worst)} The tails are too heavy to estimate the mean from so many."
        remedy = "Bound a probability or a truncated mean, or narrow the range to where the tails are light."
        result = Result(Verdict.INCONCLUSIVE, summary, remedy)
    elif doubts:
        wanted = 2 ** math.ceil(math.log2(worst.count * max(2, *(comparisons[site].shortfall for site in doubts))))
        remedy = f"More replicates would settle it: about {wanted:,} at each configuration, or a larger tolerance."
        result = Result(Verdict.INCONCLUSIVE, f"{standing(worst)} That is too close to call.", remedy)
    else:
        result = _supported(judge, list(readings.values()), noun, standing(worst))
    seen = list(readings.values())
    return replace(result, readings=seen, figures=() if brief else _figures(seen, noun, judge.formula.text))


def _reading(judge: BoundJudge, site: Site, noun: str) -> Reading:
    # One more success and one more failure keep a run of successes from looking certain.
    values = np.append(site.values, [0, 1]) if noun == "probability" else site.values
    error = float(values.std()) / math.sqrt(max(len(values) - 1, 1))
    return Reading(site.at, site.count, float(site.values.mean()), error, judge.claimed(site))


def _supported(judge: BoundJudge, readings: Sequence[Reading], noun: str, closest: str) -> Result:
    claim = judge.evidence.claim
    tolerance = claim.tolerance or (PROBABILITY_TOLERANCE if noun == "probability" else MEAN_TOLERANCE)
    extent = f"{len(readings)} configurations over {judge.space}" if readings[1:] else describe(readings[0].at)
    is_signed = any((site.values < 0).any() for site in judge.evidence.sites.values())
    possible = (-math.inf if is_signed else 0, 1 if noun == "probability" else math.inf)
    constant = _constant(readings, -1 if claim.relation == ">=" else 1, possible)
    sentences = [
        f"At {extent}, the {noun} is {claim.relation} {judge.formula.text} to within "
        + (f"{tolerance:g}." if noun == "probability" else f"{100 * tolerance:g}%."),
        f"Where it is tightest, it is {constant.value:.3g} × the formula." if constant and readings[1:] else "",
        closest,
        "This is evidence about that range, not proof.",
    ]
    tight = abs(constant.value - 1) < 0.1 if constant else None
    summary = " ".join(filter(None, sentences))
    return Result(Verdict.SUPPORTED, summary, constant=constant, tolerance=tolerance, tight=tight)


def _constant(readings: Sequence[Reading], side: int, possible: tuple[float, float]) -> Estimate | None:
    """The ratio to the formula where the bound is surest to be tightest. The interval pays for that choice."""
    positive = [reading for reading in readings if reading.claimed > 0]
    if not positive:
        return None
    best = max(positive, key=lambda reading: (side * reading.estimate - 3 * reading.error) / reading.claimed)
    return Estimate(*(float(np.clip(best.estimate + z * best.error, *possible)) / best.claimed for z in (0, -3, 3)))


def _figures(readings: Sequence[Reading], noun: str, formula: str) -> list[Figure]:
    """Against the scale, if there is just one or the formula is constant; else against the formula."""
    moving = [name for name in readings[0].at if len({reading.at[name] for reading in readings}) > 1]
    numeric = [name for name in moving if all(isinstance(reading.at[name], int | float) for reading in readings)]
    is_constant = len({reading.claimed for reading in readings}) == 1
    scale = numeric[0] if numeric and (len(moving) == 1 or is_constant) else None
    if scale is None and is_constant:
        return []
    rows = sorted((r.at[scale] if scale else r.claimed, r.estimate, r.error, r.claimed) for r in readings)
    x, y, error, claimed = np.array(rows, dtype=float).T
    curves = [
        Curve("measured", x, y, y - 1.96 * error, y + 1.96 * error, "line" if moving == [scale] else "points"),
        Curve(formula, x, claimed, style="dashed"),
    ]
    log_y = bool(min(claimed.min(), (y - 1.96 * error).min()) > 0)
    log_x = bool(x.min() > 0 and (scale or log_y))
    return [Figure("Measured against claimed", scale or formula, noun, curves, None, log_x, log_y)]
