"""Rare draws: those that carry a mean, and failures of a few percent that lie above the quantiles in use."""

import numpy as np

from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.inference.bands import tail_is_light
from ermcheck.checks.kinds.rate.path_tests import PathTest
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.rules import FAR_HALF


def has_heavy_tails(test: PathTest) -> bool:
    """Whether the standard error of a mean on the path cannot be believed."""
    return not all(tail_is_light(sample.values.astype(float), 1) for sample in test.samples)


def loses_rare_mass(test: PathTest) -> bool:
    """The mean rests on rare draws early on the path, and at its end they may just be too rare to have come."""
    ratio, samples = test.ratio, test.samples
    rare = [s for s in samples if s.values.mean() > POLICY.rare_mass * s.estimate(POLICY.bulk_band)[0]]
    if not rare or rare[-1] is samples[-1]:
        return False
    # Under an upper bound that does no harm if they were seen to die out.
    return ratio.sign < 0 or ratio.surely_above(rare[:1])[0] <= ratio.levels(rare[-1:])[0] + POLICY.dying_out


def wild_share(sample: Sample) -> float:
    """The share of replicates that lie far above the bulk."""
    low, high = np.quantile(sample.values.astype(float), POLICY.bulk_ends)
    return float(np.mean(sample.values > high + POLICY.wild_distance * (high - low)))


def failures_persist(test: PathTest) -> bool:
    """A failure whose probability goes to zero is no fault, nor is a lattice value that is just turning rare."""
    shares = [wild_share(sample) for sample in test.samples[len(test.samples) // 2 :]]
    slope, error = test.slope(*FAR_HALF)
    keeps_its_share = shares[-1] >= POLICY.kept_at_end * max(shares) and shares[-2] >= POLICY.kept_before * max(shares)
    return keeps_its_share and slope - POLICY.likely_z * error > POLICY.tail_slope
