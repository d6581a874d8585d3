"""The searches for the instance at which a statistic is largest, at one configuration. Each is one stored job."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.sampling.instances import Instance, Objective, Statistic
from ermcheck.checks.search.cover import beside_the_ends, cover_both_ways
from ermcheck.checks.search.region import Point
from ermcheck.checks.search.restarts import Search
from ermcheck.checks.search.zoom import carried, zoom

Leads = Sequence[Mapping[str, Any]]  # the values of instances that did well, perhaps at other configurations


@dataclass(frozen=True)
class Choosing:
    """Candidates are compared on the same replicates, and ever fewer of them on ever more."""

    replicates: int = 32  # for each candidate at first
    glance: int = 16  # in place of that, where the candidates are many
    event_factor: int = 4  # a bool says less than a number, so it gets more
    points: int = 128  # tried for each range
    space_points: int = 1024  # tried if there is a space
    exact_factor: int = 4  # a function that draws nothing needs one replicate, so more points are tried
    races: tuple[tuple[int, int], ...] = ((8, 4), (4, 16))  # so many leaders, on so many times the replicates
    space_starts: int = 64  # the fewest points of a survey, if there is a space
    zoomed: int = 96  # points around the leads,
    space_factor: int = 4  # or so many times as many in a space
    long_survey: int = 64  # a long search has so many times the starting points,
    long_climb: int = 4  # and so many times the steps from the best of them
    clear_gain: float = 1.25  # a factor by which following a peak has beaten a survey

    def effort(self, count: int, cap: int) -> int:
        """The replicates for each candidate. They grow with the sample, so that the search is not what limits it."""
        return min(self.replicates * 4 ** max(0, math.ceil(math.log(count / 512, 8) - 1e-9)), max(cap // 8, 2))


CHOOSING = Choosing()


@dataclass(frozen=True)
class Sighting:
    """What one step of following a peak hands to the next."""

    leads: Leads
    has_gained: bool  # the leads that it was given did clearly better than its own survey


class _Race:
    """A survey of the region, and comparisons of points on as many replicates as the function calls for."""

    def __init__(self, objective: Objective, replicates: int, label: str, breadth: int) -> None:
        self.statistic = statistic = Statistic(objective, label)
        self.region, self.rng = region, rng = statistic.region, stream(statistic.name)
        self.budget = CHOOSING.space_points if region.spaces else CHOOSING.points * max(len(region.scope.ranges), 1)
        scope, each, name = region.scope, breadth * self.budget // 4, statistic.name
        configurations = cover_both_ways(scope, each, name) + beside_the_ends(scope, each, name)
        configurations *= math.ceil(breadth * CHOOSING.space_starts / len(configurations)) if region.spaces else 1
        charts = (region.chart(labels, rng) for labels in configurations)
        self.starts = [point for chart in charts if (point := chart.at(chart.start))]
        self.is_noisy, is_event = statistic.nature(self.starts[:: max(1, len(self.starts) // 4)])
        factor = CHOOSING.event_factor if is_event else 1
        self.count, self.glance = (
            max(count * factor, objective.band.fewest) if self.is_noisy else 1
            for count in (replicates, min(replicates, CHOOSING.glance))
        )

    def leaders(self, points: Sequence[Point], block: int, most: int, count: int) -> list[Point]:
        count = count if self.is_noisy else 1
        return sorted(points, key=lambda point: -self.statistic.score(point, block, count))[:most]

    def finalists(self, points: Sequence[Point], count: int, known: Sequence[Point] = ()) -> list[Point]:
        """The best few, after a first round on `count` replicates that the known points skip."""
        (first, longer), (last, _) = CHOOSING.races
        return self.leaders([*self.leaders(points, 0, first, count), *known], 1, last, longer * self.count)

    def near(self, points: Sequence[Point]) -> list[Point]:
        count = CHOOSING.zoomed * (CHOOSING.space_factor if self.region.spaces else 1)
        return zoom(self.region, points, count, self.rng)

    def points(self, leads: Leads) -> list[Point]:
        return [point for values in leads if (point := carried(self.region, values))]

    def instance(self, point: Point) -> Instance:
        return self.statistic.instance(point, self.is_noisy, len(self.starts))


def choose_instance(
    objective: Objective, replicates: int, leads: Leads, earlier: Instance | None, long_search: str = ""
) -> Instance:
    """Survey, climb from the leaders, and let the best compete on fresh replicates. None of those is ever judged.

    A long search has a name, which gives it random numbers of its own.
    """
    race = _Race(objective, replicates, f"{replicates}{long_search}", CHOOSING.long_survey if long_search else 1)
    region, given = race.region, race.points(leads)
    known = [region.restore(earlier.point)] if earlier else []
    is_hasty = long_search or (given and earlier)
    best = race.finalists(race.starts + race.near(given), race.glance if is_hasty else race.count, known + given)
    for _ in range(2 if long_search else bool(given)):  # a climb's first steps are too long for a narrow peak
        best = race.finalists(race.near(best + given), race.count, best[:2])
    budget = race.budget * (1 if race.is_noisy else CHOOSING.exact_factor) * (CHOOSING.long_climb if long_search else 1)
    search, ends = Search(region, lambda point: race.statistic.score(point, 2, race.count), budget // 2, race.rng), []
    while region.spaces and search.calls_left > budget // 4:
        ends.append(search.restart())
    starts = [point for point, _ in sorted(ends, key=lambda end: -end[1])[:1] if point] + best
    while search.calls_left > 0:
        ends.append(search.refine(starts[len(ends) % len(starts)] if len(ends) % 2 else starts[0]))
        starts[0] = max(ends, key=lambda end: end[1])[0] or starts[0]
    climbed = [point for point, _ in sorted(ends, key=lambda end: -end[1])[:2] if point]
    [winner] = race.leaders(climbed + best[:2] + known, 3, 1, CHOOSING.races[-1][1] * race.count)
    return race.instance(winner)


def follow_peak(objective: Objective, replicates: int, leads: Leads) -> Sighting:
    """A short search, around the leads from a neighbouring configuration and afresh."""
    race = _Race(objective, min(replicates, CHOOSING.glance), "followed", 1)
    given, surveyed = race.points(leads), race.finalists(race.starts, race.count)
    best = race.finalists(race.near(given + surveyed[:1]), race.count, surveyed[:1])
    followed, fresh = (race.statistic.score(points[0], 3, 8 * race.count) for points in (best, surveyed))
    # Older leads stay for a while: the way from them to the new ones shows how far, and where, the peak moves.
    kept = [race.instance(point).values for point in best[:3] + given[:4:3]]
    return Sighting(kept, bool(given) and followed - fresh > math.log(CHOOSING.clear_gain))


def compare_instances(objective: Objective, instances: Sequence[Instance], replicates: int) -> list[list[float]]:
    """The statistic at each instance, on each of 16 fresh blocks of replicates."""
    statistic = Statistic(objective, "compared")
    points = [statistic.region.restore(instance.point) for instance in instances]
    is_noisy = any(instance.is_noisy for instance in instances)
    count = max(2 * replicates, objective.band.fewest) if is_noisy else 1
    return [[statistic.value(point, block, count) for block in range(16)] for point in points]
