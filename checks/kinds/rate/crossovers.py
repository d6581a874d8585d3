"""Crossovers: with several limit scales, a path may climb all the way and still be bound for a level in range.

The excess risk of PCA is of order min(gap, 1/(n·gap)). At a small gap its ratio to 1/(n·gap) grows with n, but only
toward the level that it already has at a large gap.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.kinds.rate.path_tests import PathTest, State
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.rules import LAST_THIRD
from ermcheck.checks.kinds.rate.terms import Form


def is_catching_up(test: PathTest, near_half: Sequence[Sample]) -> bool:
    """Whether the ratio is higher in the near half than where the path starts, and the path does not end above that."""
    ratio, rungs = test.ratio, test.measured()[0]
    others = [sample for sample in ratio.measured(near_half) if sample not in rungs]
    if not others:
        return False
    levels, errors = ratio.levels(others), np.hypot(ratio.errors(others), ratio.errors(rungs[-1:]))
    start, end = ratio.levels([rungs[0], rungs[-1]])
    is_higher = levels > start + POLICY.higher_level
    return bool((is_higher & (end - levels < POLICY.same_level + POLICY.level_z * errors)).any())


def plateau_ahead(test: PathTest, peers: Sequence[PathTest]) -> list[Sample]:
    """For a path that climbs: the highest level that a flat peer has in the near half and keeps, as two samples."""
    ratio, rungs = test.ratio, test.measured()[0]
    # A path that falls and then rises may be a slope coming out from under a lower-order term.
    if ratio.surely_below(rungs[:1])[0] + POLICY.higher_level > ratio.surely_above(rungs[-1:])[0]:
        return []
    plateaus = []
    for samples in (peer.measured()[0] for peer in peers if peer.state is State.FLAT):
        if near := [sample for sample in samples if test.region.is_near(sample.at)]:
            plateaus.append([near[ratio.surely_above(near).argmax()], samples[-1]])
    return max(plateaus, key=lambda pair: ratio.surely_above(pair).min(), default=[])


def stays_under(test: PathTest, plateau: Sequence[Sample], fitted: Form | None) -> bool:
    """Against the fitted terms too, as a plateau may be high only because another term leads there."""
    ratio, end = test.ratio, test.measured()[0][-2:]
    return bool(plateau) and all(
        ratio.surely_below(end, form).max() <= ratio.surely_above(plateau, form).min() + POLICY.same_level
        for form in (None, fitted)
    )


def single_scale_peers(test: PathTest, peers: Sequence[PathTest]) -> dict[int, list[PathTest]]:
    """For a path that moves several scales: the paths of each scale alone."""
    moving = np.flatnonzero(test.path.direction)
    if len(moving) == 1:
        return {}
    alone = [peer for peer in peers if peer.is_needed and np.count_nonzero(peer.path.direction) == 1]
    return {int(axis): [peer for peer in alone if peer.path.direction[axis]] for axis in moving}


def is_explained_by(test: PathTest, alone: Mapping[int, Sequence[PathTest]], form: Form | None) -> bool:
    """Whether half of the path's late rise is one that its scales have on their own, on paths that end level."""
    flat = {axis: [peer for peer in peers if _ends_level(peer, form)] for axis, peers in alone.items()}
    rises = [min(_rise_beside(test, peer, axis, form) for peer in flat[axis]) for axis in flat if flat[axis]]
    return sum(max(0, rise) for rise in rises) > POLICY.explained_share * _late_rise(test, form)


def adds_up(test: PathTest, alone: Mapping[int, Sequence[PathTest]], form: Form | None) -> bool:
    """Whether the path's late rise is no more than the sum of its scales' own, to within their noise.

    Two bounded curves, one falling early and one rising late, can add up to a curve that looks like a trend.
    """
    if not alone or not all(peers and all(peer.is_readable for peer in peers) for peers in alone.values()):
        return False

    def at_most(peer: PathTest, axis: int) -> float:
        return _rise_beside(test, peer, axis, form) + POLICY.level_z * math.sqrt(2) * peer.error

    theirs = sum(min(at_most(peer, axis) for peer in peers) for axis, peers in alone.items())
    return _late_rise(test, form) < theirs + POLICY.unexplained_rise


def _late_rungs(test: PathTest) -> list[Sample]:
    rungs = test.measured()[0]
    return [rungs[len(rungs) // 2], rungs[-1]]


def _late_rise(test: PathTest, form: Form | None) -> float:
    """From the middle of the path to its end."""
    return float(np.diff(test.ratio.levels(_late_rungs(test), form))[0])


def _rise_beside(test: PathTest, peer: PathTest, axis: int, form: Form | None) -> float:
    """The rise on one scale's own path, over the values that the scale takes on the far half of `test`."""
    samples = peer.measured()[0]
    ends, places = ([test.region.point(s.at)[axis] for s in each] for each in (_late_rungs(test), samples))
    return float(np.diff(np.interp(ends, places, test.ratio.levels(samples, form)))[0])


def _ends_level(test: PathTest, form: Form | None) -> bool:
    """Against the form in which its rise is measured. One that was found flat gets the benefit of its noise."""
    if not test.is_readable:
        return False
    slope, error = test.slope(*LAST_THIRD, form)
    if test.state is State.FLAT:
        return form is None or slope - POLICY.level_z * error < POLICY.explaining_slope
    return slope < POLICY.resolution
