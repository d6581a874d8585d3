"""The judge of bounds: cover the range, draw until each configuration is settled, then climb."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.judges.cover import cover
from ermcheck.checks.judges.draws import draw_fractions, shrink
from ermcheck.checks.judges.means import (
    Comparison,
    compare_mean,
    compare_probability,
    wild_jump,
)
from ermcheck.checks.judges.precision import too_vague
from ermcheck.checks.judges.rounds import Evidence, Judge, Site
from ermcheck.checks.judges.statistics import Band
from ermcheck.checks.results import Configuration
from ermcheck.models.errors import InputError

FALSE_REFUTATION = 1e-6  # for the whole claim: shared among its configurations, looks and sides
_FIRST_ROUND = 64
_DRAWN, _NEIGHBOURS, _SHRINKS = 6, 12, 12
_SUSPICIOUS = 2.0  # standard errors on the wrong side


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

    def settle(self, configurations: Sequence[Configuration], most: float = math.inf) -> Judge[Site | None]:
        """Double the replicates at each configuration until it is settled. Returns one that refutes, if any does."""
        sites = list(dict.fromkeys(map(self.evidence.site, configurations)))
        for site in sites:
            self.claimed(site)
        yield from self.evidence.fill(sites, _FIRST_ROUND)
        while sites:
            standings = self.compare(sites)
            if refuting := [site for site in sites if standings[site].refutes]:
                return max(refuting, key=lambda site: standings[site].excess)
            sites = [site for site in sites if site.count < min(self.evidence.cap, most)]
            sites = [site for site in sites if not standings[site].supports or standings[site].excess > _SUSPICIOUS]
            # A likely counterexample goes first, as it would make the rest needless.
            leads = [site for site in sites if standings[site].excess > 4]
            leads.sort(key=lambda site: (-site.count, -standings[site].excess))
            if not (yield from self.evidence.grow({site: 2 * site.count for site in leads[:2] or sites})):
                break
        return None

    def sharpen(self) -> Judge[Site | None]:
        """Leave enough replicates for a later run to be compared with. They may yet refute."""
        sites = [site for site in self.evidence.sites.values() if site.count]
        grown: dict[Site, int] = {}
        while True:
            vague = {site: 2 * site.count for site in too_vague(self.space, self._precisions(sites))}
            if not (yield from self.evidence.grow(vague)):
                return (yield from self.settle([site.at for site in grown]))
            grown |= vague

    def _precisions(self, sites: Sequence[Site]) -> dict[Site, float]:
        if self.is_probability:
            # Three hits in all are lent, so that a short run with none is not taken for a very rare event.
            hits = {site: float(site.values.sum()) for site in sites}
            return {s: (k + 3 / len(sites)) * (s.count + 2) / (s.count + 1 - k) for s, k in hits.items()}
        means = {site: Band(0, 1).estimate(site) for site in sites}
        return {site: (mean / max(error, 1e-9 * abs(mean))) ** 2 for site, (mean, error) in means.items() if mean}

    def shrunk(self, witness: Site) -> Judge[Site]:
        return self.evidence.site((yield from shrink(self.space, witness.at, self._refute, self.name, _SHRINKS)))

    def _refute(self, configurations: Sequence[Configuration]) -> Judge[Sequence[bool]]:
        most = max(4096, *(site.count for site in self.evidence.sites.values()))
        outcomes = []
        for at in configurations:
            outcomes.append((yield from self.settle([at], most)) is not None)
        return outcomes

    def neighbours(self) -> list[Configuration]:
        """Configurations around those that came closest to failing."""
        standings = self.compare(list(self.evidence.sites.values()))
        closest = sorted(standings, key=lambda site: -standings[site].excess)[:3]
        steps = 0.12 * (draw_fractions(_NEIGHBOURS, len(self.space.scales), f"{self.name} climb") - 0.5)
        around = (self.space.fractions(closest[i % len(closest)].at) + step for i, step in enumerate(steps))
        return list(filter(self.space.allows, (self.space.at(np.clip(point, 0, 1)) for point in around)))

    def claimed(self, site: Site) -> float:
        value = self.formula(site.at)
        if value.dtype.kind == "c" or not np.isfinite(value):
            raise InputError(f"the formula {self.formula.text!r} is {value} at {describe(site.at)}")
        return float(value)

    def compare(self, sites: Sequence[Site]) -> dict[Site, Comparison]:
        is_probability, tolerance = self.is_probability, self.evidence.claim.tolerance
        jumps = {side: frozenset() if is_probability else self._jumps(-side) for side in self._sides}
        key = (is_probability, *jumps.values())
        for site in sites:
            if key in site.summaries:
                continue
            bound, at_cap = self.claimed(site), site.count >= self.evidence.cap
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

    def _jumps(self, side: int) -> frozenset[float]:
        seen = [site for site in self.evidence.sites.values() if site.count]
        for site in seen:
            if ("jump", side) not in site.summaries:
                site.summaries["jump", side] = wild_jump(site.values.astype(float), side)
        return frozenset(site.summaries["jump", side] for site in seen) - {0}
