"""Interval arithmetic on arrays, rounded outward. NaN stands for "unknown", and fails every comparison."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ermcheck.models.domains import Mask
from ermcheck.models.risk import Array

EPSILON = 2.0**-52  # twice the relative error of one rounding
TINY = 1e-300  # covers underflow


@dataclass(frozen=True, eq=False, slots=True)
class Interval:
    """The real numbers from `low` to `high`, entry by entry. Operations broadcast as NumPy's do."""

    low: Array
    high: Array

    __array_ufunc__ = None  # so that `array * interval` comes here

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, key: Any) -> "Interval":
        return Interval(self.low[key], self.high[key])

    def reshape(self, *shape: int) -> "Interval":
        return Interval(self.low.reshape(shape), self.high.reshape(shape))

    def transpose(self, *axes: int) -> "Interval":
        return Interval(self.low.transpose(axes), self.high.transpose(axes))

    @property
    def middle(self) -> Array:
        return (self.low + self.high) / 2

    @property
    def radius(self) -> Array:
        """Half of the width, roughly: for choices, not for bounds."""
        return (self.high - self.low) / 2

    @property
    def magnitude(self) -> Array:
        return np.maximum(-self.low, self.high)

    @property
    def excludes_zero(self) -> Mask:
        return (self.low > 0) | (self.high < 0)

    def within(self, other: "Interval") -> Mask:
        """Whether each box, along the last axis, lies in the interior of the other."""
        return np.all((other.low < self.low) & (self.high < other.high), axis=-1)

    def where(self, known: Mask) -> "Interval":
        """Unknown wherever `known` is false."""
        if known.all():
            return self
        return Interval(np.where(known, self.low, np.nan), np.where(known, self.high, np.nan))

    def __and__(self, other: "Interval") -> "Interval":
        """The best of two enclosures of one quantity, either of which may be unknown."""
        return Interval(np.fmax(self.low, other.low), np.fmin(self.high, other.high))

    def __abs__(self) -> "Interval":
        return Interval(np.maximum(np.maximum(self.low, -self.high), 0), self.magnitude)

    def __neg__(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def __add__(self, other: "Interval | ArrayLike") -> "Interval":
        other = exactly(other)
        return outward(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval | ArrayLike") -> "Interval":
        return self + -exactly(other)

    def __rsub__(self, other: ArrayLike) -> "Interval":
        return -self + other

    def __mul__(self, other: "Interval | ArrayLike") -> "Interval":
        other = exactly(other)
        if other.low is other.high:
            a, b = self.low * other.low, self.high * other.low
            return outward(np.minimum(a, b), np.maximum(a, b))
        a, b, c, d = self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high
        return outward(np.minimum(np.minimum(a, b), np.minimum(c, d)), np.maximum(np.maximum(a, b), np.maximum(c, d)))

    def __pow__(self, power: int) -> "Interval":
        if power < 0:
            return outward(1 / self.high, 1 / self.low).where(self.excludes_zero) ** -power
        if power % 2:
            return self if power == 1 else self ** (power - 1) * self
        size = abs(self ** (power // 2))
        return outward(size.low * size.low, size.high * size.high)

    def __matmul__(self, other: "Interval | ArrayLike") -> "Interval":
        """By midpoints and radii. A sum of k products errs by under k·EPSILON of their sizes, in any order."""
        other = exactly(other)
        error = (self.low.shape[-1] + 4) * EPSILON
        (a, r), (b, s) = self.centred(), other.centred()
        spread = r @ (np.abs(b) + s) + np.abs(a) @ (s + error * np.abs(b) + TINY)
        return around(a @ b, spread * (1 + error))

    def __rmatmul__(self, other: ArrayLike) -> "Interval":
        return exactly(other) @ self

    __radd__, __rmul__ = __add__, __mul__

    def centred(self) -> tuple[Array, Array]:
        """A centre, and a radius that surely reaches both ends."""
        centre = self.middle
        return centre, np.maximum(self.high - centre, centre - self.low) * (1 + 2 * EPSILON)

    def sum(self) -> "Interval":
        """Along the last axis."""
        return (self @ np.ones((self.low.shape[-1], 1)))[..., 0]


def exactly(value: Interval | ArrayLike) -> Interval:
    if isinstance(value, Interval):
        return value
    array = np.asarray(value, dtype=float)
    return Interval(array, array)


def outward(low: Array, high: Array, ulps: float = 1) -> Interval:
    """Ends that were computed to within `ulps` units in the last place, moved apart to cover that and this step."""
    room = np.maximum(-low, high)
    room *= (ulps + 1) * EPSILON
    room += TINY
    return Interval(low - room, high + room)


def around(centre: Array, radius: Array) -> Interval:
    return outward(centre - radius, centre + radius)


def join(parts: list[Interval], axis: int = 0) -> Interval:
    return Interval(np.concatenate([p.low for p in parts], axis), np.concatenate([p.high for p in parts], axis))
