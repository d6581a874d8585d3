"""Following a peak from where it is wide, and easy to find, to the configurations at which it is narrow.

A trail depends only on the claim and on the configuration that it leads to, so a replay meets the same instance.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np

from ermcheck.checks.claims.requests import Rounds, compute
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.scales import Range
from ermcheck.checks.claims.scope import Scope
from ermcheck.checks.sampling.instances import Objective
from ermcheck.checks.sampling.peaks import Leads, Sighting, follow_peak
from ermcheck.checks.search.cover import cover

Trail = Sequence[Configuration]
_STRIDE = 4.0  # the factor by which a scale changes in one step
_LINEAR_RUNGS, _MOST_RUNGS = 5, 24
_MOST_BASES = 4  # combinations of choices that the scouting tries


class Trails:
    """The `held` scales set the size of a space, so no instance can be carried along them."""

    def __init__(
        self, scope: Scope, held: Collection[str], objective: Callable[[Configuration], Objective], replicates: int
    ) -> None:
        self._scope, self._objective, self._replicates = scope, objective, replicates
        self.rungs = {name: rungs for name in scope.scales if name not in held and (rungs := _rungs(scope, name))[1:]}
        self._easy: dict[str, list[float]] | None = None  # the rungs, from the easy end, of the scales worth following
        self._seen: dict[str, Sighting] = {}  # by the trail so far

    def leads(self, configurations: Sequence[Configuration]) -> Rounds[list[Leads]]:
        """For each configuration, the best instances at the last step before it."""
        if self._easy is None:
            self._easy = yield from self._scout()
        trails = [self._trail(at, self._easy)[:-1] for at in configurations]
        yield from self._follow(trails)
        return [self._seen[repr(trail)].leads if trail else [] for trail in trails]

    def _scout(self) -> Rounds[dict[str, list[float]]]:
        """Go along each scale in both directions, and keep those in which that beats searching afresh."""
        scope = self._scope
        others = [name for name in scope.choices if name not in self.rungs]
        bases = list({repr([at[name] for name in others]): at for at in cover(scope, 1, "scouting")}.values())
        ways = [
            (name, rungs, self._trail({**base, name: rungs[-1]}, {name: rungs}))
            for name, rising in self.rungs.items()
            for rungs in (rising, rising[::-1])
            for base in bases[:: math.ceil(len(bases) / _MOST_BASES)]
        ]
        yield from self._follow([trail for _, _, trail in ways])

        def merit(trail: Trail) -> int:
            """A gain counts for more the later it comes, as it is at the far end that the peak is narrow."""
            return sum(steps * self._seen[repr(trail[:steps])].has_gained for steps in range(1, len(trail) + 1))

        return {name: rungs for name, rungs, trail in sorted(ways, key=lambda way: merit(way[2])) if merit(trail)}

    def _trail(self, at: Configuration, easy: dict[str, list[float]]) -> Trail:
        """These scales move together, each from its first rung until it has its value in `at`."""
        legs = {
            name: [rung for rung in rungs if (at[name] - rung) * (rungs[-1] - rungs[0]) > 0]
            for name, rungs in easy.items()
        }
        steps = range(max(map(len, legs.values()), default=0) + 1)
        trail = ({**at, **{name: leg[step] for name, leg in legs.items() if step < len(leg)}} for step in steps)
        return list(filter(self._scope.allows, trail))

    def _follow(self, trails: Sequence[Trail]) -> Rounds[None]:
        """One step of every trail in each round. Trails that begin alike share those steps."""
        for steps in range(1, max(map(len, trails), default=0) + 1):
            due = {repr(trail[:steps]): trail[:steps] for trail in trails if len(trail) >= steps}
            due = {name: trail for name, trail in due.items() if name not in self._seen}
            jobs = {}
            for name, trail in due.items():
                objective, leads = self._objective(trail[-1]), self._seen[repr(trail[:-1])].leads if steps > 1 else []
                key = f"{objective.key}|{self._replicates}|followed along {name}"
                jobs[key] = partial(follow_peak, objective, self._replicates, leads)
            if jobs:
                self._seen |= dict(zip(due, (yield from compute(jobs, Sighting)), strict=True))


def _rungs(scope: Scope, name: str) -> list[float]:
    """Rising values of a range, or of a list of numbers. Any other list has none."""
    scale = scope.scales[name]
    if not isinstance(scale, Range):
        return sorted(scale.values) if all(isinstance(label, int | float) for label in scale.values) else []
    count = math.ceil(abs(math.log(scale.end / scale.start, _STRIDE))) + 1 if scale.is_positive else _LINEAR_RUNGS
    return sorted({scale.at(fraction) for fraction in np.linspace(0, 1, min(count, _MOST_RUNGS)).tolist()})
