"""Lines through the part of the range where the event is rare. One steered walk measures a whole line.

For a quantile, a line runs along a scale of the statistic that the function ignores. For a bool it runs along the
scale that makes the event rare, and the walk comes to it from where the event is common.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.claims.scales import Choices, Range
from ermcheck.checks.claims.scope import Scope

Commonness = Callable[[Configuration], float]  # grows with the event's probability, as its log does
STOPS = 13  # configurations that are measured on one line
_STEPS = 400  # of a route, along each of its legs


class Density(NamedTuple):
    """How many lines there are."""

    each: tuple[int, int, int]  # for a combination of choices, by the number of ranges that they do not run along
    most: int  # over all the combinations, though each gets two


WALKED = Density((1, 5, 8), 24)
SCOUTED = Density((1, 24, 48), 96)  # the walked ones among them


def grouped(scope: Scope, samples: Sequence[Sample], along: Sequence[str]) -> list[list[Sample]]:
    """The samples that differ only in these scales."""
    groups = defaultdict(list)
    for sample in samples:
        groups[repr([sample.at[name] for name in scope.scales if name not in along])].append(sample)
    return list(groups.values())


def spread_out(scope: Scope, samples: Sequence[Sample], along: Sequence[str], density: Density) -> list[list[Sample]]:
    """A few groups for each combination of choices: the first sample's, then each as far as can be from the rest."""
    across = [name for name in scope.ranges if name not in along]
    combinations = grouped(scope, samples, [*scope.ranges, *along])
    count = density.each[min(len(across) + (not along), 2)]
    chosen = []
    for members in combinations:
        groups = grouped(scope, members, along)
        points = np.array([[scope.ranges[name].fraction(group[0].at[name]) for name in across] for group in groups])
        distances = np.full(len(groups), np.inf)
        for _ in range(min(count, len(groups), max(2, density.most // len(combinations)))):
            chosen.append(groups[furthest := int(distances.argmax())])
            distances = np.minimum(distances, np.linalg.norm(points - points[furthest], axis=1))
    return chosen


def stops_through(scope: Scope, at: Configuration, along: Sequence[str]) -> list[Configuration]:
    """Evenly spaced configurations that differ from this one only in these ranges, which move together."""
    ranges = {name: scope.ranges[name] for name in along if name in scope.ranges}
    return [{**at, **{name: scale.at(x) for name, scale in ranges.items()}} for x in np.linspace(0, 1, STOPS).tolist()]


def driving_scale(scope: Scope, at: Configuration, commonness: Commonness) -> list[str]:
    """The one scale, if any, along which a bool is followed from this configuration.

    A real scale is usually a threshold, whose events are nested, so it is preferred to a count, which changes the
    number of draws.
    """
    merits = {}
    for name, scale in scope.scales.items():
        labels = (
            list(scale.values) if isinstance(scale, Choices) else [scale.at(x) for x in np.linspace(0, 1, 5).tolist()]
        )
        if len(labels) > 1 and all(isinstance(label, int | float) for label in labels):
            heights = [commonness(each) for label in labels if scope.allows(each := {**at, name: label})]
            span = max(heights) - min(heights) if heights else 0
            is_real = any(isinstance(label, float) for label in labels)
            merits[name] = (span > 1, is_real, span) if span or isinstance(scale, Range) else None
    ranked = {name: merit for name, merit in merits.items() if merit}
    return [max(ranked, key=ranked.__getitem__)] if ranked else []


def route_through(
    scope: Scope, stops: Sequence[Configuration], along: Sequence[str], commonness: Commonness, origin: Configuration
) -> list[Configuration]:
    """Closely spaced configurations, from where the event is common through all the stops.

    If the line holds no such place, the route comes to it straight from the `origin`.
    """
    line = list(stops)
    for name in along:
        scale = scope.scales[name]
        labels = scale.values if isinstance(scale, Choices) else map(scale.at, np.linspace(0, 1, _STEPS).tolist())
        line = [{**stops[0], name: label} for label in sorted({*labels, *(stop[name] for stop in stops)})]
        line = list(filter(scope.allows, line))
        # The event may be commonest in the middle, so each stop's side of the peak is what counts.
        coarse = [*range(0, len(line), max(1, len(line) // 16)), len(line) - 1]
        peak = max(coarse, key=lambda index: commonness(line[index]))
        is_onward = line.index(stops[0]) > peak or peak == 0
        line = line[peak:] if is_onward else line[peak::-1]
    if commonness(line[0]) >= min(math.log(0.01), commonness(origin) - 1):
        return line
    start, end = scope.fractions(origin), scope.fractions(line[0])
    way = (scope.at(start + x * (end - start)) for x in np.linspace(0, 1, _STEPS))
    distinct = {repr(at): at for at in way if at not in line[:1]}
    return [*filter(scope.allows, distinct.values()), *line]
