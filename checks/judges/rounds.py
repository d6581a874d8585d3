"""What every judge shares: it yields a round of requests, gets their replies, and in the end returns."""

import math
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ermcheck.checks.claims.claim import Claim
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.space import Space
from ermcheck.checks.execution.tasks import Call, Draw, Measurement
from ermcheck.checks.results import Configuration
from ermcheck.models.errors import InputError

Outcome = TypeVar("Outcome")
Judge = Generator[Sequence[Draw | Call], Sequence[Any], Outcome]

DEFAULT_CAP = 2**16


def finish(judge: Judge[Outcome]) -> Outcome:
    """The outcome of a judge that already has all that it needs."""
    try:
        requests = next(judge)
    except StopIteration as stop:
        return stop.value
    raise RuntimeError(f"nothing here can answer {requests}")


@dataclass(eq=False)
class Site:
    """A configuration, with the replicates that one judge has seen there."""

    at: Configuration
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    summaries: dict[Any, Any] = field(default_factory=dict)  # emptied when the values grow

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def work(self) -> float:
        """A guess at what the replicates cost. A clock would be better, but would make verdicts differ by machine."""
        return self.count * math.prod(float(max(v, 1)) for v in self.at.values() if isinstance(v, int)) ** 0.6


@dataclass(eq=False)
class Evidence:
    """One claim's view of its measurement. What it sees never depends on what other claims have drawn."""

    claim: Claim
    space: Space
    measurement: Measurement
    sites: dict[Any, Site] = field(default_factory=dict)

    @property
    def cap(self) -> int:
        return self.claim.replicates or DEFAULT_CAP

    @property
    def replicates(self) -> int:
        return sum(site.count for site in self.sites.values())

    @property
    def plan_name(self) -> str:
        """Seeds the plan. Twins have the same one, and so visit the same configurations."""
        return self.measurement.stream_name({})

    def site(self, at: Configuration) -> Site:
        ordered = {name: at[name] for name in self.space.scales}
        return self.sites.setdefault(tuple(ordered.values()), Site(ordered))

    def fill(self, sites: Iterable[Site], count: int) -> Judge[bool]:
        return (yield from self.grow(dict.fromkeys(sites, count)))

    def grow(self, counts: dict[Site, int]) -> Judge[bool]:
        """Bring each site up to its count, within the cap. Returns whether anything was drawn."""
        wanted = {site: min(count, self.cap) for site, count in counts.items() if min(count, self.cap) > site.count}
        if wanted:
            replies = yield [Draw(self.measurement, site.at, count) for site, count in wanted.items()]
            for site, reply in zip(wanted, replies, strict=True):
                site.values, site.summaries = self._checked(reply, site.at), {}
        return bool(wanted)

    def _checked(self, reply: Any, at: Configuration) -> np.ndarray:
        output = self.claim.output or ""
        if output not in reply:
            names = ", ".join(filter(None, reply))
            raise InputError(
                f"the function returns the named values {names}; choose one with output="
                if names
                else f"the claim asks for output={output!r}, but the function returns one unnamed number"
            )
        values: np.ndarray = reply[output]
        faults = {"NaN": np.isnan(values), "an infinite value": np.isinf(values)}
        if self.claim.kind == "rate":
            faults["a negative value; a rate is about a magnitude, so take abs()"] = values < 0
        for fault, found in faults.items():
            if found.any():
                raise InputError(f"at {describe(at)}, replicate {found.argmax()}, the function returned {fault}")
        return values
