"""Points around a few leads, at all distances. They find a peak that has since narrowed or moved."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ermcheck.checks.search.region import Point, Region

_DECADES = 7  # of distances, below the size of the region


def carried(region: Region, values: Mapping[str, Any]) -> Point | None:
    """The point nearest to values that may come from another region. None if a member has the wrong shape."""
    scope = region.scope
    labels = {
        name: scope.ranges[name].clip(float(values[name])) if name in scope.ranges else scale.at(0)
        for name, scale in scope.scales.items()
    }
    arrays = {name: (space.at(labels), np.array(values[name], dtype=float)) for name, space in region.spaces.items()}
    if not all(space.fits(array) for space, array in arrays.values()):
        return None
    return Point(labels, {name: space.project(array) for name, (space, array) in arrays.items()})


def zoom(region: Region, leads: Sequence[Point], count: int, rng: np.random.Generator) -> list[Point]:
    """The leads, and `count` points near them. The first leads get the most.

    A third lie on a line through two leads, a third about as far from one as the other is, and a third at any distance.
    """
    points: list[Point | None] = list(leads)
    for number in range(count if leads else 0):
        lead, other = leads[int(len(leads) * rng.random() ** 2)], leads[int(rng.integers(len(leads)))]
        stretch, nearby, anywhere = rng.uniform(-1, 2), 10 ** rng.uniform(-1, 0.3), 10 ** rng.uniform(-_DECADES, 0)
        values, others = ({**point.labels, **point.arrays} for point in (lead, other))
        for name in (*region.scope.ranges, *region.spaces):
            here, scale = np.asarray(values[name]), region.scope.ranges.get(name)
            gap = here - others[name] if here.shape == np.shape(others[name]) else np.zeros(1)
            size = abs(scale.end - scale.start) if scale else _size(here) or 1.0
            if gap.any() and number % 3 == 0:
                values[name] = here + stretch * gap
            else:
                width = nearby * _size(gap) if gap.any() and number % 3 == 1 else anywhere * size
                values[name] = here + width * rng.standard_normal(here.shape)
        points.append(carried(region, values))
    return [point for point in points if point]


def _size(array: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(array, dtype=float))))
