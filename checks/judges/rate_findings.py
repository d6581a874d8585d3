"""What the trials of a rate showed, in numbers, sentences and figures."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.judges.draws import shrink
from ermcheck.checks.judges.rate_figures import rate_figures
from ermcheck.checks.judges.rates import RateJudge
from ermcheck.checks.judges.ratios import Ratio
from ermcheck.checks.judges.rounds import Evidence, Judge, Site
from ermcheck.checks.judges.statistics import TAIL_BAND, Contrast
from ermcheck.checks.judges.trials import FLAT_SLOPE, Trial
from ermcheck.checks.results import Configuration, Estimate, Exponent, Result, Verdict

# Wider than 1.96, because the run stops when it likes the slope. benchmarks/calibration.py measures the coverage.
_INTERVAL_Z = 2.2


def judge_rate(evidence: Evidence, at: Configuration | None, brief: bool) -> Judge[Result]:
    """The verdict on a rate. A `brief` one is not shrunk and has no figures."""
    formula = evidence.space.formula(evidence.claim.formula)
    judge = RateJudge(evidence, formula)
    yield from judge.judge() if at is None else judge.judge_paths_to(at)
    trial = judge.refutation
    if trial and at is None and not brief:
        trial = yield from _shrunk(judge, trial)
    return rate_result(judge, trial, at, brief)


def rate_result(judge: RateJudge, refutation: Trial | None, at: Configuration | None, brief: bool) -> Result:
    numbers = _numbers(judge)
    if refutation:
        result = _refuted(refutation, judge)
    elif at is not None:
        result = _replayed(judge, judge.evidence.site(at))
    elif (doubt := _doubt(judge)) is not None:
        result = doubt
    else:
        result = _supported(judge, numbers["constant"], numbers["exponents"])
    return replace(result, **numbers, figures=() if brief else rate_figures(judge))


def _shrunk(judge: RateJudge, trial: Trial) -> Judge[Trial]:
    evidence, direction = judge.evidence, tuple(trial.path.speeds.values())
    refuting = {repr(trial.sites[-1].at): trial}
    # A simpler witness is worth no more replicates than the first one took.
    capped = replace(evidence.claim, replicates=max(site.count for site in trial.sites))

    def refute(ends: Sequence[Configuration]) -> Judge[Sequence[bool]]:
        for end in ends:
            other = RateJudge(replace(evidence, claim=capped, sites={}), trial.ratio.formula)
            yield from other.judge_paths_to(end, [direction])
            if other.refutation:
                refuting[repr(end)] = other.refutation
        return [repr(end) in refuting for end in ends]

    return refuting[repr((yield from shrink(evidence.space, trial.sites[-1].at, refute, evidence.plan_name, 5)))]


def _numbers(judge: RateJudge) -> dict[str, Any]:
    ratio = judge.ratios[0]
    sites = [site for site in judge.evidence.sites.values() if site.count]
    return {
        "readings": list(map(ratio.reading, sites)),
        "constant": _constant([site for site in sites if not ratio.is_zero(site)], ratio),
        "exponents": _exponents(judge),
    }


def _constant(sites: Sequence[Site], ratio: Ratio) -> Estimate | None:
    """The largest ratio at any configuration tried; for Ω, the smallest."""
    if not sites:
        return None
    logs, errors = np.array([ratio.log(site) for site in sites]).T
    lows = logs - (NormalDist().inv_cdf(1 - 0.02 / len(sites)) + 0.3) * errors
    ends = np.exp(ratio.side.sign * np.array([logs[lows.argmax()], lows.max(), (logs + _INTERVAL_Z * errors).max()]))
    return Estimate(float(ends[0]), float(ends[1:].min()), float(ends[1:].max()))


def _exponents(judge: RateJudge) -> dict[str, Exponent]:
    """Each path's far slope is a known mix of the exponents; least squares unmixes them."""
    ratio = judge.ratios[0]
    trials = [
        t for t in judge.trials if t.ratio is ratio and t.state != "under" and not any(map(ratio.is_zero, t.sites[3:]))
    ]
    signs = [math.copysign(1, scale.end - scale.start) for scale in judge.limits.values()]
    design = np.array([list(trial.path.speeds.values()) for trial in trials]).reshape(-1, max(len(signs), 1)) * signs
    if not trials or np.linalg.matrix_rank(design) < len(signs):
        return {}
    weights = np.array([1 / max(ratio.of(trial.far)[1], 0.005) for trial in trials])
    exponents = {}
    for name, mix in zip(judge.limits, np.linalg.pinv(design * weights[:, None]) * weights, strict=True):
        contrast = sum((trial.far * share for trial, share in zip(trials, mix.tolist(), strict=True)), Contrast({}))
        excess, error = ratio.of(contrast)
        claimed = sum(weight * math.log(ratio.claimed(site)) for site, weight in contrast.weights.items())
        value = claimed + ratio.side.sign * excess
        exponents[name] = Exponent(Estimate(value, value - _INTERVAL_Z * error, value + _INTERVAL_Z * error), claimed)
    return exponents


def _route(trial: Trial, judge: RateJudge) -> str:
    first, last = (describe(judge.space.varying(trial.sites[i].at)) for i in (0, -1))
    return f"from ({first}) to ({last})"


def _trend(trial: Trial) -> str:
    slope, error = trial.ratio.of(trial.far)
    if math.isinf(error):
        return "is zero at some of the far rungs"
    name = trial.path.fastest
    scale = trial.region.limits[name]
    power = trial.ratio.side.sign * slope * math.copysign(1, scale.end - scale.start)
    return f"goes like {name}^{power:.3f} (± {_INTERVAL_Z * error:.3f}) over the far half"


def _refuted(trial: Trial, judge: RateJudge) -> Result:
    first, last = (reading.estimate / reading.claimed for reading in map(trial.ratio.reading, trial.sites[::6]))
    rare = " It fails rarely, in a few replicates of a hundred." if trial.ratio.side.band == TAIL_BAND else ""
    if trial.is_exact:
        rare = " Every replicate was the same; if the quantity is random, draw it from `rng`."
    return Result(
        Verdict.REFUTED,
        f"The ratio of the quantity ({trial.ratio.side.band}) to {trial.ratio.formula.text} "
        f"{'rises' if trial.ratio.side.sign > 0 else 'falls'} from {first:.3g} to {last:.3g} on the path "
        f"{_route(trial, judge)}. It {_trend(trial)}, with no sign of levelling off.{rare} "
        f"This is evidence about {judge.space}, not proof.",
        witness=judge.space.varying(trial.sites[-1].at),
    )


def _replayed(judge: RateJudge, site: Site) -> Result:
    ratio = judge.ratios[0]
    reading = ratio.reading(site)
    return Result(
        Verdict.INCONCLUSIVE,
        f"At {describe(site.at)} the quantity ({ratio.side.band}) is {reading.estimate:.4g} ± {reading.error:.2g}, "
        f"which is {reading.estimate / reading.claimed:.3g} × {ratio.formula.text}. No path that ends here refutes.",
        remedy="One configuration cannot support a rate; check the whole range.",
    )


def _doubt(judge: RateJudge) -> Result | None:
    """The reason, if there is one, why a rate that was not refuted is not supported."""

    def inconclusive(summary: str, remedy: str) -> Result:
        return Result(Verdict.INCONCLUSIVE, summary, remedy)

    if judge.too_short:
        name = judge.too_short[0]
        return inconclusive(
            f"The range of {name}, {judge.space.scales[name]}, is too short to judge a rate.",
            f"Widen it to a factor of 4 or more, better 100; or write {name}=within(a, b) if it is no limit.",
        )
    for region in dict.fromkeys(trial.region for trial in judge.trials) or [None]:
        paths = [path for path in region.main_paths() if path.is_extreme] if region else []
        # Every extreme direction needs a path: an interior one shows only a part of a wrong exponent.
        taken = {tuple(path.speeds.values()) for path in paths}
        missed = [direction for direction in (region.extremes if region else ()) if direction not in taken]
        stalled = [
            name
            for axis, name in enumerate(judge.limits)
            if not any(direction[axis] for direction in taken) or any(direction[axis] for direction in missed)
        ]
        if stalled:
            return inconclusive(
                f"In {judge.space}, no path that spans a factor of 4 takes {stalled[-1]} toward its limit.",
                f"Widen the ranges so that `where` leaves such a path; or make {stalled[-1]} a within(a, b).",
            )
    if all(trial.ratio.is_zero(site) for trial in judge.trials for site in trial.sites):
        often = "always" if not any(site.values.any() for site in judge.evidence.sites.values()) else "nearly always"
        return inconclusive(
            f"The quantity is {often} zero, so every rate would pass.",
            "Check the measurement; if zero is right, state it as a bound.",
        )
    unsettled = [trial for trial in judge.trials if trial.state not in ("flat", "under")]
    if not unsettled:
        return None
    trial = max(unsettled, key=lambda trial: np.nan_to_num(trial.ratio.of(trial.far)[0]))
    if any(map(trial.ratio.is_unreliable, trial.sites)) or trial.loses_rare_mass:
        return inconclusive(
            f"The tails are too heavy to estimate the mean on the path {_route(trial, judge)}.",
            "Judge a quantile instead; more replicates will not help.",
        )
    summary = f"On the path {_route(trial, judge)} the ratio to {trial.ratio.formula.text} {_trend(trial)}."
    return inconclusive(summary, _remedy(trial, judge.evidence.cap))


def _remedy(trial: Trial, cap: int) -> str:
    ways = [
        trial.ratio.standing(tests, cap) for tests in (*trial.ways_to_be_flat, trial.grows() + trial.ends_above([]))
    ]
    promise = max((way.promise for way in ways if not way.hopeless and not way.passed), default=None)
    if promise is not None and max(site.count for site in trial.sites) >= cap:
        wanted = 2 ** math.ceil(math.log2(cap * max(2, max(promise, 0.2) ** -2)))
        return f"More replicates would settle it: about {wanted:,} at each configuration."
    (near, _), (far, _) = trial.ratio.of(trial.near), trial.ratio.of(trial.far)
    # A slope that keeps falling at its present pace needs this many more half paths to flatten.
    halves = math.log(FLAT_SLOPE / 2 / far) / math.log(far / near) if near > far > FLAT_SLOPE else 1
    decades = math.ceil(min(max(halves, 1), 4) * trial.path.length / 2 / math.log(10))
    reason = "The ratio may be levelling off" if near > far else "The slope has not settled"
    return f"{reason}. A wider range would tell: take {trial.path.fastest} about {10**decades:,} times further."


def _supported(judge: RateJudge, constant: Estimate, exponents: dict[str, Exponent]) -> Result:
    ratio = judge.ratios[0]
    slopes = [trial.ratio.of(trial.far) for trial in judge.trials]
    loose = any(not slope + 2.5 * error > -FLAT_SLOPE for slope, error in slopes)
    tight = False if loose else all(slope - 2 * error > -0.15 for slope, error in slopes) or None
    tight = True if len(judge.ratios) == 2 else tight
    rivals = []
    for name, exponent in exponents.items():
        toward = ratio.side.sign * math.copysign(1, judge.limits[name].end - judge.limits[name].start)
        excess = (exponent.measured.high if toward > 0 else exponent.measured.low) - exponent.claimed
        rivals.append((toward * excess, f"({ratio.formula.text}) × {name}^{excess:.3f}"))
    rival = max(rivals, default=(0, ""))[1]
    outside_band = 1 - ratio.side.band.high if ratio.side.sign > 0 else ratio.side.band.low
    rarest = round(1 - TAIL_BAND.low if judge.saw_tails else outside_band, 6)
    rarest = rarest or min(1, round(3 / sum(site.count for site in {s for t in judge.trials for s in t.sites[3:]}), 6))
    trends = [f"{name} {'grows' if s.end > s.start else 'shrinks'}" for name, s in judge.limits.items()]
    sentences = [
        f"Over {judge.space}, as {' and '.join(trends)}, the quantity ({ratio.side.band}) is at "
        f"{'most' if ratio.side.sign > 0 else 'least'} "
        f"{constant.value:.3g} × {ratio.formula.text} (95%: {constant.low:.3g} to {constant.high:.3g}).",
        {True: "The rate is tight.", False: "The rate is loose.", None: "It may be tight or loose."}[tight],
        f"The nearest rival not excluded is {rival}." if rival else "",
        f"A failure rarer than {100 * rarest:.2g}% would not have shown.",
        "This is evidence about that range, not proof.",
    ]
    summary = " ".join(filter(None, sentences))
    return Result(Verdict.SUPPORTED, summary, tight=tight, rival=rival, rarest_failure=rarest)
