"""Calls with extreme draws, which show whether a mean rests on values too rare for its replicates to meet."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ermcheck.checks.claims.requests import Draw, Measurement, Rounds, Values
from ermcheck.checks.claims.samples import Sample, Sampler
from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.inference.means import Probes, estimate_mean, has_few_values
from ermcheck.checks.sampling.tails import target_of
from ermcheck.checks.search.steering.extremes import Drifts, Jumps, stressed
from ermcheck.checks.search.steering.latents import FURTHEST
from ermcheck.checks.search.steering.simulation import FRESH, Place, Target

_REPLICATES_FOR_A_PROBE = 8
_DRIFTS_FOR_A_JUMP = 0.5
_FEWEST, _FOR_A_CLAIM, _MOST = 8, 512, 1024
_HEAVIEST = 1280  # weight, over the sample's count: that of a draw which the sample would have met 20 times


@dataclass(frozen=True)
class _Probe:
    """The function on latents with one jump or a drift, or with all of them stressed."""

    function: Callable[..., Any]
    output: str | None
    is_stressed: bool
    # Learnt from one fixed call, so alike on every worker.
    layouts: dict[str, tuple[Jumps, Drifts | None]] = field(default_factory=dict)

    def __call__(self, rng: np.random.Generator, /, **scales: Any) -> dict[str, float]:
        target = Target(Measurement("", self.function, {}, 0), 1, [Place(scales, self.output)])
        if (key := repr(scales)) not in self.layouts:
            with target.simulation(stream("layout")) as simulation:
                simulation.attempt(FRESH, 0)
                blocks = simulation.generator.blocks
                self.layouts[key] = Jumps(blocks), Drifts(sum(blocks)) if sum(blocks) > 1 else None
        jumps, drifts = self.layouts[key]
        share = _DRIFTS_FOR_A_JUMP / (1 + _DRIFTS_FOR_A_JUMP) if drifts and not self.is_stressed else 0.0
        with target.simulation(rng) as simulation:
            latents, index = (drifts.draw(rng), None) if drifts and rng.random() < share else jumps.draw(rng)
            given = stressed(latents, rng) if self.is_stressed else latents.clip(-FURTHEST, FURTHEST)
            value, used = simulation.attempt(given, 0), simulation.generator.used
            weight = math.inf if self.is_stressed else jumps.weight(used, index)
            if drifts and (index is None or weight < math.inf):
                # Either way could have led here, so the weight is that of their mixture.
                weight = 1 / ((1 - share) / weight + share * drifts.density(latents))
            draws = math.nan if simulation.generator.has_unsteered_draws else len(used)
        return {"value": value, "weight": weight, "draws": draws}


class Prober:
    """Keeps each sample's probes in step with its replicates, at a small share of their cost."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._measurements: dict[str, Measurement] = {}
        self._found: dict[Sample, tuple[int, Probes | None]] = {}  # with the sample's count when it was probed

    def __getitem__(self, sample: Sample) -> Probes | None:
        """None if the function cannot be probed there."""
        return self._found.get(sample, (0, None))[1]

    def probe(self, samples: Sequence[Sample]) -> Rounds[None]:
        requests = {sample: self._requests(sample) for sample in samples if self._is_due(sample)}
        replies = list((yield from self._sampler.ask([draw for draws in requests.values() for draw in draws])))
        for sample, draws in requests.items() if replies else ():
            mine, replies = replies[: len(draws)], replies[len(draws) :]
            self._found[sample] = sample.count, _read(mine, sample)
            sample.summaries.clear()

    def _is_due(self, sample: Sample) -> bool:
        if sample not in self._found:
            return sample.count > 0
        count, probes = self._found[sample]
        return count < sample.count and probes is not None and not probes.is_exact

    def _requests(self, sample: Sample) -> list[Draw]:
        sampler, is_plain = self._sampler, not has_few_values(sample.values)
        count = max(sample.count // (_REPLICATES_FOR_A_PROBE if is_plain else 4), _FOR_A_CLAIM // len(sampler.samples))
        # If the rare draws are what is least certain about the mean, the probes are worth more than replicates.
        values = sample.values.astype(float)
        is_needed = estimate_mean(values, self[sample])[1] > 2 * estimate_mean(values, None)[1]
        count = max(min(count, sampler.cap // _REPLICATES_FOR_A_PROBE, _MOST * (8 if is_needed else 1)), _FEWEST)
        weighted = self._draw(sample, False, round(count * (1 + _DRIFTS_FOR_A_JUMP)))
        return [weighted, *([] if is_plain else [self._draw(sample, True, min(count, 64))])]

    def _draw(self, sample: Sample, is_stressed: bool, count: int) -> Draw:
        target = target_of(self._sampler, sample, 1)
        own, [(at, output, _)] = target.measurement, target.route
        key = f"{own.key}/{'stress' if is_stressed else 'jumps'} {output}"
        probe = replace(own, key=key, function=_Probe(own.function, output, is_stressed))
        return Draw(self._measurements.setdefault(key, probe), at, count)


def _read(replies: Sequence[Values], sample: Sample) -> Probes | None:
    columns: Mapping[str, np.ndarray] = {
        name: np.concatenate([reply[name] for reply in replies]) for name in replies[0]
    }
    worked = ~np.isnan(columns["value"])
    if np.isnan(columns["draws"]).any() or not worked.any():
        return None
    weights = np.where(columns["weight"] <= _HEAVIEST / sample.count, columns["weight"], 0)
    # The weights are averaged over all the values, and only the first reply holds weights.
    weights *= worked.sum() / len(replies[0]["value"])
    return Probes(columns["value"][worked], weights[worked], is_exact=not columns["draws"].any())
