"""Whether a quantity has got worse since a baseline, measured again at the baseline's configurations."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ermcheck.checks.judges.rates import sides
from ermcheck.checks.judges.rounds import Evidence, Judge
from ermcheck.checks.judges.statistics import Band
from ermcheck.checks.results import Reading
from ermcheck.models.errors import InputError

FALSE_ALARM = 2e-4  # for a whole run, with room for the approximations in a standard error
_SMALLEST_SHIFT = 0.02  # in the log of the quantity; below it, a deterministic quantity has only rounded otherwise


def compare_with_baseline(evidence: Evidence, baseline: Sequence[Reading], claims: int) -> Judge[list[str]]:
    """A sentence for the constant, and for each exponent, that is worse beyond noise."""
    claim, space = evidence.claim, evidence.space
    old = [reading for reading in baseline if _is_in_range(evidence, reading)]
    if not old:
        return []
    sites = [evidence.site(space.complete(reading.at)) for reading in old]
    yield from evidence.grow({site: reading.replicates for site, reading in zip(sites, old, strict=True)})
    band = sides(claim.relation, claim.statistic)[0].band if claim.kind == "rate" else Band(0, 1)
    before, before_error = np.array([(reading.estimate, reading.error) for reading in old]).T
    after, after_error = np.array([band.estimate(site) for site in sites]).T
    size = (np.abs(before) + np.abs(after)) / 2
    keep = size > 0
    if not keep.any():
        return []
    # Close to the log ratio, but defined at zero, and symmetric about 0 when nothing has changed.
    changes = ((after - before)[keep] / size[keep]).clip(-2, 2)
    errors = np.hypot(before_error, after_error)[keep] / size[keep]
    counts = np.array([reading.replicates for reading in old])[keep]
    # A site that looks exact may only have been lucky, so none is trusted far beyond the typical one.
    errors = np.maximum(errors, np.median(errors * np.sqrt(counts)) / np.sqrt(counts) / 2).clip(1e-9)
    weights = errors**-2 / (errors**-2).sum()

    directions = {"<=": [1], ">=": [-1]}.get(claim.relation, [1, -1])
    limits = {name: scale for name, scale in space.ranges.items() if scale.is_limit and claim.kind == "rate"}
    z = NormalDist().inv_cdf(1 - FALSE_ALARM / claims / (1 + len(limits)) / len(directions))

    def is_worse(mix: np.ndarray, toward: float, reach: float) -> bool:
        margin = max(z * float(np.linalg.norm(mix * errors)), _SMALLEST_SHIFT / reach)
        return any(direction * toward * (mix @ changes) > margin for direction in directions)

    moved = []
    if is_worse(weights, 1, 1):
        shift = min(max(float(weights @ changes), -1.99), 1.99)
        margin = 1.96 * float(np.linalg.norm(weights * errors))
        moved.append(f"its constant moved by {(2 + shift) / (2 - shift) - 1:+.1%} (± {margin:.1%})")
    for name, scale in limits.items():
        logs = np.log([float(reading.at[name]) for reading in old])[keep]
        centred = logs - weights @ logs
        if np.ptp(logs) > 0:
            mix = weights * centred / (weights @ centred**2)
            if is_worse(mix, math.copysign(1, scale.end - scale.start), float(np.ptp(logs))):
                margin = 1.96 * float(np.linalg.norm(mix * errors))
                moved.append(f"its exponent in {name} moved by {mix @ changes:+.3f} (± {margin:.3f})")
    return moved


def _is_in_range(evidence: Evidence, reading: Reading) -> bool:
    try:
        evidence.space.complete(reading.at)
    except InputError:
        return False
    return True
