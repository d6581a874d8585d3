"""Verdicts on simulations that have already run. The judges are the usual ones, and can ask for nothing more."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermcheck.checks.claims.scales import Range, describe
from ermcheck.checks.claims.space import Formula, Space
from ermcheck.checks.judges.bound_findings import bound_result
from ermcheck.checks.judges.bounds import BoundJudge
from ermcheck.checks.judges.paths import RUNGS, SHORTEST, Path, Region
from ermcheck.checks.judges.rate_findings import rate_result
from ermcheck.checks.judges.rates import RateJudge
from ermcheck.checks.judges.rounds import Evidence, Judge, Site, finish
from ermcheck.checks.results import Configuration, Result
from ermcheck.models.errors import InputError

FEWEST_POINTS = 4
FEWEST_REPLICATES = 8


@dataclass(eq=False)
class Record(Evidence):
    """Evidence that cannot grow."""

    @cached_property
    def cap(self) -> int:
        return max(site.count for site in self.sites.values())

    def grow(self, counts: dict[Site, int]) -> Judge[bool]:
        yield from ()
        return False


def judge_record(record: Record) -> Result:
    formula = record.space.formula(record.claim.formula)
    if record.claim.kind == "rate":
        _pool_neighbours(record, formula)
    if thin := [site for site in record.sites.values() if site.count < FEWEST_REPLICATES]:
        raise InputError(
            f"there are only {thin[0].count} rows at {describe(thin[0].at)}, and a verdict needs {FEWEST_REPLICATES}; "
            "give a row for each replicate, not their mean, and ignore any column that is no scale"
        )
    if record.claim.kind == "bound":
        bound = BoundJudge(record, None)
        return bound_result(bound, finish(bound.settle([site.at for site in record.sites.values()])), brief=False)
    judge = _RecordJudge(record, formula)
    finish(judge.judge())
    return rate_result(judge, judge.refutation, None, brief=False)


def _pool_neighbours(record: Record, formula: Formula) -> None:
    """Along a single scale with many values, gather the rows onto seven rungs, rescaled by the formula."""
    if len(record.space.ranges) != 1:
        return
    [(name, scale)] = record.space.ranges.items()
    if not scale.is_positive or len(values := sorted({site.at[name] for site in record.sites.values()})) <= RUNGS:
        return
    sites, record.sites = list(record.sites.values()), {}
    bins = np.array([min(int(scale.fraction(site.at[name]) * RUNGS), RUNGS - 1) for site in sites])
    for rung in np.unique(bins):
        members = list(itertools.compress(sites, bins == rung))
        middle = np.average([math.log(site.at[name]) for site in members], weights=[site.count for site in members])
        centre = min(values, key=lambda value: abs(math.log(value) - middle))
        for site in members:
            pooled = record.site({**site.at, name: centre})
            pooled.values = np.concatenate([pooled.values, site.values * formula(pooled.at) / formula(site.at)])


class _RecordRegion(Region):
    """A region whose only paths are the straight lines through the table's grid."""

    def __init__(
        self, space: Space, limits: dict[str, Range], held: Configuration, ats: Sequence[Configuration]
    ) -> None:
        super().__init__(space, limits, held)
        self._ats = ats
        self.anchors = np.array([self.point(at) for at in ats])

    @cached_property
    def lines(self) -> list[Path]:
        ranks = np.column_stack([np.unique(column, return_inverse=True)[1] for column in self.anchors.T])
        index = {tuple(rank): i for i, rank in enumerate(ranks)}
        steps = [np.array(s) for s in itertools.product(range(4), repeat=len(self.limits)) if math.gcd(*s) == 1]
        lines = []
        for step, start in itertools.product(steps, ranks):
            if tuple(start - step) not in index:
                walk = (index.get(tuple(start + count * step)) for count in itertools.count())
                members = [i for i in itertools.takewhile(lambda i: i is not None, walk) if i is not None]
                lines += self._line(members)
        return lines

    def _line(self, members: Sequence[int]) -> list[Path]:
        moves = self.anchors[members] - self.anchors[members[0]]
        length = moves[-1].max()
        if len(members) < FEWEST_POINTS or length < SHORTEST:
            return []
        direction = np.round(moves[-1] / length, 2)
        # The table's last row may sit on the edge of `where`, so ask of the direction from well inside.
        if not self._persists(self.anchors, direction).any():
            return []
        distances = moves[:, direction.argmax()]
        nearest = [int(np.abs(distances - place).argmin()) for place in np.linspace(0, length, RUNGS)]
        speeds = dict(zip(self.limits, direction.tolist(), strict=True))
        return [Path(tuple(self._ats[members[i]] for i in nearest), tuple(distances[nearest].tolist()), speeds, True)]

    @cached_property
    def directions(self) -> np.ndarray:
        return np.array([list(line.speeds.values()) for line in self.lines]).reshape(-1, len(self.limits))

    def main_paths(self) -> list[Path]:
        paths = []
        for direction in self.extremes:
            parallel = [line for line in self.lines if tuple(line.speeds.values()) == direction]
            long = [line for line in parallel if line.length >= 0.9 * max(other.length for other in parallel)]
            paths += [pick(long, key=lambda line: tuple(self.point(line.rungs[0]))) for pick in (min, max)]
        return paths

    def near_half(self) -> list[Configuration]:
        return list(filter(self.is_near, self._ats))

    def paths_through(self, at: Configuration) -> list[Path]:
        return [line for line in self.lines if at in line.rungs]

    def paths_to(self, at: Configuration, directions: Iterable[tuple[float, ...]]) -> list[Path]:
        return [line for line in self.lines if at == line.rungs[-1]]


class _RecordJudge(RateJudge):
    caution = 0.75  # a table is looked at once, so there are no repeated looks to pay for

    def _plan(self) -> None:
        families: dict[str, list[Configuration]] = {}
        for site in self.evidence.sites.values() if self.limits else ():
            families.setdefault(repr(self._held(site.at)), []).append(site.at)
        for ats in families.values():
            region = _RecordRegion(self.space, self.limits, self._held(ats[0]), ats)
            if not region.lines:
                raise InputError(
                    f"the table has no straight path of {FEWEST_POINTS} configurations that spans a factor of 4; "
                    f"simulate on a grid of {', '.join(self.limits)}"
                )
            self._add(region, region.main_paths())

    def _look_at_tails(self) -> Judge[None]:
        if min(site.count for site in self.evidence.sites.values()) >= self.evidence.cap / 2:
            yield from super()._look_at_tails()
