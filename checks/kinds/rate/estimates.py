"""The numbers that a rate reports: its constants and its exponents."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from ermcheck.checks.claims.results import Estimate, Exponent
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.kinds.rate.path_tests import State
from ermcheck.checks.kinds.rate.plan import PathPlan
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.ratios import Ratio
from ermcheck.checks.kinds.rate.rules import FAR_HALF

# Wider than 1.96, because the run stops when it likes the slope. benchmarks/calibration.py measures the coverage.
INTERVAL_Z = 2.2


def constant(ratio: Ratio, samples: Sequence[Sample]) -> Estimate | None:
    """The largest ratio at any configuration tried; for Ω, the smallest. The interval pays for that choice."""
    if not (samples := ratio.measured(samples)):
        return None
    levels, errors = ratio.levels(samples), ratio.errors(samples)
    lows = levels - (0.3 - special.ndtri(0.02 / len(samples))) * errors
    ends = np.array([levels[lows.argmax()], lows.max(), (levels + INTERVAL_Z * errors).max()])
    value, *interval = np.exp(np.clip(ratio.sign * ends, -700, 700)).tolist()
    return Estimate(value, min(interval), max(interval))


def exponents(plan: PathPlan) -> dict[str, Exponent]:
    """The slope over the far half of each path is a known mix of the exponents; least squares unmixes them."""
    ratio = plan.ratios[0]
    tests = [
        test
        for test in plan.tests
        if test.ratio is ratio and test.state is not State.UNDER and not test.path.is_curved and test.is_readable
    ]
    signs = [math.copysign(1, scale.end - scale.start) for scale in plan.limits.values()]
    if not tests or np.linalg.matrix_rank(design := np.array([t.path.direction for t in tests]) * signs) < len(signs):
        return {}
    precisions = np.array([1 / max(test.slope(*FAR_HALF)[1], 0.005) for test in tests])
    found = {}
    for name, mix in zip(plan.limits, np.linalg.pinv(design * precisions[:, None]) * precisions, strict=True):
        weights: dict[Sample, float] = defaultdict(float)
        variances = {}
        for test, share in zip(tests, mix, strict=True):
            for sample, weight, variance in zip(
                test.measured()[0], test.slope_weights(*FAR_HALF), np.diag(test.noise()), strict=True
            ):
                weights[sample] += share * weight
                variances[sample] = variance
        samples, vector = list(weights), np.array(list(weights.values()))
        spread = vector * np.sqrt(list(variances.values()))
        margin = INTERVAL_Z * math.sqrt(max(spread @ plan.sampler.correlation(samples, ratio.band) @ spread, 0))
        claimed = float(vector @ [ratio.log_formula(sample) for sample in samples])
        value = claimed + ratio.sign * float(vector @ ratio.levels(samples))
        found[name] = Exponent(Estimate(value, value - margin, value + margin), claimed)
    return found


def is_tight(found: Mapping[str, Exponent], has_terms: bool) -> bool | None:
    """Tight if every exponent's interval is narrow and holds the formula's, and loose if one is far from it."""
    misses = [max(e.measured.low - e.claimed, e.claimed - e.measured.high) for e in found.values()]
    if (
        found
        and max(misses) <= 1e-6
        and all(e.measured.high - e.measured.low < POLICY.tight_width for e in found.values())
    ):
        return True
    # With terms, the exponent in a range depends on their constants, so a miss shows nothing.
    gaps = [abs(e.measured.value - e.claimed) for e in found.values()]
    is_loose = any(miss > POLICY.loose_miss and gap > POLICY.resolution for miss, gap in zip(misses, gaps, strict=True))
    return False if is_loose and not has_terms else None
