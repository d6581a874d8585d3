"""Where a noisy gap is heading: Richardson extrapolation, when the rate of approach is not known.

The gap is modelled as its limit, plus one or two terms that die away, plus noise. Given the terms' shapes the model
is linear and Gaussian, so its evidence is a bell curve in the limit. The models are averaged (Hoeting, Madigan,
Raftery and Volinsky, 1999), and a ratio of their evidence may be watched as the data grow (Ville's inequality).

Gaps are in units of the smallest violation that matters, so that one prior serves means, laws and thresholds.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from ermcheck.checks.inference.approaches import Shares, ways_to_close
from ermcheck.models.risk import Array


@dataclass(frozen=True)
class ApproachPolicy:
    """How far the shapes are trusted, the prior on a wrong limit, and the odds that a verdict takes."""

    # A shape fits a real curve only up to some share of the curve's own movement from rung to rung.
    misfits: Shares = ((0.01, 0.6), (0.06, 0.25), (0.3, 0.12), (1.0, 0.03))
    # What a shape leaves for beyond the range is doubted, by a share within these bounds: the slower, the more.
    least_doubt: float = 0.04
    most_doubt: float = 1.0
    most_doubt_in_support: float = 0.2  # a wrong shape seldom lands on the claimed limit by chance
    doubtful_power: float = 0.11  # the doubt is the square of this over the shape's power
    wrong_limits: Shares = ((1.5, 0.6), (6.0, 0.25), (30.0, 0.15))  # the spread of a wrong claim's gap
    visible_movement: float = 6.0  # standard errors, before a rate of approach is given
    drift: float = 0.5  # a growing gap that drifts less than this does not matter
    turning_z: float = 2.5  # standard errors by which the last gap is nearer zero, if it has begun to turn
    bending_z: float = 1.0  # and by which it falls short of the straight line through the gaps before it
    negligible: float = 0.02  # a gap that is never held against a claim
    odds_to_support: float = 150.0
    odds_to_support_a_level: float = 40.0  # of a law, whose support needs twenty of them at once
    odds_to_refute: float = 1e4
    odds_at_last: float = 300.0  # once no more can be drawn, and so at a single look
    suspicious_odds: float = 10.0


POLICY = ApproachPolicy()
_FINEST = POLICY.negligible / 20  # a change in the gap that means nothing, even without noise
_BETWEEN_POWERS = 1.15  # the true power may lie this far from the nearest one that is tried


@dataclass(frozen=True)
class Approach:
    """The evidence for each value of the limit: a sum of bell curves, one for each model."""

    log_masses: Array
    means: Array
    errors: Array  # if the model's shape held for ever
    left: Array  # what its leading term surely has still to lose at the end of the range
    powers: Array  # of that term there; negative if the gap grows without end
    may_refute: np.ndarray  # a model may not if the gap is still heading for zero, and it says so only from far away
    is_heading_in: np.ndarray  # whether that term takes the gap toward zero, and the gap is seen to go there
    drifts: Array  # how far a growing term would move along the path again, at its last pace
    movement: float  # of the gap along the path, in standard errors
    is_turning: bool  # toward zero, at the very end of the range

    def log_odds_against(self, low: float, high: float) -> float:
        """That the limit lies outside an interval, and not at the best place inside it."""
        if self.is_turning:  # a turn that has only begun does not show where it will stop
            return -math.inf
        errors = self._doubted(POLICY.most_doubt)
        inside = self._evidence(self.means - self.means.clip(low, high), errors)
        return float(special.logsumexp(self._posterior(errors)[0][self.may_refute])) - inside

    def log_odds_for(self, low: float, high: float, margin: float) -> float:
        """That the limit lies in an interval, and not a margin or more from zero beyond either of its finite ends."""
        errors = self._doubted(POLICY.most_doubt_in_support)
        room = np.minimum(margin - self.means, margin + self.means if low > -math.inf else math.inf).clip(0)
        growing = special.logsumexp(self._posterior(errors)[0][self.drifts > POLICY.drift * margin].ravel())
        inside = self._evidence(self.means - self.means.clip(low, high), errors)
        return inside - float(np.logaddexp(self._evidence(room, errors), growing))

    @property
    def is_growing(self) -> bool:
        """Or leaving zero so steadily that no end is in sight."""
        is_leaving = ~self.is_heading_in & (self.left > 1) & (self.powers < POLICY.doubtful_power)
        return bool(
            special.softmax(self._posterior(self.errors)[0])[(self.drifts > POLICY.drift) | is_leaving].sum() > 0.5
        )

    def interval(self) -> tuple[float, float, float]:
        """The limit's posterior median and its 95% interval, under a smooth prior that has no atom at zero."""
        logs, means, errors = (part[self.powers > 0] for part in self._posterior(self._doubted(POLICY.most_doubt)))
        weights = special.softmax(logs)
        weights, means, errors = (part[weights > 1e-7] for part in (weights, means, errors))
        ends = (means - 6 * errors).min(), (means + 6 * errors).max()

        def excess(x: float, share: float) -> float:
            return float(weights @ special.ndtr((x - means) / errors)) - share

        # A little wider than asked, as the drawing stopped when the data looked clear.
        median, low, high = (optimize.brentq(excess, *ends, args=(share,)) for share in (0.5, 0.02, 0.98))
        return median, low, high

    def power(self) -> tuple[float, float, float] | None:
        """The power at which the gap closes, with its 95% interval. None if it has not been seen to move."""
        if self.movement < POLICY.visible_movement or self.is_growing:
            return None
        weights = special.softmax(self._posterior(self.errors)[0]).sum(axis=1) * (self.powers > 0)
        median, low, high = np.quantile(self.powers, (0.5, 0.025, 0.975), weights=weights, method="inverted_cdf")
        return float(median), float(low) / _BETWEEN_POWERS, float(high) * _BETWEEN_POWERS

    def _doubted(self, most: float) -> Array:
        # A gap that is not closing will not start to because its shape is doubted.
        ceilings = np.where(self.is_heading_in, most, POLICY.most_doubt_in_support)
        doubt = np.clip((POLICY.doubtful_power / self.powers) ** 2, POLICY.least_doubt, ceilings)
        return np.hypot(self.errors, doubt * self.left)

    def _evidence(self, distances: Array, errors: Array) -> float:
        """For a limit that lies so far from each model's own."""
        return float(
            special.logsumexp((self.log_masses - np.log(errors) - (distances / errors) ** 2 / 2)[self.powers > 0])
        )

    def _posterior(self, errors: Array) -> tuple[Array, Array, Array]:
        """Log weights, means and errors, by model and by the spread of the prior on the limit."""
        spreads, shares = np.array(POLICY.wrong_limits).T
        # The widest prior stretches to hold a claim that is wrong by any amount.
        spreads[-1] = max(spreads[-1], abs(self.means[self.log_masses.argmax()]))
        means, errors = self.means[:, None], errors[:, None]
        total = errors**2 + spreads**2
        logs = self.log_masses[:, None] + np.log(shares / np.sqrt(total)) - means**2 / total / 2
        return logs, means * spreads**2 / total, errors * spreads / np.sqrt(total)


def extrapolate(logs: Array, gaps: Array, noise: Array) -> Approach:
    """`gaps` are estimates at increasing `logs` of the scale that goes to infinity, and `noise` is their covariance."""
    priors, powers, levels_off, shapes = ways_to_close(tuple(np.round(logs, 3)))
    count, variances = len(gaps), np.diag(noise)
    movement = _movement(gaps, variances)
    # A term's size has a wide prior, which the movement of the gap sets.
    size = max(float(np.ptp(gaps)), 2 * abs(gaps[-1]), 2.0)
    columns = np.concatenate([size * shapes, np.broadcast_to([np.ones(count), gaps], (len(priors), 2, count))], axis=1)
    parts = []
    for misfit, share in POLICY.misfits:
        unexplained = (misfit * movement) ** 2 + _FINEST**2 + 1e-9 * variances
        root = np.linalg.cholesky(noise + np.diag(unexplained))
        whitened = (columns @ np.linalg.inv(root).T).transpose(0, 2, 1)
        # With the prior as two more rows, one QR factorisation integrates out both terms.
        augmented = np.concatenate([whitened, np.broadcast_to(np.eye(2, 4), (len(priors), 2, 4))], axis=1)
        r = np.asarray(np.linalg.qr(augmented, "r"))
        volume = np.log(np.abs(r[:, 0, 0] * r[:, 1, 1])) + np.log(np.diag(root)).sum()
        mean = r[:, 2, 3] / r[:, 2, 2]
        sizes = np.linalg.solve(r[:, :2, :2], r[:, :2, 3:] - mean[:, None, None] * r[:, :2, 2:3])
        left = sizes[:, 0, 0] * columns[:, 0, -1]  # of the leading term, at the end of the range
        parts.append([np.log(priors * share) - volume - r[:, 3, 3] ** 2 / 2, mean, 1 / np.abs(r[:, 2, 2]), left])
    log_heights, means, errors, left = np.concatenate(parts, axis=1)
    # The change toward zero from the middle third of the rungs to the last third.
    third = count // 3
    contrast = np.sign(gaps[-1]) * np.concatenate([np.zeros(count - 2 * third), np.ones(third), -np.ones(third)])
    is_closing = contrast @ gaps > math.sqrt(contrast @ noise @ contrast)
    is_leaving = gaps[-1] * (gaps[-1] - gaps[2 * count // 3]) > 0
    powers = np.tile(powers, len(parts))
    return Approach(
        log_heights + np.log(errors),
        means,
        errors,
        (np.abs(left) - 1.5 * errors).clip(0),
        powers,
        np.tile(levels_off, len(parts)) | is_leaving,
        (left * gaps[-1] > 0) & is_closing,
        np.abs(left) * -powers * (logs[-1] - logs[0]),
        float((np.abs(gaps - gaps[-1]) / np.sqrt(variances + variances[-1] + POLICY.negligible**2)).max()),
        _is_turning(logs, gaps, noise),
    )


def _is_turning(logs: Array, gaps: Array, noise: Array) -> bool:
    """Whether the gap heads for zero ever faster at the end, as 1/(1 + n/N) does before n = N.

    A gap that is levelling off heads for zero ever more slowly, so it stays above any line through its earlier values.
    """
    count = len(gaps)
    before = np.arange(count // 3, max(5 * count // 6, count // 3 + 2))
    level, line, last = np.zeros(count), np.zeros(count), np.eye(count)[-1]
    level[before] = 1 / len(before)
    centred = logs - level @ logs
    line[before] = level[before] + centred[before] * centred[-1] / (centred[before] @ centred[before])

    def shortfall(expected: Array) -> float:
        weights = np.sign(gaps[-1]) * (expected - last)
        return float(weights @ gaps) / math.sqrt(weights @ noise @ weights + _FINEST**2)

    return shortfall(level) > POLICY.turning_z and shortfall(line) > POLICY.bending_z


def _movement(gaps: Array, variances: Array) -> Array:
    """How far the gap moves, beyond its noise, in an eighth of the path: at each rung, or at any later one."""
    stride = max((len(gaps) - 1) // 8, 1)
    squares = (gaps[stride:] - gaps[:-stride]) ** 2 - 4 * (variances[stride:] + variances[:-stride])
    # Neighbouring rungs share a misfit, so it does not average away as rungs are added.
    steps = np.sqrt(stride * np.pad(squares, (0, stride), "edge").clip(0))
    return np.maximum.accumulate(steps[::-1])[::-1]
