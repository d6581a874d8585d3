"""The sweep of a `within`: a rate must hold at every value of it, and may fail in a narrow window.

At each of many values, the rise of the ratio is measured over the far half of a path. A value is cleared once a
fault would have shown in that rise. The sweep is refined around the highest rises, and those that are left get
whole paths.
"""

import math
from dataclasses import dataclass

import numpy as np

from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.kinds.rate.plan import PathPlan
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.ratios import Ratio
from ermcheck.checks.search.cover import even_points
from ermcheck.checks.search.paths import Direction, Path
from ermcheck.models.risk import Array


@dataclass(frozen=True, eq=False)
class _Probe:
    fractions: Array  # of the way along each `within`
    direction: Direction
    middle: Sample
    end: Sample
    distance: float


class Sweep:
    def __init__(self, plan: PathPlan) -> None:
        self._plan, self._sampler = plan, plan.sampler
        self._probes: list[_Probe] = []
        self.highest: list[Sample] = []  # where each ratio is largest, for its constant
        affordable = self._sampler.cap // POLICY.replicates_for_a_point
        points = min(POLICY.sweep_points, affordable, POLICY.most_sweep_points // len(plan.combinations))
        self._points = max(points, POLICY.fewest_sweep_points) * (1 if plan.is_costly else min(len(plan.withins), 3))
        first = self._sampler.first_count(plan.ratios[0].band)
        self._first, self._most = (first // 2, 4 * first) if plan.is_costly else (first, 32 * first)

    def run(self) -> Rounds[None]:
        """Add a path to the plan for each value that could not be cleared."""
        plan, count = self._plan, len(self._plan.withins)
        points = even_points(self._points, count, f"{self._sampler.check.stream_name} sweep")
        for combination in plan.combinations:
            paths = [t.path for t in plan.tests if t.is_needed and combination.items() <= t.region.held.items()]
            # The first path in each direction is the one that ends nearest to the far corner.
            paths = list({path.direction: path for path in reversed(paths)}.values())
            if not paths:
                continue
            probes = [
                self._probe(path, combination, point)
                for number, point in enumerate(points)
                for path in ([paths[number % len(paths)]] if plan.is_costly else paths)
            ]
            suspects = yield from self._screen(list(filter(None, probes)))
            for refinement in range(1, POLICY.refinements + 1):
                reach = self._points ** (-1 / count) / 2**refinement
                steps = reach * np.vstack([np.eye(count), -np.eye(count)])[:: max(1, count // 2)]
                by_direction = {path.direction: path for path in paths}
                beside = [
                    self._probe(by_direction[probe.direction], combination, np.clip(probe.fractions + step, 0, 1))
                    for probe in suspects[:2]
                    for step in steps
                ]
                suspects = yield from self._screen([*suspects, *filter(None, beside)])
            for probe in suspects[: POLICY.swept_paths]:
                region = plan.region(probe.end.at)
                plan.add(region, region.paths_to(probe.end.at, [probe.direction]) or region.main_paths)
        for ratio in plan.ratios:
            ends = ratio.measured([sample for probe in self._probes for sample in (probe.middle, probe.end)])
            self.highest += [ends[ratio.levels(ends).argmax()]] if ends else []
        yield from self._sampler.fill(self.highest, self._most)

    def widest_gaps(self) -> dict[str, tuple[int, float, float]]:
        """For each `within`: how many values were tried, and the neighbours that lie farthest apart."""
        drawn = [sample.at for sample in self._sampler.samples.values() if sample.count]
        gaps = {}
        for name, scale in self._plan.withins.items():
            values = sorted({at[name] for at in drawn} | {scale.start, scale.end})
            widest = int(np.abs(np.diff([scale.fraction(value) for value in values])).argmax())
            gaps[name] = len({at[name] for at in drawn}), values[widest], values[widest + 1]
        return gaps

    def _probe(self, path: Path, combination: Configuration, fractions: Array) -> _Probe | None:
        plan, held = self._plan, {**combination, **self._plan.within_at(fractions)}
        if not all(plan.scope.allows({**path.rungs[i], **held}) for i in (len(path.rungs) // 2, -1)):
            region = plan.region(held)  # `where` moves with the swept value, so the path must move too
            if not (paths := region.paths_along(path.direction) if len(region.anchors) else []):
                return None
            path = paths[0]
        half = len(path.rungs) // 2
        middle, end = (self._sampler.sample({**path.rungs[i], **held}) for i in (half, -1))
        self._probes.append(_Probe(fractions, path.direction, middle, end, path.length - path.distances[half]))
        return self._probes[-1]

    def _screen(self, probes: list[_Probe]) -> Rounds[list[_Probe]]:
        """Those that are not cleared, the worst first. Their replicates double while they are in doubt."""
        count, doubtful = self._first, probes
        standings: dict[_Probe, tuple[float, float]] = {}
        while doubtful and count <= self._most:
            yield from self._sampler.fill([sample for probe in doubtful for sample in (probe.end, probe.middle)], count)
            if self._sampler.is_out_of_time:
                return []
            standings |= {p: max(self._excess(p, ratio) for ratio in self._plan.ratios) for p in doubtful}
            doubtful = [p for p in doubtful if standings[p][1] > 1 and standings[p][0] < POLICY.plain_fault]
            count *= 2
        suspects = [probe for probe in probes if standings[probe][1] > 1 and sum(standings[probe]) > 1]
        return sorted(suspects, key=lambda probe: -standings[probe][0])

    @staticmethod
    def _excess(probe: _Probe, ratio: Ratio) -> tuple[float, float]:
        """An interval for the rise, in units of the rise that a fault would make."""
        samples = [probe.middle, probe.end]
        if len(ratio.measured(samples)) < 2:
            # Rising from zero goes against O, and falling to it against Ω. A whole path can tell which it is.
            is_suspect = ratio.is_zero(samples[ratio.sign < 0]) and not ratio.is_zero(samples[ratio.sign > 0])
            return (POLICY.plain_fault, 2.0) if is_suspect else (-math.inf, -math.inf)
        weights, fault = np.array([-1, 1]), POLICY.swept_fault * probe.distance
        rise, margin = (
            weights @ ratio.levels(samples),
            POLICY.likely_z * math.sqrt(weights @ ratio.noise(samples) @ weights),
        )
        # The last term leaves room for a fault that a lower-order term hides in part.
        return (rise - margin) / fault, (rise + margin) / fault + POLICY.hidden_fault
