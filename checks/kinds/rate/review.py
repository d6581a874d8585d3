"""The rules of a rate, in the order in which they are applied to a path after each round of replicates."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ermcheck.checks.claims.samples import RecordedSampler, Sample, Sampler
from ermcheck.checks.kinds.rate.crossovers import (
    adds_up,
    is_catching_up,
    is_explained_by,
    plateau_ahead,
    single_scale_peers,
    stays_under,
)
from ermcheck.checks.kinds.rate.floors import Floor, never_rose
from ermcheck.checks.kinds.rate.path_tests import PathTest, State
from ermcheck.checks.kinds.rate.policy import POLICY
from ermcheck.checks.kinds.rate.rare import failures_persist, has_heavy_tails, loses_rare_mass
from ermcheck.checks.kinds.rate.rules import FAR_HALF, PathRules
from ermcheck.checks.kinds.rate.terms import Form
from ermcheck.checks.sampling.pairs import PairingSampler
from ermcheck.checks.search.paths import SHORTEST

Wanted = dict[Sample, int]  # how many replicates each sample should have


class Review:
    """One look at all the paths of a claim. `of` sets a path's state, and says what to draw if it stays open."""

    def __init__(self, tests: Sequence[PathTest], sampler: Sampler) -> None:
        self._tests, self._sampler = tests, sampler
        self._forms: dict[tuple[object, object], Form] = {}
        self.suspicion: dict[PathTest, float] = {}  # the posterior chance of growth

    def of(self, test: PathTest) -> Wanted:
        first = self._sampler.first_count(test.ratio.band)
        first = POLICY.tail_replicates if test.ratio.band == POLICY.tail_band else first
        first = max(first, POLICY.first_paired) if test.is_paired else first
        test.state = State.OPEN
        if wanted := self._short_of(first, test.samples):
            return wanted
        if any(math.isnan(sample.estimate(test.ratio.band)[0]) for sample in test.samples):
            test.state = State.UNREACHED
            return {}
        if floor := test.floor_ahead():
            return self._on_a_floor(test, floor)
        if not test.is_readable:
            return self._more(test)
        if test.ratio.is_a_mean:
            # A draw that carries a mean is least rare at the start of a path. If it shows there, look all along.
            if wanted := self._short_of(POLICY.first_for_a_mean, test.samples[:1]):
                return wanted
            if loses_rare_mass(test):
                return self._once_filled(test, State.HEAVY, POLICY.before_a_rare_draw, test.samples)
            if has_heavy_tails(test):
                return self._more(test, State.HEAVY)
        return self._by_its_trend(test)

    def peers(self, test: PathTest) -> list[PathTest]:
        return [other for other in self._tests if other.region is test.region and other.ratio is test.ratio]

    def _by_its_trend(self, test: PathTest) -> Wanted:
        tolerance = self._sampler.claim.tolerance
        rules = PathRules(test, self._most_forgiving(test), tolerance)
        self.suspicion[test] = rules.chance_of_growth
        is_table = isinstance(self._sampler, RecordedSampler)
        grows = rules.grows(len(self._tests)) or (is_table and rules.grows_steeply())
        if grows and rules.ends_flattening and (short := self._second_look(test)):
            return short
        if grows and (wanted := self._refuted(test)) is not None:
            return wanted
        if self.is_flat(test, tolerance):
            # Zeros that no lack of digits explains go against Ω.
            is_undone = test.ratio.sign < 0 and test.floor and not test.floor.is_resolution
            test.state = State.FLOORED if is_undone else State.FLAT
        elif stays_under(test, plateau := plateau_ahead(test, self.peers(test)), self._fitted(test)):
            test.state = State.UNDER
        elif self._is_not_worth_more(test, rules):
            test.state = State.STUCK
        elif self._may_be_paired(test):
            return self._try_pairing(test)
        elif wanted := self._more(test):
            return wanted | self._short_of(2 * test.count, plateau)
        return {}

    def _second_look(self, test: PathTest) -> Wanted:
        """The ratio may have reached its level just before the end, which more rungs and replicates would show."""
        test.is_dense |= self._sampler.can_grow
        return self._short_of(max(test.count, POLICY.second_look), test.samples)

    def _is_not_worth_more(self, test: PathTest, forgiving: PathRules) -> bool:
        is_well_measured = test.count >= POLICY.many and test.error < POLICY.side_error
        worth_following = POLICY.strong_suspicion if is_well_measured else POLICY.even_odds
        if not test.is_needed and self.suspicion[test] < worth_following:
            return True
        if test.count < POLICY.many or forgiving.chance_of_growth > POLICY.even_odds:
            return False
        if (fitted := self._fitted(test)) is None:
            return False
        # It may grow against the fitted terms, and not against others. Only a wider range can tell which are right.
        tolerance = self._sampler.claim.tolerance
        return all(PathRules(test, form, tolerance).grows(len(self._tests)) for form in (fitted, None))

    def _may_be_paired(self, test: PathTest) -> bool:
        is_due = test.count >= POLICY.paired_from and test.error > POLICY.finest_error
        can_pair = isinstance(self._sampler, PairingSampler) and self._sampler.can_grow
        return test.is_paired is None and is_due and can_pair and test.ratio.band != POLICY.tail_band

    def _try_pairing(self, test: PathTest) -> Wanted:
        """Give two rungs the same random numbers. If their values then move together, do so on the whole path."""
        from scipy import stats  # slow to import, and many rates are settled without it

        coarse = test.path.coarse
        pair = [test.at_rung(coarse[position], is_paired=True) for position in (0, len(coarse) // 2)]
        if wanted := self._short_of(POLICY.pairing_trial, pair):
            return wanted
        ranks = [stats.rankdata(sample.values[: POLICY.pairing_trial]) for sample in pair]
        test.is_paired = bool(all(map(np.ptp, ranks)) and np.corrcoef(ranks)[0, 1] > POLICY.pairing_correlation)
        test.is_dense &= not test.is_paired
        return self.of(test)

    def is_flat(self, test: PathTest, tolerance: float | None) -> bool:
        """With terms, against the form that fits best, or else against one that cannot hide a fault."""
        ratio, fitted = test.ratio, self._fitted(test)
        forms: list[Form | None] = [None]
        if fitted is not None:
            seen = ratio.pieces([sample for peer in self.peers(test) for sample in peer.samples])
            forms = [] if ratio.terms.asks_less(fitted, seen, ratio.sign) else [fitted]
            if PathRules(test, fitted, tolerance).chance_of_growth < POLICY.even_odds:
                forms += [None] if ratio.terms.can_ask_less(ratio.sign) else [None, self._most_forgiving(test)]
        return any(PathRules(test, form, tolerance).is_flat() for form in forms)

    def _fitted(self, test: PathTest) -> Form | None:
        ratio = test.ratio
        if ratio.terms and (test.region, ratio) not in self._forms:
            samples = list(dict.fromkeys(sample for peer in self.peers(test) for sample in peer.measured()[0]))
            # A sample with few replicates would add more noise than it is worth.
            errors = ratio.errors(samples)
            noisiest = max(POLICY.noisier * np.quantile(errors, POLICY.sharp_quantile), POLICY.fitting_error)
            samples = [samples[i] for i in np.flatnonzero(errors <= noisiest)]
            logs = np.log([sample.estimate(ratio.band)[0] for sample in samples])
            points = np.array([test.region.point(sample.at) for sample in samples])
            self._forms[test.region, ratio] = ratio.terms.fitted(ratio.pieces(samples), logs, points)
        return self._forms.get((test.region, ratio))

    def _most_forgiving(self, test: PathTest) -> Form | None:
        """The form of the formula against which the ratio rises least. Only growth against this one refutes."""
        if (fitted := self._fitted(test)) is None or (test, test.path.length) in self._forms:
            return self._forms.get((test, test.path.length))
        terms, far_half, samples = test.ratio.terms, test.slope_weights(*FAR_HALF), test.measured()[0]
        forms = terms.around(terms.as_written, POLICY.forgiven_spread) + terms.around(fitted, POLICY.refitted_spread)
        slopes = np.array([far_half @ test.ratio.levels(samples, form) for form in forms])
        least = int((slopes < slopes.min() + POLICY.same_slope).argmax())  # in a tie, the formula as it is written
        return self._forms.setdefault((test, test.path.length), forms[least])

    def _refuted(self, test: PathTest) -> Wanted | None:
        """What a growing path still needs before it refutes, or None if its growth has another explanation."""
        ratio = test.ratio
        if ratio.band == POLICY.tail_band and not failures_persist(test):
            return None
        if self._vanishes(test):
            test.state = State.FLOORED
            return {}
        near_half = self._near_half(test)
        if wanted := self._short_of(min(test.count, POLICY.dense_from), near_half):
            return wanted
        if is_catching_up(test, near_half):
            self.suspicion[test] = POLICY.even_odds  # so that it is not given all the replicates
            return None
        for guard in (self._held_by_early_rises, self._held_as_a_sum):
            if (held := guard(test)) is not None:
                test.state = State.STUCK  # it is looked at again after each round
                return held
        # A mean that seems too small is the one that an unseen draw could rescue.
        patience = POLICY.before_a_rare_draw if ratio.is_a_mean and ratio.sign < 0 else 0
        return self._once_filled(test, State.GROWS, patience, test.samples)

    @staticmethod
    def _vanishes(test: PathTest) -> bool:
        """Under an upper bound, the ratio grew, and then the quantity became truly zero."""
        return test.ratio.sign > 0 and test.floor is not None and not test.floor.is_resolution

    def _near_half(self, test: PathTest) -> list[Sample]:
        """Where to look for a level that the path may be catching up with. With one scale there is no other place."""
        return list(map(self._sampler.sample, test.region.near_half())) if len(test.region.limits) > 1 else []

    def _held_by_early_rises(self, test: PathTest) -> Wanted | None:
        """The path leaves a scale early in its range, where that scale may have a rise of its own to finish."""
        alone = {} if test.ends_late else single_scale_peers(test, self.peers(test))
        peers = list(itertools.chain(*alone.values()))
        if any(peer.state is State.OPEN and peer.count < POLICY.dense_from for peer in peers):
            return {}  # it is too soon to tell
        if not is_explained_by(test, alone, self._fitted(test)):
            return None
        return self._sharpened(peers) if test.is_needed else {}

    def _held_as_a_sum(self, test: PathTest) -> Wanted | None:
        """Each scale is flat on its own, and the path shows no more than their curves added up."""
        alone, fitted = single_scale_peers(test, self.peers(test)), self._fitted(test)
        peers = list(itertools.chain(*alone.values()))
        if not (adds_up(test, alone, fitted) and all(self._may_be_flat(peer, fitted) for peer in peers)):
            return None
        test.is_needed = True  # a rise that is only explained away leaves the claim inconclusive
        return self._sharpened(peers)

    def _may_be_flat(self, test: PathTest, form: Form | None) -> bool:
        """It was found flat, or it is still being measured and is likelier flat than not."""
        if test.state is State.OPEN:
            return PathRules(test, form, self._sampler.claim.tolerance).chance_of_growth < POLICY.even_odds
        return test.state is State.FLAT

    def _sharpened(self, peers: Sequence[PathTest]) -> Wanted:
        """Noise in these paths could explain any rise, so they are measured well before they are believed."""
        wanted: Wanted = {}
        for peer in peers:
            if peer.is_readable and peer.error > POLICY.explaining_error:
                wanted |= self._short_of(2 * peer.count, peer.samples)
        return wanted

    def _on_a_floor(self, test: PathTest, floor: Floor) -> Wanted:
        """Cut the path short of its floor, and read it again."""
        ratio, samples = test.ratio, test.samples
        if any(map(ratio.is_zero, samples[floor.first :])) or ratio.is_a_mean:
            patience = POLICY.before_a_rare_draw if ratio.is_a_mean else POLICY.before_a_zero
            if wanted := self._short_of(patience, samples[: floor.first + 2]):
                return wanted
        # Where few rungs lie above the floor, the first one on it is kept, to find more exactly where it begins.
        last = floor.first - (floor.first > len(samples) / 2 or floor.first == len(samples) - 1 or bool(test.floor))
        test.floor, test.whole = test.floor or floor, test.whole or samples
        path = test.region.shortened(test.path, test.path.rungs[self._rung(test, last)]) if floor.first else None
        if path and path.length >= SHORTEST:
            test.path = path
            return self.of(test)
        if not any(sample.values.any() for sample in test.whole):
            test.state = State.ZERO if ratio.sign > 0 else State.FLOORED
        else:
            test.state = State.RECOVERED if ratio.sign > 0 and never_rose(test.whole, ratio) else State.FLOORED
        return {}

    @staticmethod
    def _rung(test: PathTest, sample_number: int) -> int:
        return sample_number if test.is_dense else test.path.coarse[sample_number]

    def _more(self, test: PathTest, otherwise: State = State.STUCK) -> Wanted:
        """Double the replicates. A path that stays in doubt gets the rungs between too, which show a wobble."""
        finest = POLICY.fine_error if test.count >= POLICY.many else POLICY.finest_error
        is_sharp = test.is_readable and test.error < finest
        is_spent = (is_sharp and otherwise is State.STUCK) or not self._short_of(test.count + 1, test.samples)
        count, dense_from = test.count, POLICY.paired_dense_from if test.is_paired else POLICY.dense_from
        if not test.is_dense and not self._sampler.is_out_of_time and (is_spent or 2 * count >= dense_from):
            test.is_dense = True
            return self._short_of(count, test.samples) or self.of(test)
        return self._once_filled(test, otherwise, 0 if is_spent else 2 * count, test.samples)

    def _short_of(self, count: int, samples: Sequence[Sample]) -> Wanted:
        """The samples that have fewer replicates than this, and can have more."""
        enough = min(count, self._sampler.cap)
        return {sample: enough for sample in samples if sample.count < enough and self._sampler.can_grow}

    def _once_filled(self, test: PathTest, state: State, count: int, samples: Sequence[Sample]) -> Wanted:
        wanted = self._short_of(count, samples)
        test.state = State.OPEN if wanted else state
        return wanted
