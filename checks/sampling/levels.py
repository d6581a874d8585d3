"""`statistic="1 - delta"`: which quantile a claim is about at each configuration."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ermcheck.checks.claims.formula import Formula
from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sample, Sampler
from ermcheck.checks.claims.scope import Scope
from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.inference.probabilities import PROBABILITIES
from ermcheck.checks.sampling.far_quantiles import FarBand
from ermcheck.checks.sampling.tails import stored_jobs, target_of
from ermcheck.checks.search.steering.extremes import Jumps, stressed
from ermcheck.checks.search.steering.simulation import FRESH, Target
from ermcheck.models.errors import InputError

_FARTHEST_PLAIN = 5e-4  # a quantile in a smaller tail than this needs steering
_FARTHEST_RANKED = 5e-3  # and in a smaller tail than this, plain replicates do not show which instance is the worst


class Probability:
    """A formula for a probability, with its complement, each to full precision."""

    def __init__(self, given: Any, scope: Scope) -> None:
        source = repr(float(given)) if isinstance(given, int | float) else given
        self.formula = scope.formula(source)
        self._complement = scope.formula(f"1 - ({source})" if isinstance(source, str) else 1 - source)

    def __call__(self, at: Configuration) -> tuple[float, float]:
        """The probability and its complement. Each is 0 only if it is exactly so."""
        return _value(self.formula, at), _value(self._complement, at)

    def nearest_band(self, at: Configuration) -> Band:
        """The quantiles nearest to this one that plain replicates show, for a search for the worst instance."""
        middle, tail = min(max(self(at)[0], 0.05), 0.95), max(min(self(at)), PROBABILITIES.smallest)
        low, high = middle - 0.04, middle + 0.04
        return FarBand(low, high, tail) if tail < _FARTHEST_RANKED else Band(low, high)


def is_formula(statistic: Any) -> bool:
    return not (statistic is None or statistic == "mean" or isinstance(statistic, int | float))


def needs_steering(statistic: Any) -> bool:
    """Plain replicates show a fixed quantile, unless it is far out."""
    is_far_out = isinstance(statistic, float) and 0 < min(statistic, 1 - statistic) < _FARTHEST_PLAIN
    return is_far_out or is_formula(statistic)


def quantile_level(statistic: Any, scope: Scope) -> Probability | None:
    """The quantile that `statistic=` names, or None for the mean."""
    if statistic is None or statistic == "mean":
        return None
    try:
        level = Probability(statistic, scope)
    except (InputError, TypeError) as error:
        raise InputError(f"statistic={statistic!r} is not 'mean', a quantile or a formula for one: {error}") from None
    if not level.formula.names and not min(level({})) > 0:
        raise InputError(f"statistic={statistic!r} is not a quantile between 0 and 1")
    return level


def ignored_scales(sampler: Sampler, names: Sequence[str], samples: Sequence[Sample]) -> Rounds[list[str]]:
    """Those of these scales that the function ignores, at some samples already drawn, even on extreme draws."""
    scope, jobs = sampler.scope, {}
    by_choices = {repr(scope.chosen(sample.at)): sample for sample in samples}
    tried = list(dict.fromkeys([*samples[:: max(1, len(samples) // 4)], *by_choices.values()]))
    for name in names:
        targets = []
        for sample in tried:
            others = ({**sample.at, name: scope.scales[name].at(fraction)} for fraction in (0, 0.3, 0.6, 1))
            targets.append(target_of(sampler, sample, 1, [sample.at, *filter(scope.allows, others)]))
        seed = f"{sampler.check.stream_name}|ignores {name} at {[sample.at for sample in tried]}"
        jobs[f"{sampler.check.id}|{seed}"] = partial(_is_the_same_along, targets, seed)
    answers = yield from stored_jobs(sampler, jobs, bool)
    return [name for name, is_ignored in zip(names, answers, strict=False) if is_ignored]


def _value(formula: Formula, at: Configuration) -> float:
    value = formula(at)
    if value.dtype.kind == "c" or np.isnan(value):
        raise InputError(f"the probability {formula.text!r} is {value} at {dict(at)}")
    return float(value) if value or formula.log(at) == -np.inf else 1e-300


def _is_the_same_along(targets: Sequence[Target], name: str) -> bool:
    rng = stream(name)
    for target in targets:
        with target.simulation(rng) as simulation:
            simulation.attempt(FRESH, 0)
            jumps = Jumps(simulation.generator.blocks)
            for number in range(16):
                simulation.attempt(stressed(jumps.draw(rng)[0], rng) if number % 2 else FRESH, 0)
                latents = simulation.generator.used
                scores = [simulation.attempt(latents, place) for place in range(len(target.route))]
                if not np.array_equal(scores[1:], scores[:-1], equal_nan=True):
                    return False
    return any(len(target.route) > 1 for target in targets)
