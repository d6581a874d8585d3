"""The search behind a rate: where to spend replicates until every path is settled, and where to look next."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.kinds.rate.path_tests import PathTest, State
from ermcheck.checks.kinds.rate.plan import PathPlan
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.rare import wild_share
from ermcheck.checks.kinds.rate.ratios import Ratio, Side
from ermcheck.checks.kinds.rate.review import Review, Wanted
from ermcheck.checks.kinds.rate.sweep import Sweep
from ermcheck.checks.sampling.health import Doubt
from ermcheck.checks.sampling.precision import too_vague
from ermcheck.checks.search.curved_paths import curved_paths
from ermcheck.checks.search.draws import shrink
from ermcheck.checks.search.paths import Direction


class RateDecision:
    def __init__(self, plan: PathPlan) -> None:
        self.plan, self.sampler, self.scope = plan, plan.sampler, plan.scope
        self.at = None if self.sampler.check.at is None else self.scope.complete(self.sampler.check.at)
        self.sweep = Sweep(plan) if plan.withins and self.sampler.can_grow else None
        self.witness: Configuration | None = None  # the simplest end of a path that refutes
        self.saw_tails = False
        self.doubt: Doubt | None = None

    @property
    def refutation(self) -> PathTest | None:
        return next((test for test in self.plan.tests if test.state is State.GROWS), None)

    @property
    def quoted(self) -> list[Sample]:
        """The samples that have enough replicates to be reported."""
        samples = [sample for test in self.plan.tests for sample in test.independent_samples]
        samples += self.sweep.highest if self.sweep else []
        samples += [self.sampler.sample(self.at)] if self.at else []
        return [sample for sample in dict.fromkeys(samples or self.sampler.samples.values()) if sample.count]

    def decide(self) -> Rounds[None]:
        if self.at is not None:
            yield from self.sampler.fill([self.sampler.sample(self.at)], POLICY.replayed)
            yield from self._search_paths_to(self.at)
        elif self.plan.limits:
            self.plan.lay_out()
            yield from self._settle()
            for step in (self._sweep, self._climb, self._look_at_tails, self._sharpen):
                if self.plan.tests and not self.refutation and not self.sampler.is_out_of_time:
                    yield from step()
        if test := self.refutation:
            self.witness = test.samples[-1].at
            if self.at is None and self.sampler.can_grow and not (self.sampler.check.is_twin or test.path.is_curved):
                self.witness = yield from self._shrunk(test)

    def _settle(self) -> Rounds[None]:
        """Review the paths and draw what they ask for, until one refutes or none asks."""
        plan = self.plan
        while True:
            before = [test.state for test in plan.tests]
            review, wanted = Review(plan.tests, self.sampler), dict[PathTest, Wanted]()
            for test in (test for test in plan.tests if test.state in (State.OPEN, State.STUCK)):
                if self.sampler.is_out_of_time and not test.count:
                    continue
                wanted[test] = review.of(test)
                if test.state is State.GROWS:
                    return
            suspects = sorted(
                (test for test in wanted if wanted[test] and review.suspicion.get(test, 0) > POLICY.leading_suspicion),
                key=lambda test: (
                    (1 - review.suspicion[test]) * test.count * (1 if test.is_needed else POLICY.side_handicap)
                ),
            )
            for test in suspects:
                # It may be crossing over, which only the other paths of its region can show.
                lacks_peers = len(review.peers(test)) < len(test.region.main_paths)
                if test.is_needed and lacks_peers and test.count >= POLICY.second_look:
                    plan.add(test.region, test.region.main_paths)
            # A likely counterexample goes first, as it would make the rest needless.
            leaders = [test for test in suspects if test.count < POLICY.before_a_rare_draw][:1]
            counts: Wanted = {}
            behind = [
                test for test in wanted if not leaders or (test not in suspects and test.count < leaders[0].count / 2)
            ]
            for test in behind + leaders:
                # The far ends go first: they take longest, and are the likeliest not to fit in memory.
                counts |= {s: max(count, counts.get(s, 0)) for s, count in reversed(wanted[test].items())}
            has_drawn = yield from self.sampler.grow(counts)
            if (
                not has_drawn
                and before == [test.state for test in plan.tests]
                and not (counts and self.sampler.is_out_of_time)
            ):
                return

    def _search_paths_to(self, at: Configuration, directions: Iterable[Direction] | None = None) -> Rounds[None]:
        """Look only for a refutation, on the paths that end at one configuration."""
        if self.plan.limits:
            region = self.plan.region(at)
            paths = region.paths_to(at, directions or map(tuple, region.directions))
            curves = [] if directions else [path for path in curved_paths(region) if path.rungs[-1] == at]
            for path in (*curves, *paths):
                self.plan.add(region, [path], is_needed=path.is_curved or path.direction in region.extremes)
            yield from self._settle()
            if self.plan.tests and not self.refutation:
                yield from self._look_at_tails()

    def _shrunk(self, test: PathTest) -> Rounds[Configuration]:
        def refute(ends: Sequence[Configuration]) -> Rounds[Sequence[bool]]:
            outcomes = []
            for end in ends:
                # A simpler witness is worth no more replicates than the first one took.
                other = RateDecision(PathPlan(self.sampler.afresh(test.count), self.plan.sides))
                if not self.sampler.is_out_of_time:
                    yield from other._search_paths_to(end, [test.path.direction])
                self.sampler.is_out_of_time |= other.sampler.is_out_of_time
                outcomes.append(other.refutation is not None)
            return outcomes

        return shrink(self.scope, test.samples[-1].at, refute, self.sampler.check.stream_name, POLICY.shrinks)

    def _sweep(self) -> Rounds[None]:
        if self.sweep:
            yield from self.sweep.run()
            yield from self._settle()

    def _climb(self) -> Rounds[None]:
        """A ridge can cross every path so far. Try the paths through the highest ratio seen."""
        for ratio in self.plan.ratios if len(self.plan.limits) > 1 else ():
            tests = {s: test for test in self.plan.tests if test.ratio is ratio for s in test.measured()[0]}
            if samples := list(tests):
                peak = samples[ratio.surely_above(samples).argmax()]
                region = tests[peak].region
                near = [sample for sample in samples if tests[sample].region is region and region.is_near(sample.at)]
                if near and ratio.surely_above([peak])[0] > ratio.levels(near).max() + POLICY.higher_level:
                    paths = region.paths_through(peak.at, [*region.extremes, tests[peak].path.direction])
                    self.plan.add(region, paths, is_needed=False, ratio=ratio)
        yield from self._settle()

    def _look_at_tails(self) -> Rounds[None]:
        """A failure of a few percent lies above the main band. It can refute, but doubt about it blocks nothing."""
        ratio = self.plan.ratios[0]
        if not (ratio.band == POLICY.upper_band or ratio.is_a_mean) or self.sampler.cap < POLICY.tail_replicates:
            return
        tests = [test for test in self.plan.tests if test.ratio is ratio]
        far = {test: test.independent_samples[len(test.samples) // 2 :] for test in tests}
        pooled = list(dict.fromkeys(sample for samples in far.values() for sample in samples))
        yield from self.sampler.fill(pooled, math.ceil(POLICY.tail_replicates / len(pooled)))
        if ratio.is_a_mean or self.sampler.is_out_of_time:
            return
        self.saw_tails = True
        shares = {test: np.mean([wild_share(sample) for sample in far[test][1:]]) for test in tests}
        tail = Ratio(self.sampler, ratio.formula, ratio.terms, Side(1, POLICY.tail_band))
        for test in sorted(tests, key=lambda test: -shares[test])[: POLICY.tail_paths]:
            if shares[test] > POLICY.wild_enough:
                self.plan.add(test.region, [test.path], is_needed=False, ratio=tail)
        yield from self._settle()
        self.plan.tests[:] = [t for t in self.plan.tests if t.ratio is not tail or t.state is State.GROWS]

    def _sharpen(self) -> Rounds[None]:
        """Leave a constant that is worth quoting, and enough replicates for a later run to be compared with."""
        ratio = self.plan.ratios[0]
        while samples := ratio.measured(self.quoted):
            levels, errors = ratio.levels(samples), ratio.errors(samples).clip(1e-9)
            tops = levels + POLICY.likely_z * errors
            highest = tops[(levels - POLICY.sure_z * errors).argmax()]
            vague = [samples[i] for i in np.flatnonzero(tops > highest + POLICY.vague_constant)]
            vague += too_vague(self.scope, dict(zip(samples, (errors**-2).tolist(), strict=True)))
            if not (yield from self.sampler.grow({sample: 2 * sample.count for sample in vague})):
                break
        # Replicates that came after a path was settled may speak against it.
        for test in (test for test in self.plan.tests if test.state is State.FLAT):
            test.state = State.OPEN
        yield from self._settle()
