"""Where one trial stands after a round, and which of its sites should double their replicates."""

import math
from collections.abc import Sequence

import numpy as np

from ermcheck.checks.judges.ratios import Ratio, Standing
from ermcheck.checks.judges.rounds import Evidence, Site
from ermcheck.checks.judges.statistics import TAIL_BAND
from ermcheck.checks.judges.trials import State, Trial

TAIL_REPLICATES = 2048
_TAIL_SLOPE = 0.1  # the tail band moves with every lattice value, so only a steep rise counts
_FIRST_MEAN_REPLICATES, _RARE_MEAN_REPLICATES = 256, 8192

Review = tuple[State, Sequence[Site]]


def fewest_replicates(ratio: Ratio, cap: int) -> int:
    if ratio.side.band == TAIL_BAND:
        return TAIL_REPLICATES
    return min(ratio.side.band.fewest // (2 if cap <= 256 else 1), cap)


def wild_share(site: Site) -> float:
    """The share of replicates that lie far above the bulk."""
    low, high = np.quantile(site.values.astype(float), [0.25, 0.9])
    return float(np.mean(site.values > high + 5 * (high - low)))


def review(trial: Trial, peers: Sequence[Trial], evidence: Evidence, refute_only: bool) -> Review:
    """`peers` are the trials of the same inequality in the same region."""
    ratio, cap = trial.ratio, evidence.cap
    if ratio.side.band.is_mean:
        # A draw that carries a mean is least rare at the start of a path. If it shows there, look for it all along.
        if short := _short_of(_FIRST_MEAN_REPLICATES, trial.sites[:1], cap):
            return "open", short
        if trial.loses_rare_mass:
            return _once_filled("stuck", _RARE_MEAN_REPLICATES, trial.sites, cap)
    # A quantity that has fallen to zero is below every rate and above none.
    if ratio.side.sign > 0 and ratio.is_zero(trial.sites[-1]):
        return _once_filled("flat", 128, trial.sites[-2:], cap)
    if all(map(ratio.is_zero, trial.sites[-2:])):
        return _once_filled("stuck" if all(map(ratio.is_zero, trial.sites)) else "refuted", 128, trial.sites[-2:], cap)

    refuting = _refuting(trial, evidence)
    if refuting.passed:
        # A mean that seems too small is the one that an unseen draw could rescue.
        patience = _RARE_MEAN_REPLICATES if ratio.side.band.is_mean and ratio.side.sign < 0 else 0
        return _once_filled("refuted", patience, trial.sites[::6], cap)
    ways: list[tuple[State, Standing]] = [("refuted", refuting)]
    if not refute_only:
        ways += [("flat", ratio.standing(tests, cap)) for tests in trial.ways_to_be_flat]
        if plateau := _plateau(trial, peers):
            ways += [("under", ratio.standing(tests, cap)) for tests in trial.ways_to_stay_under(plateau)]
    for state, standing in ways:
        if standing.passed:
            return state, ()
    hopes = [standing for _, standing in ways if standing.next_sites and not standing.hopeless]
    if not hopes or (refute_only and _is_calm(trial)):
        return "stuck", ()
    return "open", min(hopes, key=lambda standing: standing.outlay).next_sites


def may_be_crossing_over(trial: Trial, evidence: Evidence) -> bool:
    """It surely rises, yet shows little promise of refuting."""
    slope, error = trial.ratio.of(trial.far)
    return not slope - 2.5 * error < trial.flat_slope and _refuting(trial, evidence).promise < 0.3


def _short_of(count: int, sites: Sequence[Site], cap: int) -> list[Site]:
    return [site for site in sites if site.count < min(count, cap)]


def _once_filled(state: State, count: int, sites: Sequence[Site], cap: int) -> Review:
    short = _short_of(count, sites, cap)
    return ("open" if short else state), short


def _refuting(trial: Trial, evidence: Evidence) -> Standing:
    ratio, cap = trial.ratio, evidence.cap
    standing = ratio.standing(trial.grows() + trial.ends_above([]), cap)
    if standing.passed and ratio.side.band == TAIL_BAND and not _failures_persist(trial):
        return Standing(False, True, -1, ())
    if not standing.passed or len(trial.region.limits) == 1:
        return standing
    near_half = [evidence.site(at) for at in trial.region.near_half()]
    if unseen := _short_of(fewest_replicates(ratio, cap), near_half, cap):
        return Standing(False, False, 1, unseen)
    return ratio.standing(trial.grows() + trial.ends_above(near_half), cap)


def _failures_persist(trial: Trial) -> bool:
    """A failure whose probability goes to zero is no fault, nor is a lattice value that is just turning rare."""
    shares = [wild_share(site) for site in trial.sites[3:]]
    slope, error = trial.ratio.of(trial.far)
    return shares[-1] >= 0.65 * max(shares) and shares[-2] >= 0.5 * max(shares) and not slope - 2 * error < _TAIL_SLOPE


def _is_calm(trial: Trial) -> bool:
    """A trial that can only refute is given up once that looks unlikely."""
    slope, error = trial.ratio.of(trial.far)
    if trial.ratio.side.band == TAIL_BAND:
        return slope + error < 2 * _TAIL_SLOPE and slope - error < _TAIL_SLOPE
    return slope + 3 * error < 2 * trial.flat_slope and slope < trial.flat_slope


def _plateau(trial: Trial, peers: Sequence[Trial]) -> Sequence[Site]:
    """The highest level that a flat path has in the near half and still has at its end, as those two sites."""
    height = trial.ratio.surely_above
    levels = [
        (max(near, key=height), other.sites[-1])
        for other in peers
        if other.state == "flat" and (near := [site for site in other.sites if trial.region.is_near(site.at)])
    ]
    best = max(levels, key=lambda pair: min(map(height, pair)), default=())
    return best if all(height(site) > -math.inf for site in best) else ()
