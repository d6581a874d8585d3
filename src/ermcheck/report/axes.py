"""An axis of a figure: its range, its ticks, and where a number falls on it."""

import math
from dataclasses import dataclass

import numpy as np

from ermcheck.models.risk import Array

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MOST_TICKS = 7
# A logarithmic axis spans at least this factor, so that noise on a flat ratio does not look like a trend.
LEAST_SPAN = 3.0


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are decimal logarithms on a logarithmic axis."""

    low: float
    high: float
    log: bool

    @classmethod
    def around(cls, values: Array, log: bool, margin: float) -> "Axis":
        shown = _transformed(values, log)
        shown = shown[np.isfinite(shown)]
        if log and not shown.size and np.isfinite(values).any():  # nothing is positive
            return cls.around(values, False, margin)
        low, high = (float(shown.min()), float(shown.max())) if shown.size else (0.0, 1.0)
        pad = margin * (high - low)
        if log and (margin or low == high):
            pad = max(pad, (math.log10(LEAST_SPAN) - high + low) / 2)
        elif high - low <= 1e-9 * abs(high):
            pad = abs(high) / 10 or 1.0
        return cls(low - pad, high + pad, log)

    def fractions(self, values: Array) -> Array:
        """From 0 at the low end to 1 at the high end. NaN for a gap, and for what a logarithm cannot show."""
        return (_transformed(values, self.log) - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        """Each tick's fraction and label."""
        values = self._log_ticks() if self.log else _round_numbers(self.low, self.high)
        sizes = np.abs(values[values != 0])
        scientific = bool(sizes.size) and (sizes.max() >= 1e6 or sizes.min() < 0.99e-3)
        return list(zip(self.fractions(values).tolist(), (_label(v, scientific) for v in values), strict=True))

    def _log_ticks(self) -> Array:
        powers = np.arange(max(math.floor(self.low), -307), min(math.ceil(self.high), 307) + 1)
        stride = math.ceil((self.high - self.low) / (MOST_TICKS - 1))
        for multiples in ([1], [1, 3], [1, 2, 5], [1, 2, 3, 5, 7]):
            values = np.outer(10.0 ** powers[powers % stride == 0], multiples).ravel()
            values = values[np.abs(self.fractions(values) - 0.5) <= 0.5]
            if len(values) >= 3:
                return values
        return _round_numbers(10**self.low, 10**self.high)


def _transformed(values: Array, log: bool) -> Array:
    return np.log10(np.where(values > 0, values, np.nan)) if log else values


def _round_numbers(low: float, high: float) -> Array:
    least = (high - low) / (MOST_TICKS - 0.5)
    step = next(step for step in np.array([1, 2, 5, 10]) * 10.0 ** math.floor(math.log10(least)) if step >= least)
    return step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)


def _label(value: float, scientific: bool) -> str:
    if not scientific or not value:
        return f"{value + 0.0:,.11g}".replace("-", "−")
    mantissa, power = f"{value:.10e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):.11g}×".replace("-", "−")
    return f"{factor}10{str(int(power)).translate(SUPERSCRIPTS)}"
