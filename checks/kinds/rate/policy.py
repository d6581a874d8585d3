"""The thresholds of the rule for rates. docs/verdicts.md names each rule, with the case that needs it.

A slope is that of the log ratio against the log of a path's fastest scale. A level is a log ratio.
"""

import math
from dataclasses import dataclass

from ermcheck.checks.inference.bands import Band


@dataclass(frozen=True)
class RatePolicy:
    # What is measured at a rung.
    upper_band: Band = Band(0.55, 0.92)
    lower_band: Band = Band(0.25, 0.75)  # for Ω: an upper quantile falls as a quantity concentrates

    # How many standard errors a measured slope must clear, from the most cautious reading to the least.
    plain_z: float = 3.5
    sure_z: float = 3.0
    likely_z: float = 2.0
    rough_z: float = 1.0
    hint_z: float = 0.5

    # Growth: the lasting slope is surely over 0, and probably over `flat_slope`.
    flat_slope: float = 0.025
    error_budget: float = 4e-3  # the posterior chance of no growth that refutes, shared among the claim's paths
    fewest_shares: int = 4  # it is shared at least this many ways, as more paths may be added

    # Steep growth in a table, which cannot be made to say more: weaker odds will do if the far half is this steep.
    steep_slope: float = 0.15
    table_error: float = 0.2
    sharp_error: float = 0.02  # a table whose slope is known better than this can afford longer odds
    sharp_table_error: float = 0.05

    # Flatness: the lasting slope is surely under `resolution`, and probably under `small_slope`.
    resolution: float = 0.08
    small_slope: float = 0.04
    missed_growth: float = 1e-3  # the posterior chance of a slope over the resolution that support allows
    probably: float = 0.85
    standard_length: float = math.log(1000)  # on a longer path both slopes shrink in proportion
    slowest_counted: float = 0.5  # and so they do with the speed of its slowest scale, down to this
    logarithm_counts: float = 1.6  # a logarithm's slope is always small, so it counts this many times over

    # The plain rules for flatness.
    plain_fall: float = 0.05  # it keeps falling: by surely more than this in each of the last two thirds
    level_share: float = 0.75  # of the resolution: a stretch is level if its slope is surely under this
    upturn_share: float = 0.5  # of that slope: a last sixth that is steeper has turned up
    further_bend: float = 0.15  # the share of a gain in slope that is expected to come again
    no_objection: float = 0.3  # the posterior chance of growth that a level last quarter allows; the prior's is 0.2
    nearly_sure: float = 0.01  # and that it allows after a steep fall, and that a level far half allows

    # The plain rules for growth. A steady rise keeps these shares of its slope, and gains 35% in all.
    kept_by_half: float = 0.6
    kept_by_third: float = 0.75
    whole_rise: float = 0.3
    weak_objection: float = 0.1  # the posterior chance of no growth that it allows
    # A rising end: a term that is under 12% all through the last decade cannot give this slope, or this rise.
    end_slope: float = 0.055
    far_rise: float = 0.2
    long_path: float = math.log(300)
    wobble_swing: float = 0.24  # from the trough to the crest of a wobble of 12%
    some_suspicion: float = 0.2  # the posterior chance of growth that it needs

    # A hidden slope: a ratio that falls this steeply at first, and then flattens, is read warily.
    steep_fall: float = 0.12
    steep_rise: float = 0.2  # a gentler rise that flattens may just be a trend at the crest of a wobble
    flattening: float = 0.4  # a fall, or a rise, has flattened if it keeps less than this share of its slope
    wariness: float = 500.0  # how many times likelier a large lower-order term is then held to be

    # Crossovers: a path that climbs toward a level that the ratio has elsewhere.
    same_level: float = 0.1
    higher_level: float = 0.25
    late_enough: float = 0.85  # a scale that has come this far along its range has shed its lower-order terms
    explained_share: float = 0.5  # of a path's late rise, that its scales must have on their own
    unexplained_rise: float = 0.05  # by which the late rise may pass the sum of their own, and still be that sum
    explaining_slope: float = 0.16  # a flat path that surely ends steeper against the fitted terms explains nothing
    explaining_error: float = 0.03  # how well a path must be measured to explain the rise of another
    level_z: float = 2.5

    # Sums, max and min: how far apart the constants of two terms may be.
    fitted_spread: float = 1000.0
    forgiven_spread: float = 100.0
    refitted_spread: float = 3.0  # how far a fitted constant may be wrong
    same_slope: float = 1e-3  # two forms whose slopes are this close are equally forgiving
    noisier: float = 3.0  # the fit leaves out a rung that is so many times noisier than
    sharp_quantile: float = 0.3  # this quantile of the rungs' standard errors,
    fitting_error: float = 0.1  # unless its own is under this
    seen_share: float = 0.2  # a term that never has this share of its sum has not been seen

    # Rare draws that carry a mean.
    bulk_band: Band = Band(0, 0.92)
    rare_mass: float = 3.0  # a mean rests on rare draws if it is so many times that of the bulk
    dying_out: float = 0.5  # they were seen to die out if the level surely fell by this much

    # Rare failures.
    bulk_ends: tuple[float, float] = (0.25, 0.9)  # as quantiles
    wild_distance: float = 5.0  # a replicate is wild if it lies so many widths of the bulk above it
    wild_enough: float = 0.008  # the share of wild replicates from which a path's tail is tested
    tail_paths: int = 3  # how many are tested, at most
    kept_at_end: float = 0.65  # failures persist if the last rung keeps this much of their highest share,
    kept_before: float = 0.5  # and the one before it this much
    tail_band: Band = Band(0.98, 0.995)
    tail_replicates: int = 2048
    tail_slope: float = 0.1  # the tail band moves with every lattice value, so only a steep rise counts

    # Spending replicates.
    dense_from: int = 512  # replicates at a rung, from which the rungs between are measured too
    finest_error: float = 0.002  # more replicates than bring the levels to this would tell nothing
    fine_error: float = 0.007  # past this they seldom do, so a path that has `many` is given up
    many: int = 2048
    side_error: float = 0.015  # a path that support does not need is given up at this error, unless it probably grows
    even_odds: float = 0.5  # the posterior chance of growth from which such a path is followed,
    strong_suspicion: float = 0.99  # and the chance that it needs once it is measured that well
    leading_suspicion: float = 0.9  # a path that is so likely to grow gets its replicates before the rest
    side_handicap: int = 4  # in that queue, one that support does not need counts as so many times dearer
    second_look: int = 64  # replicates before a rise refutes, if its last step has lost slope
    kept_by_last_step: float = 0.5  # it has, if it keeps less than this share
    replayed: int = 64  # replicates at a witness that is replayed
    shrinks: int = 5  # simpler witnesses that are tried
    before_a_zero: int = 128  # replicates before a zero is believed
    first_for_a_mean: int = 256
    before_a_rare_draw: int = 8192  # replicates before a draw that would carry a mean is believed not to come

    # Common random numbers.
    paired_from: int = 32  # replicates at a rung, from which a path that is still in doubt tries them
    pairing_trial: int = 16  # replicates at each of two rungs
    pairing_correlation: float = 0.8  # of their ranks, above which the whole path is paired
    first_paired: int = 32
    paired_dense_from: int = 128

    # The sweep of a `within`.
    sweep_points: int = 64
    fewest_sweep_points: int = 8
    most_sweep_points: int = 256  # over all the choices
    replicates_for_a_point: int = 16  # a cap on the replicates allows one value for so many
    swept_fault: float = 0.1  # the slope that the sweep must notice
    hidden_fault: float = 0.25  # the share of it that a lower-order term may hide
    plain_fault: float = 0.5  # a value that surely shows this share of it is a suspect, and needs no more replicates
    refinements: int = 2  # times that values are added around the worst
    swept_paths: int = 3  # suspects that get whole paths, for each choice

    # What is reported.
    vague_constant: float = 0.15  # a rung whose level may pass the highest by this much gets more replicates
    tight_width: float = 0.3  # a wider interval for an exponent does not show that a rate is tight
    loose_miss: float = 0.005  # an interval must miss the formula's exponent by this much to show that it is loose


POLICY = RatePolicy()
