"""The two questions about a path: does its ratio grow, and is it flat? docs/verdicts.md gives each rule's case.

Each has a main rule, on the posterior of the lasting slope. That posterior gives some weight to very odd shapes, which
only a great many replicates can exclude. So each has plain rules too, which read the measured slopes, and ask only
that the posterior does not object.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ermcheck.checks.inference.trends import Trend, slope_weights
from ermcheck.checks.kinds.rate.path_tests import PathTest
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.terms import Form
from ermcheck.models.risk import Array

# Stretches of a path, as shares of the way along it.
WHOLE, NEAR_HALF, FAR_HALF, LATER_HALF = (0, 1), (0, 1 / 2), (1 / 2, 1), (1 / 3, 5 / 6)
MIDDLE_THIRD, LAST_THIRD, LAST_QUARTER, LAST_SIXTH = (1 / 3, 2 / 3), (2 / 3, 1), (3 / 4, 1), (5 / 6, 1)

_ZERO = 1e-6  # a slope just above the posterior's atom


@dataclass(frozen=True)
class Slope:
    value: float
    error: float

    def at_most(self, z: float) -> float:
        return self.value + z * self.error

    def at_least(self, z: float) -> float:
        return self.value - z * self.error


class PathRules:
    """The rules, for a path's ratio to one form of the formula. A `tolerance` replaces the policy's slopes."""

    def __init__(self, test: PathTest, form: Form | None, tolerance: float | None) -> None:
        self._test, self._form, self._tolerance = test, form, tolerance
        samples, distances = test.measured()
        self._levels, self._noise = test.ratio.levels(samples, form), test.noise()
        self._weights = partial(slope_weights, tuple(distances.tolist()))

    @cached_property
    def trend(self) -> Trend:
        return self._test.trend(self._form, self._tolerance)

    @property
    def chance_of_growth(self) -> float:
        return self.trend.chance_over(self._tolerance or POLICY.flat_slope)

    def grows(self, paths: int) -> bool:
        """Growth: the ratio is surely unbounded, and probably steeper than flat. The `paths` share one error budget."""
        is_sure = self._chance_of_none < POLICY.error_budget / max(paths, POLICY.fewest_shares)
        if is_sure and self.chance_of_growth > POLICY.probably and not (self._is_dying_away() or self._only_rebounds()):
            return True
        return self._test.floor is None and (self._rises_steadily() or self._ends_rising())

    def grows_steeply(self) -> bool:
        """Steep growth in a table. A few seeds cannot exclude every bounded shape, but can show a gross fault."""
        far = self._slope(FAR_HALF)
        is_steep = far.value > POLICY.steep_slope and far.at_least(POLICY.likely_z) > self._flat_slope
        allowed = POLICY.table_error if far.error > POLICY.sharp_error else POLICY.sharp_table_error
        return is_steep and self._chance_of_none < allowed

    @property
    def ends_flattening(self) -> bool:
        """Its last step has under half of the slope that it had, though that may be noise."""
        return self._slope(LAST_SIXTH).value < POLICY.kept_by_last_step * self._slope(LATER_HALF).value

    def is_flat(self) -> bool:
        """Flatness: a lasting slope as large as the resolution would have shown, and a smaller one is unlikely."""
        if self._keeps_falling():
            return True
        resolution = self._tolerance or POLICY.resolution
        if self._slope(LAST_THIRD).at_least(POLICY.plain_z) > resolution:
            return False  # whatever shape fits best, it has been seen to rise this late
        wary = self.trend.expecting_large_terms(POLICY.wariness) if self._may_hide_a_slope else self.trend
        missed = wary.chance_over(resolution)
        if missed < (POLICY.nearly_sure if self._may_hide_a_slope else POLICY.no_objection) and self._ends_level():
            return True
        if self.trend.chance_under(self._tolerance or POLICY.small_slope) - self.trend.unsettled < POLICY.probably:
            return False
        if self._may_hide_a_slope:
            ends_level = self._slope(LAST_SIXTH).at_most(POLICY.rough_z) < self._level_slope
            return missed < POLICY.missed_growth and ends_level
        return missed < POLICY.missed_growth or (missed < POLICY.nearly_sure and self._far_half_is_level())

    def _is_dying_away(self) -> bool:
        """A steep rise that has lost most of its slope. What is left may be a second, slower lower-order term."""
        end, steepest = self._slope(LAST_QUARTER), max(self._slope(half).value for half in (NEAR_HALF, LATER_HALF))
        has_flattened = end.value < min(POLICY.flattening * steepest, self._slope_of_small_terms)
        return has_flattened and steepest > POLICY.steep_rise

    def _only_rebounds(self) -> bool:
        """It ends below its start, and has risen from its lowest point by no more than a wobble could."""
        first, last = self._levels[[0, -1]]
        return bool(first > last and last - self._levels.min() < POLICY.wobble_swing)

    def _rises_steadily(self) -> bool:
        """It keeps its slope, and gains more than a wobble could give."""
        steep = max(self._tolerance or 0, POLICY.resolution)
        far, last = self._slope(FAR_HALF), self._slope(LAST_THIRD)
        kept = self._contrast(self._weights(*FAR_HALF) - POLICY.kept_by_half * self._weights(*NEAR_HALF))
        return (
            min(far.at_least(POLICY.sure_z), last.at_least(POLICY.rough_z)) > steep
            and kept.at_least(POLICY.likely_z) > 0
            and last.value > POLICY.kept_by_third * self._slope(MIDDLE_THIRD).value
            and self._slope(WHOLE).at_least(POLICY.sure_z) * self._test.path.length > POLICY.whole_rise
            and self._chance_of_none < POLICY.weak_objection
        )

    def _ends_rising(self) -> bool:
        """On a long path: it still rises at the end, faster than any small lower-order term could make it."""
        path = self._test.path
        wobbles = int(np.count_nonzero(path.direction))  # a scale may bring a whole one, however slowly it moves
        return (
            path.length > POLICY.long_path
            and self._test.ends_late
            and self._test.is_dense  # on every other rung, a quick wobble can look like a steady rise
            and self._slope(FAR_HALF).at_least(POLICY.plain_z) * path.length / 2 > wobbles * POLICY.far_rise
            and self._slope(LAST_QUARTER).at_least(POLICY.plain_z) > self._slope_of_small_terms
            and self.chance_of_growth > POLICY.some_suspicion
        )

    def _keeps_falling(self) -> bool:
        """It needs no posterior, so it serves a curve that fits no shape, as when small integers make it ragged."""
        highest = max(self._slope(third).at_most(POLICY.sure_z) for third in (MIDDLE_THIRD, LAST_THIRD))
        return highest < -POLICY.plain_fall and not self._turns_up(POLICY.rough_z)

    def _ends_level(self) -> bool:
        end, before = self._slope(LAST_QUARTER), self._slope(LATER_HALF)
        if self.trend.unsettled > POLICY.no_objection and before.at_most(POLICY.plain_z) > self._level_slope:
            return False  # a late drop may just interrupt a rise
        # A fall that is flattening must be over before it shows what it has hidden.
        expected = abs(end.value) if self._may_hide_a_slope else end.value + self._bend(MIDDLE_THIRD, LAST_THIRD)
        is_level = expected + POLICY.plain_z * end.error < self._level_slope
        return is_level and not self._turns_up(0 if self._may_hide_a_slope else POLICY.rough_z)

    def _turns_up(self, z: float) -> bool:
        """Its last sixth rises, by z standard errors. That may be the start of a lasting slope."""
        return self._slope(LAST_SIXTH).at_least(z) >= POLICY.upturn_share * self._level_slope

    def _far_half_is_level(self) -> bool:
        highest = self._slope(FAR_HALF).at_most(POLICY.plain_z) + self._bend(NEAR_HALF, FAR_HALF)
        return highest < self._level_slope and self._slope(LAST_THIRD).at_most(POLICY.rough_z) < self._level_slope

    @cached_property
    def _may_hide_a_slope(self) -> bool:
        """A hidden slope: where a steep fall is seen to flatten, a dying term may just be cancelling a slope."""
        fall = min(self._slope(half).value for half in (NEAR_HALF, LATER_HALF))
        return fall < -POLICY.steep_fall and self._slope(LAST_THIRD).at_most(POLICY.hint_z) > POLICY.flattening * fall

    def _bend(self, earlier: tuple[float, float], later: tuple[float, float]) -> float:
        """A slope that has been gaining is expected to gain a little more."""
        return POLICY.further_bend * max(0, self._slope(later).value - self._slope(earlier).value)

    @property
    def _slope_of_small_terms(self) -> float:
        """The most that they can give at the end. Each scale that moves brings its own."""
        return (self._tolerance or 0) + sum(self._test.path.direction) * POLICY.end_slope * self._test.shortness

    @property
    def _chance_of_none(self) -> float:
        return self.trend.chance_under(self._tolerance or _ZERO)

    @property
    def _flat_slope(self) -> float:
        return self._tolerance or POLICY.flat_slope

    @property
    def _level_slope(self) -> float:
        resolution = self._tolerance or POLICY.resolution
        return POLICY.level_share * resolution * self._test.unit(self._tolerance)

    def _slope(self, stretch: tuple[float, float]) -> Slope:
        return self._contrast(self._weights(*stretch))

    def _contrast(self, weights: Array) -> Slope:
        return Slope(float(weights @ self._levels), float(np.sqrt(weights @ self._noise @ weights)))
