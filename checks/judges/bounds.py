"""The judge of bounds: cover the range, draw until each configuration is settled, then climb."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.figures import Curve, Figure
from ermcheck.checks.judges.cover import cover
from ermcheck.checks.judges.draws import draw_fractions, shrink
from ermcheck.checks.judges.means import (
    MEAN_TOLERANCE,
    PROBABILITY_TOLERANCE,
    Comparison,
    compare_mean,
    compare_probability,
    wild_jump,
)
from ermcheck.checks.judges.rounds import Evidence, Judge, Site
from ermcheck.checks.results import Configuration, Estimate, Reading, Result, Verdict
from ermcheck.models.errors import InputError

FALSE_REFUTATION = 1e-6  # for the whole claim: shared among its configurations, looks and sides
_FIRST_ROUND = 64
_DRAWN, _NEIGHBOURS, _SHRINKS = 6, 12, 12
_SUSPICIOUS = 2.0  # standard errors on the wrong side


def judge_bound(evidence: Evidence, at: Configuration | None, brief: bool) -> Judge[Result]:
    """The verdict on a bound. A `brief` one is not shrunk and has no figure."""
    judge = BoundJudge(evidence, at)
    witness = yield from judge.settle(judge.planned)
    if witness is None and at is None:
        witness = yield from judge.settle(judge.neighbours())
    if witness and at is None and not brief:
        witness = evidence.site((yield from shrink(evidence.space, witness.at, judge.refute, judge.name, _SHRINKS)))
    return judge.result(witness, at, brief)


class BoundJudge:
    def __init__(self, evidence: Evidence, at: Configuration | None) -> None:
        self.evidence, self.space, self.name = evidence, evidence.space, evidence.plan_name
        claim = evidence.claim
        if claim.tolerance is not None and not (isinstance(claim.tolerance, int | float) and claim.tolerance > 0):
            raise InputError(f"tolerance={claim.tolerance!r} is not a positive number")
        self.formula = self.space.formula(claim.formula)
        self._sides = {"<=": [1], ">=": [-1], "==": [1, -1]}[claim.relation]
        plan = cover(self.space, 34 if len(self.space.ranges) <= 1 else 90, self.name)
        tests = (len(plan) + _DRAWN + _NEIGHBOURS + _SHRINKS) * len(self._sides)
        self._level = FALSE_REFUTATION / tests / (math.log2(max(evidence.cap / _FIRST_ROUND, 1)) + 2)
        drawn = map(self.space.at, draw_fractions(_DRAWN, len(self.space.scales), self.name))
        self.planned = [*filter(self.space.allows, drawn), *plan] if at is None else [at]

    @property
    def is_probability(self) -> bool:
        seen = [site for site in self.evidence.sites.values() if site.count]
        if all(site.values.dtype == bool for site in seen):
            return True
        for site in seen:
            if "levels" not in site.summaries:
                site.summaries["levels"] = set(np.unique(site.values)[:3].tolist())
        levels = [site.summaries["levels"] for site in seen]
        return {0, 1} in levels and all(level <= {0, 1} for level in levels)

    @property
    def noun(self) -> str:
        return "probability" if self.is_probability else "mean"

    def settle(self, configurations: Sequence[Configuration], most: float = math.inf) -> Judge[Site | None]:
        """Double the replicates at each configuration until it is settled. Returns one that refutes, if any does."""
        sites = list(dict.fromkeys(map(self.evidence.site, configurations)))
        for site in sites:
            self._claimed(site)
        yield from self.evidence.fill(sites, _FIRST_ROUND)
        while sites:
            standings = self._compare(sites)
            if refuting := [site for site in sites if standings[site].refutes]:
                return max(refuting, key=lambda site: standings[site].excess)
            sites = [site for site in sites if site.count < min(self.evidence.cap, most)]
            sites = [site for site in sites if not standings[site].supports or standings[site].excess > _SUSPICIOUS]
            # A likely counterexample goes first, as it would make the rest needless.
            leads = sorted((site for site in sites if standings[site].excess > 4), key=lambda s: -standings[s].excess)
            if not (yield from self.evidence.grow({site: 2 * site.count for site in leads[:4] or sites})):
                break
        return None

    def refute(self, configurations: Sequence[Configuration]) -> Judge[Sequence[bool]]:
        most = max(4096, *(site.count for site in self.evidence.sites.values()))
        outcomes = []
        for at in configurations:
            outcomes.append((yield from self.settle([at], most)) is not None)
        return outcomes

    def neighbours(self) -> list[Configuration]:
        """Configurations around those that came closest to failing."""
        standings = self._compare(list(self.evidence.sites.values()))
        closest = sorted(standings, key=lambda site: -standings[site].excess)[:3]
        steps = 0.12 * (draw_fractions(_NEIGHBOURS, len(self.space.scales), f"{self.name} climb") - 0.5)
        around = (self.space.fractions(closest[i % len(closest)].at) + step for i, step in enumerate(steps))
        return list(filter(self.space.allows, (self.space.at(np.clip(point, 0, 1)) for point in around)))

    def _claimed(self, site: Site) -> float:
        value = self.formula(site.at)
        if value.dtype.kind == "c" or not np.isfinite(value):
            raise InputError(f"the formula {self.formula.text!r} is {value} at {describe(site.at)}")
        return float(value)

    def _compare(self, sites: Sequence[Site]) -> dict[Site, Comparison]:
        is_probability, tolerance = self.is_probability, self.evidence.claim.tolerance
        jumps = {side: math.inf if is_probability else self._least_jump(-side) for side in self._sides}
        key = (is_probability, *jumps.values())
        for site in sites:
            if key in site.summaries:
                continue
            bound, at_cap = self._claimed(site), site.count >= self.evidence.cap
            sides = [
                compare_probability(int(site.values.sum()), site.count, bound, side, tolerance, self._level)
                if is_probability
                else compare_mean(site.values.astype(float), bound, side, tolerance, self._level, at_cap, jumps[side])
                for side in self._sides
            ]
            site.summaries[key] = replace(
                max(sides, key=lambda side: side.excess),
                supports=all(side.supports for side in sides),
                heavy_tailed=any(side.heavy_tailed for side in sides),
            )
        return {site: site.summaries[key] for site in sites}

    def _least_jump(self, side: int) -> float:
        seen = [site for site in self.evidence.sites.values() if site.count]
        for site in seen:
            if ("jump", side) not in site.summaries:
                site.summaries["jump", side] = wild_jump(site.values.astype(float), side)
        return min(site.summaries["jump", side] for site in seen)  # type: ignore[no-any-return]

    def reading(self, site: Site) -> Reading:
        error = float(site.values.std()) / math.sqrt(max(site.count - 1, 1))
        return Reading(site.at, site.count, float(site.values.mean()), error, self._claimed(site))

    def _standing(self, site: Site) -> str:
        reading = self.reading(site)
        return (
            f"At {describe(self.space.varying(site.at))} the {self.noun} is {reading.estimate:.4g} ± "
            f"{reading.error:.2g} ({site.count:,} replicates), against a bound of {reading.claimed:.4g}."
        )

    def result(self, witness: Site | None, at: Configuration | None, brief: bool) -> Result:
        seen = [self.reading(site) for site in self.evidence.sites.values() if site.count]
        figures = () if brief else [_figure(seen, [*self.space.ranges], self.noun, self.formula.text)]
        return replace(self._refuted(witness) if witness else self._unrefuted(at), readings=seen, figures=figures)

    def _refuted(self, witness: Site) -> Result:
        test = "An exact binomial test" if self.is_probability else "Student's test"
        summary = f"{self._standing(witness)} {test} rejects the bound at {FALSE_REFUTATION:g} for the whole search."
        return Result(Verdict.REFUTED, summary, witness=self.space.varying(witness.at))

    def _unrefuted(self, at: Configuration | None) -> Result:
        standings = self._compare(list(self.evidence.sites.values()))
        if doubts := [site for site, standing in standings.items() if not standing.supports or standing.excess > 4.5]:
            worst = max(doubts, key=lambda site: (standings[site].heavy_tailed, standings[site].excess))
            if standings[worst].heavy_tailed:
                summary = f"{self._standing(worst)} The tails are too heavy to estimate the mean from so many."
                remedy = "Bound a probability or a truncated mean, or narrow the range to where the tails are light."
                return Result(Verdict.INCONCLUSIVE, summary, remedy)
            wanted = 2 ** math.ceil(math.log2(worst.count * max(2, *(standings[site].shortfall for site in doubts))))
            remedy = (
                f"More replicates would settle it: about {wanted:,} at each configuration. So might a larger tolerance."
            )
            return Result(Verdict.INCONCLUSIVE, f"{self._standing(worst)} That is too close to call.", remedy)
        tolerance = self.evidence.claim.tolerance or (PROBABILITY_TOLERANCE if self.is_probability else MEAN_TOLERANCE)
        closest = max(standings, key=lambda site: standings[site].excess)
        constant = self._constant()
        summary = (
            f"{f'Over {self.space}, at {len(standings)} configurations' if at is None else 'Here'}, the {self.noun} is "
            f"{self.evidence.claim.relation} {self.formula.text} to within "
            f"{f'{tolerance:g}' if self.is_probability else f'{100 * tolerance:g}%'}. "
            + (f"It reaches {constant.value:.3g} of the formula. " if constant else "")
            + f"{self._standing(closest)} This is evidence about that range, not proof."
        )
        tight = abs(constant.value - 1) < 0.1 if constant else None
        return Result(Verdict.SUPPORTED, summary, constant=constant, tolerance=tolerance, tight=tight)

    def _constant(self) -> Estimate | None:
        """The ratio to the formula where the bound is surest to be tightest."""
        readings = [reading for reading in map(self.reading, self.evidence.sites.values()) if reading.claimed > 0]
        if not readings:
            return None
        side = self._sides[0]
        best = max(readings, key=lambda reading: (side * reading.estimate - 3 * reading.error) / reading.claimed)
        return Estimate(*((best.estimate + z * best.error) / best.claimed for z in (0, -3, 3)))


def _figure(readings: Sequence[Reading], ranges: Sequence[str], noun: str, formula: str) -> Figure:
    by_scale = len(ranges) == 1 and len({reading.at[ranges[0]] for reading in readings}) == len(readings)
    rows = sorted((r.at[ranges[0]] if by_scale else r.claimed, r.estimate, r.error, r.claimed) for r in readings)
    x, y, error, claimed = np.array(rows, dtype=float).T
    curves = [
        Curve("measured", x, y, y - 1.96 * error, y + 1.96 * error, "line" if by_scale else "points"),
        Curve(formula, x, claimed, style="dashed"),
    ]
    log_y = bool(min(claimed.min(), (y - 1.96 * error).min()) > 0)
    log_x = bool(x.min() > 0) and (by_scale or log_y)
    return Figure("Measured against claimed", ranges[0] if by_scale else formula, noun, curves, None, log_x, log_y)
