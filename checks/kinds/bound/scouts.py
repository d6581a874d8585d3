"""Scouts look roughly along the lines between those that are walked, and pick the ones that seem to break the claim."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.samples import Sampler
from ermcheck.checks.kinds.bound.events import Event
from ermcheck.checks.sampling.tails import Walk, stored_jobs
from ermcheck.checks.search.steering.scouting import Report
from ermcheck.checks.search.steering.splitting import Query

Line = Mapping[Walk, Sequence[tuple[Event, Query]]]


@dataclass(frozen=True)
class Heat:
    """One round of scouting. Each is closer than the one before, and has fewer lines."""

    chains: int
    factor: float  # a line goes on if its probability seems to be past the claim by more than this,
    most: int  # and it is among so many of the furthest past


HEATS = (Heat(chains=6, factor=1.0, most=6), Heat(chains=32, factor=1.5, most=3))
CALLS_OF_A_SCOUT = 2048  # about


class Scouts:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self.calls = 0
        self.cleared = 0  # lines on which they saw every stop, and nothing amiss

    def suspects(self, lines: Sequence[Line]) -> Rounds[list[int]]:
        """The positions of the lines that deserve a walk, the likeliest failure first."""
        running = list(range(len(lines)))
        for heat in HEATS:
            planned = [(number, walk, asked) for number in running for walk, asked in lines[number].items()]
            jobs = (walk.scout_job(heat.chains, [query for _, query in asked]) for _, walk, asked in planned)
            reports = yield from stored_jobs(
                self._sampler, {f"{k}|{i}": job for i, (k, job) in enumerate(jobs)}, Report
            )
            excesses: dict[int, list[float]] = {}
            for (number, _, asked), report in zip(planned, reports, strict=False):
                self.calls += report.calls
                excesses.setdefault(number, []).extend(map(_excess, [e for e, _ in asked], report.probabilities))
            least = math.log(heat.factor)
            self.cleared += sum(all(excess <= least for excess in each) for each in excesses.values())
            past = {n: max(over) for n, each in excesses.items() if (over := [x for x in each if x > least])}
            running = sorted(past, key=lambda number: -past[number])[: heat.most]
        return running


def _excess(event: Event, probability: float) -> float:
    """The log of the factor by which a probability goes against the claim. NaN stays NaN."""
    return event.claim.side * math.log((probability + 1e-300) / event.claim.limit)
