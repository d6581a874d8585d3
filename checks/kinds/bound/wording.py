"""What the configurations of a bound showed, in numbers and sentences."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ermcheck.checks.claims.kind import COMPARISONS
from ermcheck.checks.claims.notation import left_side, not_settled, number, odds_of_error, sentences, tightest
from ermcheck.checks.claims.requests import MORE_TIME
from ermcheck.checks.claims.results import Estimate, Reading, Result, Verdict
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.kinds.bound.decision import BOUNDS, BoundDecision
from ermcheck.checks.kinds.bound.readings import read
from ermcheck.checks.kinds.bound.remedies import explain
from ermcheck.checks.kinds.bound.tolerances import tolerance_used
from ermcheck.checks.sampling.gaps import with_margin

_AT_MOST = {"<=": "at most ", ">=": "at least ", "==": ""}
_HITS_TO_SHOW = 5  # an event that is expected so often among the replicates comes with probability 0.99


def bound_result(decision: BoundDecision) -> Result:
    wording = _Wording(decision)
    return replace(wording.result(), readings=list(wording.readings.values()), quantity=wording.quantity)


class _Wording:
    def __init__(self, decision: BoundDecision) -> None:
        self.decision, self.standings, self.claim = decision, decision.standings, decision.sampler.claim
        self.noun, self.floor = self.standings.noun, self.standings.floor
        self.found = {sample: each for sample, each in decision.comparisons().items() if sample not in self.floor}
        self.steered = {sample for sample, each in decision.tails.compare().items() if self.found.get(sample) == each}
        self.readings = read(decision, list(self.found))
        statistic = f"{level.formula.symbols} quantile" if (level := self.standings.quantile) else self.noun
        has_no_chance = statistic == "mean" and self.found and all(map(self.is_exact, self.found))
        self.quantity = left_side("" if has_no_chance else statistic, self.claim.measured)
        self.doubts = [s for s, each in self.found.items() if not each.supports or each.excess > BOUNDS.doubtful]

    def result(self) -> Result:
        decision = self.decision
        if witness := decision.witness:
            at = decision.scope.varying(witness.at)
            lead = f"{self.statement()} fails{f' at {describe(at)}' * bool(at)}: {self.values(witness)}"
            return Result(Verdict.REFUTED, sentences(lead, self.rejection(witness)), witness=at)
        if decision.sampler.is_out_of_time:
            so_far = f" So far nothing refutes it. {self.standing(self.closest())}" if self.found else ""
            result = self.unsettled(f"It ran past the time limit.{so_far}", MORE_TIME)
            return replace(result, is_out_of_time=True)
        if all(self.is_beyond_reach(sample) for sample in self.found):
            reason = "The bound is everywhere smaller than what can be measured, so nothing was tested."
            return self.unsettled(reason, "Move the range to where the bound is larger.")
        if self.doubts:
            why, remedy = explain(decision, self.doubts, self.closest())
            return self.unsettled(f"{self.standing(self.closest())} {why}", remedy)
        return self.support()

    def unsettled(self, reason: str, remedy: str) -> Result:
        return Result(Verdict.INCONCLUSIVE, not_settled(self.statement(), reason), remedy)

    def statement(self) -> str:
        """Such as "E[‖x‖²] = d"."""
        relation = f"{COMPARISONS[self.claim.relation][0]} {self.standings.formula.symbols}"
        if self.standings.quantile and self.claim.relation == "<=":
            return f"{self.claim.measured} {relation}, with probability {self.standings.quantile.formula.symbols},"
        return f"{'the ' * bool(self.standings.quantile)}{self.quantity} {relation}"

    def closest(self) -> Sample:
        found = self.found
        return max(self.doubts or found, key=lambda sample: (found[sample].is_heavy_tailed, found[sample].excess))

    def is_exact(self, sample: Sample) -> bool:
        """Whether every replicate had one value, and no rare draw was found that has another."""
        reading = self.readings[sample]
        return sample.values.min() == sample.values.max() and reading.error <= 1e-9 * abs(reading.estimate)

    def is_beyond_reach(self, sample: Sample) -> bool:
        return self.noun != "mean" and all(event.claim.is_beyond_reach for event in self.standings.events(sample))

    def standing(self, sample: Sample) -> str:
        place = self.decision.scope.varying(sample.at)
        return sentences(f"At {describe(place)}, " * bool(place) + self.values(sample))

    def values(self, sample: Sample) -> str:
        """What was measured at a configuration, beside what was claimed. It ends a sentence."""
        bound = self.standings.claimed(sample)
        against = f"where the claim is {_AT_MOST[self.claim.relation]}{number(bound, 5)}"
        if self.noun == "mean":
            reading = self.readings[sample]
            if self.is_exact(sample):
                return f"the value is {number(reading.estimate, 5)}, {against}."
            rare = reading.estimate - float(sample.values.mean())
            counted = f", and {rare:+.2g} from draws too rare to come" if abs(rare) > reading.error else ""
            measured = f"{with_margin(reading.estimate, reading.error)} ({sample.count:,} replicates{counted})"
            return f"the mean is {measured}, {against}."
        event = self.standings.events(sample)[0]
        if sample in self.steered and (runs := (stop := self.decision.tails.stops[sample]).runs):
            is_sharp = runs.relative_error < 0.7
            margin = f" ± {runs.relative_error:.0%}" * (runs.relative_error > 0.005)
            size = f"{runs.estimate:.2g}{margin}" if is_sharp else f"under {runs.highest(2):.1g}"
            if runs.estimate and runs.has_missed(2 * runs.estimate):
                size = f"about {runs.any_jump.mean():.1g}"
            measured = f"{size} ({runs.count} steered runs, {stop.walk.calls:,} calls)"
        elif self.noun == "probability":
            hits = int(sample.values.sum())
            measured = f"{hits / sample.count:.4g} ({hits:,} of {sample.count:,} replicates)"
            return f"the probability is {measured}, {against}."
        else:
            hits = event.hits(sample.values)
            measured = f"{hits / sample.count:.4g} ({hits:,} of {sample.count:,} replicates)"
        if self.noun == "quantile":
            happens = f"quantity is {'above' if event.sign > 0 else 'below'} the formula, {bound:.4g},"
        else:
            happens = "event happens" if event.sign > 0 else "event fails"
        claimed, limit = event.claim.claimed, event.claim.limit
        tested = f", which is tested as {limit:g}" if 0 < claimed < 0.999 * limit and not self.claim.tolerance else ""
        return f"the {happens} with probability {measured}, where the claim allows {claimed:.3g}{tested}."

    def rejection(self, witness: Sample) -> str:
        if witness in self.steered:
            runs = self.decision.tails.stops[witness].runs
            is_above = runs and runs.is_unbiased and runs.estimate > self.standings.events(witness)[0].claim.limit
            test = "An exact test on the runs" if is_above else "An approximate test on the runs"
        elif self.noun == "mean" and self.is_exact(witness):
            return "Every replicate there gave that same value."
        elif self.noun == "mean":
            test = "Student's test"
        elif any(event.claim.is_never for event in self.standings.events(witness)):
            return "The claim allows no exception."
        else:
            test = "An exact binomial test"
        return f"{test} rules out chance, {odds_of_error(BOUNDS.false_refutation)}."

    def support(self) -> Result:
        readings, claim = list(self.readings.values()), self.claim
        first, *others = self.found
        extent = f"for {self.decision.scope}" if others else f"at {describe(first.at)}"
        is_signed = any((sample.values < 0).any() for sample in self.found)
        possible = (-math.inf if is_signed else 0, 1 if self.noun == "probability" else math.inf)
        constant = _constant(readings, -1 if claim.relation == ">=" else 1, possible)
        tolerance, within = tolerance_used(self.standings, self.found)
        sharpest = tightest(constant.value) if constant and others and claim.relation != "==" else ""
        summary = sentences(
            f"{self.statement()} holds {extent}{sharpest}.",
            f"It was checked at {len(self.found):,} configuration{'s' * bool(others)}"
            f"{',' * within.startswith(' ')}{within}.",
            *self.limits(),
            f"The closest call was at {describe(place)}: {self.values(self.closest())}"
            if others and (place := self.decision.scope.varying(self.closest().at))
            else self.values(self.closest()),
            "This is evidence about that range, not proof.",
        )
        tight = abs(constant.value - 1) < 0.1 if constant else None
        return Result(Verdict.SUPPORTED, summary, constant=constant, tolerance=tolerance, tight=tight)

    def limits(self) -> list[str]:
        """Sentences on the parts of the range that were tested less, or not at all."""
        notes = []
        if self.steered:
            notes += self.reach_of_steering()
        elif self.noun == "mean" and (unprobed := [s for s in self.found if self.standings.prober[s] is None]):
            rarest = _HITS_TO_SHOW / min(sample.count for sample in unprobed)
            if rarest < 1:
                notes.append(
                    "No draw could be made extreme, so only the values that came up were judged: one with a "
                    f"probability under about {rarest:.1g} may have been missed, however large it is."
                )
        elif self.noun == "mean" and not all(map(self.is_exact, self.found)):
            notes.append("Values too rare to come were sought by making one draw extreme, or by moving all together.")
        if self.floor:
            edge = max(self.floor, key=lambda sample: abs(self.standings.claimed(sample)))
            notes.append(
                f"Where the formula is {abs(self.standings.claimed(edge)):.1g} or less, as at "
                f"{describe(self.decision.scope.varying(edge.at))}, the measurement has reached its floor, and "
                f"{len(self.floor)} more configurations say nothing either way."
            )
        return notes

    def reach_of_steering(self) -> list[str]:
        tails = self.decision.tails
        lines = f"{len(tails.walks)} lines" if tails.walks[1:] else "a line"
        where = f"on {lines} along {', '.join(tails.along)}" if tails.along else f"at {len(self.steered)} of them"
        scouted = f", and roughly {'on' if tails.along else 'at'} {tails.scouts.cleared} more" * bool(
            tails.scouts.cleared
        )
        has_gaps = len(self.standings.seen) > len(self.found) + len(self.floor)
        plain = min(BOUNDS.screening, self.standings.cap)
        return [
            f"Rare events were followed {where}{scouted}." * has_gaps,
            f"A failure {'between those, or one ' * has_gaps}that neither one extreme draw nor a gradual change leads "
            f"to{',' * has_gaps} would have shown only at a probability of about {_HITS_TO_SHOW / plain:.1g}.",
        ]


def _constant(readings: Sequence[Reading], side: int, possible: tuple[float, float]) -> Estimate | None:
    """The ratio to the formula where the bound is surest to be tightest. The interval pays for that choice."""
    positive = [reading for reading in readings if reading.claimed > 1e-300]
    if not positive:
        return None
    best = max(positive, key=lambda reading: (side * reading.estimate - 3 * reading.error) / reading.claimed)
    return Estimate(*(float(np.clip(best.estimate + z * best.error, *possible)) / best.claimed for z in (0, -3, 3)))
