"""Why a bound is inconclusive, and what would settle it."""

import math
from collections.abc import Sequence

import numpy as np

from ermcheck.checks.claims.samples import DEFAULT_CAP, RecordedSampler, Sample
from ermcheck.checks.inference.means import MEANS
from ermcheck.checks.inference.rounding import may_be_residue
from ermcheck.checks.kinds.bound.decision import BoundDecision
from ermcheck.checks.kinds.bound.events import RARE

_MOST_ADVISED = 2**26  # replicates


def explain(decision: BoundDecision, doubts: Sequence[Sample], closest: Sample) -> tuple[str, str]:
    """A sentence on the closest of the configurations in doubt, and a remedy for all of them."""
    standings, values = decision.standings, closest.values.astype(float)
    if standings.noun == "mean" and standings.claimed(closest) == 0 and may_be_residue(values):
        largest = max(float(np.abs(sample.values).max()) for sample in doubts)
        return "That may be rounding.", f"Allow for rounding: claim that its size is at most {10 * largest:.0e}."
    if standings.compare([closest])[closest].is_heavy_tailed:
        if np.ptp(values) > 0 and closest.count < MEANS.patience:
            needed = max(each.replicates for each in standings.compare(doubts).values())
            remedy = _more_replicates(decision, min(max(needed, MEANS.patience), _MOST_ADVISED))
            return "The tails are too heavy to estimate the mean from so few.", remedy
        if np.ptp(values) > 0:
            remedy = "Bound a probability or a truncated mean, or narrow the range to where the tails are light."
            return "The tails are too heavy to estimate the mean from so many.", remedy
        remedy = "If there is no chance in it, state it as a `forall`. If there is, keep to where the values vary."
        return "No replicate differs from the others, and a rare one could close the gap.", remedy
    if standings.noun == "probability" and any(map(standings.is_unsearched, standings.events(closest))):
        tolerance = _rounded_up(max(RARE, *(each.tolerance for each in standings.compare(standings.seen).values())))
        return (
            "So rare an event cannot guide the search for the worst instance.",
            "Return the quantity that decides the event, and bound its quantile with `statistic=`. Or give a plain "
            f"range in place of `worst`. Or tolerance={tolerance:g} would accept it.",
        )
    if obstacle := decision.tails.obstacle:
        return f"Plain replicates reach no further, and steering failed: {obstacle}.", _remedy(decision, doubts)
    return "That is too close to call.", _remedy(decision, doubts)


def _remedy(decision: BoundDecision, doubts: Sequence[Sample]) -> str:
    standings, tails = decision.standings, decision.tails
    plain = standings.compare(standings.seen)

    def replicates(sample: Sample) -> float:
        if sample in tails.stops and not tails.obstacle:
            return 8 * standings.cap
        could_be_steered = standings.noun != "mean" and standings.is_rare(sample) and tails.is_over_budget
        return min(plain[sample].replicates, DEFAULT_CAP) if could_be_steered else plain[sample].replicates

    # A stated tolerance replaces the default everywhere, so it must suit every configuration.
    tolerance = _rounded_up(max(each.tolerance for each in plain.values()))
    accepting, needed = (
        f"tolerance={tolerance:g} would accept it",
        max(2 * decision.sampler.cap, *map(replicates, doubts)),
    )
    if tolerance >= 1 and standings.noun != "mean":  # that would accept any probability
        return _more_replicates(decision, min(needed, _MOST_ADVISED))
    if needed > _MOST_ADVISED:
        return f"No practical number of replicates would settle it; {accepting}."
    return f"{_more_replicates(decision, needed)} Or {accepting}."


def _more_replicates(decision: BoundDecision, needed: float) -> str:
    wanted = 2 ** math.ceil(math.log2(needed))
    if isinstance(decision.sampler, RecordedSampler):
        return f"More replicates would settle it: about {wanted:,} rows at each configuration."
    return f"More replicates would settle it: replicates={wanted:_}."


def _rounded_up(number: float) -> float:
    """To one significant digit."""
    number = max(number, 1e-12)
    unit = 10.0 ** math.floor(math.log10(number))
    return float(f"{math.ceil(number / unit) * unit:.1g}")
