"""Steered runs into one tail, as rounds of stored jobs: a pilot, then as many runs as are asked for."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from ermcheck.checks.claims.requests import OutOfTime, Rounds, compute
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import DEFAULT_CAP, Sample, Sampler
from ermcheck.checks.inference.tails import TAILS, TailRuns, quantile_of_tail
from ermcheck.checks.sampling.steps import StepSampler
from ermcheck.checks.search.steering.chains import SPLITTING
from ermcheck.checks.search.steering.pilot import QUANTILE_SPACING, pilot
from ermcheck.checks.search.steering.scouting import Report, scout
from ermcheck.checks.search.steering.simulation import Place, Target
from ermcheck.checks.search.steering.splitting import Query, Run, Schedule, heaviest_jump, run

Answer = TypeVar("Answer")
FEWEST_CALLS = 2**15  # a smaller budget would not pay for a pilot and the fewest runs
_CONFIGURATIONS_OF_A_WALK = 16  # a walk may make as many calls as the replicates of so many configurations
_WIDEST, _SPREADS = 4.0, 400  # a second way narrows the latents from this spread to 1, in so many steps
_CORRELATED = 4  # states of a chain that are worth one independent draw


def call_budget(sampler: Sampler, configurations: int) -> int:
    """The calls for one walk that serves so many configurations. Under a low cap, no more than they would take."""
    cap = sampler.claim.replicates or DEFAULT_CAP
    return cap * (_CONFIGURATIONS_OF_A_WALK if cap >= DEFAULT_CAP else min(configurations, _CONFIGURATIONS_OF_A_WALK))


def target_of(sampler: Sampler, sample: Sample, sign: int, route: Sequence[Configuration] = ()) -> Target:
    """The function as the sampler calls it: at a sample that it has drawn, or along a route to that sample."""
    draw = sampler.request(sample, 1)

    def place(at: Configuration) -> Place:
        if isinstance(sampler, StepSampler):
            return Place(sampler.request(Sample(at), 1).at, str(at[sampler.scale]))
        return Place({**draw.at, **at}, sampler.claim.output)

    return Target(draw.measurement, sign, [place(at) for at in route or [sample.at]])


def stored_jobs(
    sampler: Sampler, jobs: Mapping[str, Callable[[], Answer]], returns: type[Answer]
) -> Rounds[list[Answer]]:
    """`compute`, with no answers once time has run out."""
    if jobs and not sampler.is_out_of_time:
        try:
            return (yield from compute(jobs, returns))
        except OutOfTime:
            sampler.is_out_of_time = True
    return []


class Walk:
    """The runs into one tail. The arguments are as for `pilot`."""

    def __init__(self, target: Target, depth: float, stops: Sequence[int] = (), level: float = 0.0) -> None:
        self.target, self.depth, self.stops, self.level = target, depth, stops, level
        self.schedule: Schedule | None = None
        self.calls, self.count = 0, 0
        self._rows: dict[Query, list[Sequence[float]]] = defaultdict(list)
        self._failure = ""
        at = target.route[-1].at
        self._name = (
            f"{target.measurement.stream_name(at)}|walk {_digest(target.sign, target.route, depth, stops, level)}"
        )

    @property
    def is_void(self) -> bool:
        """Whether it gives no evidence at all."""
        return self.schedule is None or self.schedule.is_void or bool(self._failure)

    @property
    def obstacle(self) -> str:
        return self._failure or (self.schedule.obstacle if self.schedule else "")

    def runs(self, query: Query) -> TailRuns | None:
        if self.is_void or self.schedule is None or len(self._rows[query]) < TAILS.fewest_runs:
            return None
        split, jumped, any_jump, reach = np.array(self._rows[query]).T
        if self.schedule.is_complete and not self.schedule.stages:
            jumped = any_jump  # with no stages, there is no splitting to leave the heavy weights to
        resolution = self._resolution(query, float(reach.mean())) + heaviest_jump(query.order) / SPLITTING.jumps
        stages = self.schedule.stages[: query.stage(self.schedule) + 1]
        is_unbiased, allowance = all(stage.is_nested for stage in stages), math.prod(s.allowance for s in stages)
        return TailRuns(split, jumped, any_jump, reach, resolution, is_unbiased, allowance)

    @property
    def draws(self) -> int:
        """In one call."""
        return sum(self.schedule.blocks) if self.schedule else 0

    @property
    def arrival(self) -> float:
        """The pilot's rough probability at the end of the route, or 0 if it did not get there."""
        stages = self.schedule.stages if self.schedule else ()
        return stages[-1].probability if stages and stages[-1].place == len(self.target.route) - 1 else 0.0

    def second_way(self, query: Query) -> "Walk":
        """Another walk to the same event: from latents so widely spread that it is common, down to their true law.

        Rising levels follow whatever causes the moderate values, and can miss a cause that takes over far out.
        This way meets the far event's likeliest cause first.
        """
        place = self.target.route[query.place]
        route = [place._replace(spread=spread) for spread in np.geomspace(_WIDEST, 1, _SPREADS).tolist()]
        return Walk(replace(self.target, route=route), query.order / 4, [len(route) - 1], query.threshold)

    def count_at(self, query: Query) -> int:
        return len(self._rows[query])

    def reaches(self, probability: float) -> bool:
        """Whether the stages lead near enough to so small a probability for it to be measured."""
        if self.is_void or self.schedule is None:
            return False
        deepest = min((stage.probability for stage in self.schedule.stages), default=math.inf)
        return not self.obstacle or deepest < 30 * probability

    def around(self, probability: float) -> list[Query]:
        """The queries from which the quantile at this probability is read."""
        quantiles = self.schedule.quantiles if self.schedule else ()
        return [Query(0, score, order) for score, order in quantiles if order > probability / QUANTILE_SPACING**2]

    def quantile(self, probability: float) -> tuple[float, float]:
        """Of the function's value, in the walk's direction, with its standard error. NaN if it is out of reach."""
        measured = {query: runs for query in self.around(probability) if (runs := self.runs(query))}
        if not measured or not self.reaches(probability) or not list(measured.values())[-1].has_mixed:
            return math.nan, math.nan
        rows = [(query.threshold, runs.estimate, runs.relative_error) for query, runs in measured.items()]
        scores, tails, errors = np.array(rows).T
        score, error = quantile_of_tail(scores, tails, errors, probability)
        return self.target.sign * score, error

    def _resolution(self, query: Query, reach: float) -> float:
        assert self.schedule is not None
        stages, number = self.schedule.stages, query.stage(self.schedule)
        if self.schedule.is_complete and number == len(stages) - 1:
            return 0.0
        return math.inf if number < 0 else max(reach, stages[number].probability) * _CORRELATED / SPLITTING.particles

    def pilot_job(self) -> tuple[str, Callable[[], Schedule]]:
        return f"{self.target.measurement.key}|{self._name}", partial(
            pilot, self.target, self.depth, self.stops, self.level, self._name
        )

    def scout_job(self, chains: int, queries: Sequence[Query]) -> tuple[str, Callable[[], Report]]:
        name = f"{self._name}|scout {chains}"
        key = f"{self.target.measurement.key}|{name}|{_digest(queries)}"
        return key, partial(scout, self.target, self.depth, self.stops, self.level, name, chains, queries)

    def run_job(self, number: int, queries: Sequence[Query]) -> tuple[str, Callable[[], Run]]:
        assert self.schedule is not None
        name = f"{self._name}|{number}"
        key = f"{self.target.measurement.key}|{name}|{_digest(queries)}"
        return key, partial(run, self.target, self.schedule, queries, name)

    def add(self, queries: Sequence[Query], answer: Run) -> None:
        self.calls, self.count = self.calls + answer.calls, self.count + 1
        self._failure = self._failure or answer.obstacle
        for query, row in zip(queries, answer.rows, strict=False):
            self._rows[query].append(row)


def start(sampler: Sampler, walks: Iterable[Walk]) -> Rounds[None]:
    """Run the pilots that are still missing."""
    new = [walk for walk in dict.fromkeys(walks) if walk.schedule is None]
    jobs = {f"{key}|{number}": job for number, (key, job) in enumerate(walk.pilot_job() for walk in new)}
    for walk, schedule in zip(new, (yield from stored_jobs(sampler, jobs, Schedule)), strict=False):
        walk.schedule, walk.calls = schedule, schedule.calls


def extend(sampler: Sampler, wanted: Mapping[Walk, tuple[Collection[Query], int]]) -> Rounds[bool]:
    """Give each walk so many more runs, for these queries. Returns whether any was made."""
    planned = [
        (walk, list(queries), walk.count + number)
        for walk, (queries, more) in wanted.items()
        if queries and not walk.is_void
        for number in range(more)
    ]
    jobs = (walk.run_job(number, queries) for walk, queries, number in planned)
    answers = yield from stored_jobs(sampler, {f"{key}|{i}": job for i, (key, job) in enumerate(jobs)}, Run)
    for (walk, queries, _), answer in zip(planned, answers, strict=False):
        walk.add(queries, answer)
    return bool(answers)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
