"""Faults that only a short step shows: a narrow piece, and a fine ripple.

Elsewhere a long step that agrees with the claim clears it, because rounding makes f a staircase, on which a short step
sees the wrong slope. So each fault here needs evidence that it is no staircase.
"""

import numpy as np

from ermcheck.checks.kinds.derivatives.differences import CAREFUL, QUICK, steps
from ermcheck.checks.kinds.derivatives.faults import Fault, Survey
from ermcheck.checks.kinds.derivatives.kinks import Kink
from ermcheck.checks.kinds.derivatives.lines import Line

RESOLVED = 1e-3  # of the noise on long steps: what a step short enough to follow a ripple leaves
NOISY_PROBES = 3
PHASES = 12  # points across a ripple
_SHORT = 3  # of a kink's spacings: a step from one of its sides that does not reach it


def beside_a_kink(surveyed: Survey, kink: Kink) -> Fault | None:
    """The slope of a staircase is the same on both sides of a stair. Here it jumps."""
    if surveyed.pair.sign or not kink.jump:
        return None
    faults = [_mismatch(surveyed, line, _SHORT * kink.spacing, kink.component) for line in _sides(surveyed, kink)]
    return next(
        (fault for fault in faults if fault and abs(fault.claimed - fault.numerical) > abs(kink.jump) / 3), None
    )


def sides_to_probe(surveyed: Survey, kink: Kink) -> list[Line]:
    """The lines on both sides of a kink.

    A second difference across a slight jump of the gradient looks like a slight curvature. So unless it is the
    curvature that jumps, a side counts only if a step that stops short of the kink disagrees with the claim too.
    """
    pair, lines = surveyed.pair, _sides(surveyed, kink)
    if pair.order == 2 and not pair.sign and not kink.jump:
        return [line for line in lines if _mismatch(surveyed, line, _SHORT * kink.spacing, kink.component)]
    return lines


def in_a_ripple(surveyed: Survey) -> Fault | None:
    """A staircase misleads a short step by the same amount everywhere, and a ripple in both directions."""
    pair = surveyed.pair
    for probe in [probe for probe in surveyed.probes if probe.noise and not pair.sign][:NOISY_PROBES]:
        line = probe.line
        shorter = steps(line, probe.step)
        step = next((s for s in shorter if pair.window(line, s, QUICK).noise[0] < RESOLVED * probe.noise), None)
        if step is None:
            continue
        points = line.at(min(step, line.room / 40) * 30 * (np.arange(PHASES) * np.sqrt(2) % 1))
        found = (_mismatch(surveyed, pair.geometry.line(x, line.weights), step / 2, 0) for x in points)
        faults = sorted(filter(None, found), key=lambda fault: fault.claimed - fault.numerical)
        if faults and faults[0].claimed < faults[0].numerical and faults[-1].claimed > faults[-1].numerical:
            return faults[-1]
    return None


def _sides(surveyed: Survey, kink: Kink) -> list[Line]:
    return [surveyed.pair.geometry.line(x, kink.line.weights) for x in kink.sides()]


def _mismatch(surveyed: Survey, line: Line, step: float, k: int) -> Fault | None:
    pair = surveyed.pair
    if line.room < step:
        return None
    claims, terms = pair.claims(line, line.at(step * np.array([0.0, -1.0, 1.0])))
    window = pair.window(line, step, CAREFUL)
    allowed = 3 * window.error[k] + pair.tolerance * terms[0, k] + surveyed.hidden(terms[0])[k]
    if not window.variation[k] and abs(claims[0, k]) < 1e-3 * surveyed.largest[k]:  # a saturated tail
        return None
    if abs(claims[0, k] - window.derivative[k]) <= allowed + np.ptp(claims[:, k]):
        return None
    return Fault(line, k, float(claims[0, k]), float(window.derivative[k]))
