"""Kinks that the function has and its claimed derivative lacks. A scan finds them, and a zoom places them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ermcheck.checks.kinds.derivatives.lines import Line
from ermcheck.checks.kinds.derivatives.pairs import Pair
from ermcheck.models.risk import Array


@dataclass(frozen=True)
class Scanning:
    points: int = 96  # on one chord
    random_chords: int = 2
    axis_chords: int = 4
    kinks: int = 6  # followed in all
    prominence: float = 30  # a kink's differences are so many times those around it
    order: int = 6  # of those differences
    zooms: int = 8  # each divides the spacing by 4


SCANNING = Scanning()


@dataclass(frozen=True, eq=False)
class Kink:
    line: Line
    place: float  # along the line, to within the spacing
    spacing: float
    component: int
    # In the slope of f, for a bound; otherwise in the derivative that is claimed. It is zero unless it stayed the
    # same while the spacing fell.
    jump: float

    @property
    def point(self) -> Array:
        return np.asarray(self.line.at(np.array([self.place]))[0])

    def sides(self) -> Array:
        return self.line.at(self.place + self.spacing * np.array([-5.0, 5.0]))


def find_kinks(pair: Pair, rng: np.random.Generator, point: Array | None) -> list[Kink]:
    kinks: list[Kink] = []
    for line, low, high in _chords(pair, rng, point):
        count = SCANNING.points * (4 if len(line.point) == 1 else 1)
        spacing = (high - low) / count
        places = low + spacing * (np.arange(count) + rng.uniform(0.1, 0.9))
        values = pair.sources(line, line.at(places))
        for peak, k in _peaks(pair, line, places, values):
            if len(kinks) < SCANNING.kinks:
                kinks.append(_zoomed(pair, line, places[peak], spacing, k, (places[0], places[-1])))
    return kinks


def _chords(pair: Pair, rng: np.random.Generator, point: Array | None) -> Iterator[tuple[Line, float, float]]:
    geometry, d = pair.geometry, len(pair.geometry.units)
    origin = geometry.domain.project(np.zeros(d))
    for number in range(1 if d == 1 else SCANNING.random_chords + min(d, SCANNING.axis_chords)):
        is_axis = number >= SCANNING.random_chords
        # The first goes through the origin, where a norm has its only kink.
        x = point if point is not None else origin if not number and d > 1 else geometry.domain.spread(rng, 4)[0]
        weights = geometry.axis(rng.integers(d) if d > SCANNING.axis_chords else number % d) if is_axis else None
        line = geometry.line(x, geometry.random_weights(rng) if weights is None else weights)
        low, high = geometry.chord(line)
        if point is not None:
            low, high = -line.room / 100, line.room / 100
        if line.room:
            yield line, low, high


def _peaks(pair: Pair, line: Line, places: Array, values: Array) -> Iterator[tuple[int, int]]:
    """The most prominent points, with their components, but for those that a kink in the claim explains."""
    half, spacing = SCANNING.order // 2, places[1] - places[0]
    changes = np.abs(np.diff(values, SCANNING.order, axis=0))
    around = np.median(sliding_window_view(np.pad(changes, ((12, 12), (0, 0)), mode="reflect"), 25, axis=0), axis=-1)
    rounding = 2**SCANNING.order * pair.source.epsilon * np.abs(values).max() + 1e-300
    prominence = changes / (around + rounding)
    for _ in range(3):
        peak, k = map(int, np.unravel_index(prominence.argmax(), prominence.shape))
        if prominence[peak, k] <= SCANNING.prominence:
            return
        prominence[max(peak - half - 1, 0) : peak + half + 2] = 0
        claims = pair.claims(line, line.at(places[peak : peak + SCANNING.order + 1]))[0][:, k]
        known = np.abs(np.diff(claims, SCANNING.order - pair.order)).max() * spacing**pair.order
        if pair.sign or changes[peak, k] > 4 * known:
            yield peak + half, k


def _zoomed(pair: Pair, line: Line, place: float, spacing: float, k: int, ends: tuple[float, float]) -> Kink:
    jumps, steady = [0.0], None
    for _ in range(SCANNING.zooms):
        places = place + spacing / 4 * np.arange(-20, 21)
        places = places[(ends[0] <= places) & (places <= ends[1])]
        values = pair.sources(line, line.at(places))[:, k]
        changes = np.abs(np.diff(values, SCANNING.order))
        noise = np.median(changes) + 2**SCANNING.order * pair.source.epsilon * np.abs(values).max()
        peak = int(changes.argmax()) + SCANNING.order // 2
        if changes.max() <= SCANNING.prominence * noise:
            break
        place, spacing = places[peak], spacing / 4
        order = pair.order - bool(pair.sign)
        slopes = np.diff(values, order) / spacing**order
        jumps.append(float(slopes[peak + 3 - order] - slopes[peak - 3]))
        # A curvature would add to the slope in proportion to the spacing.
        if abs(jumps[-1] - jumps[-2]) < 0.1 * abs(jumps[-1]):
            steady = Kink(line, float(place), float(spacing), k, jumps[-1])
    return steady or Kink(line, float(place), float(spacing), k, 0.0)


def breaks_the_bound(pair: Pair, kink: Kink) -> bool:
    """Whether the slope jumps by more than a bound on the curvature allows over so short a stretch."""
    if not (pair.sign and kink.jump):
        return False
    bound = np.abs(pair.claims(kink.line, kink.line.at(kink.place + kink.spacing * np.arange(-3, 4)))[0]).max()
    return bool(pair.sign * kink.jump > 60 * kink.spacing * bound)


def gradient_jump(pair: Pair, rng: np.random.Generator) -> Kink | None:
    """For a claimed Hessian: a place where the gradient jumps, which is a kink that breaks it as a bound either way."""
    above, below = (replace(pair, sign=sign) for sign in (1, -1))
    kinks = find_kinks(above, rng, None)
    return next((kink for kink in kinks if breaks_the_bound(above, kink) or breaks_the_bound(below, kink)), None)
