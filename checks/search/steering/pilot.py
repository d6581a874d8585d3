"""The first run into a tail. It chooses stages and steps as it goes, which biases it, so it is never evidence."""

import bisect
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.search.steering.chains import SPLITTING, Chains, Stage
from ermcheck.checks.search.steering.extremes import Jumps, stressed
from ermcheck.checks.search.steering.simulation import FRESH, LARGEST, Particle, Simulation, Target, Unsteerable
from ermcheck.checks.search.steering.splitting import (
    Schedule,
    above,
    first_stage,
    is_for_jumps,
    jump_sample,
    scores_and_weights,
    share_inside,
)

QUANTILE_SPACING = 2**1.5  # the ratio of one listed probability to the next
_STRESS_CALLS = 256


def pilot(
    target: Target, depth: float, stops: Sequence[int], level: float, name: str, chains: int = SPLITTING.chains
) -> Schedule:
    """Stages down to a probability of `depth`.

    With `stops`, the event is that the score passes `level`, and the stages are places on the route, the stops
    among them. Without, the stages are rising levels of the score.
    """
    with target.simulation(stream(name)) as simulation:
        try:
            climb = _Climb(simulation, chains, is_widened=target.route[0].spread > 1)
            schedule = climb.along_route(level, depth, stops) if stops else climb.through_levels(depth)
            simulation.require_steered()
        except Unsteerable as error:
            schedule = Schedule(obstacle=str(error), is_void=True)
    return replace(schedule, calls=simulation.calls)


class _Climb:
    def __init__(self, simulation: Simulation, chains: int, is_widened: bool) -> None:
        self._simulation, self._is_widened = simulation, is_widened
        self._chains, self._particles = chains, chains * SPLITTING.length
        self._stages: list[Stage] = []
        self._population: list[Particle] = []
        self._blocks: list[int] = []
        self._obstacle, self._is_complete = "", False

    def through_levels(self, depth: float) -> Schedule:
        self._learn_blocks(0)
        self._stages = [Stage(0, -2 * LARGEST, 1.0)]
        self._population = first_stage(self._simulation, -2 * LARGEST, self._particles)
        jumps = Jumps(self._blocks)
        seen = [scores_and_weights(self._population, jumps)]
        while self._stages[-1].probability > depth:
            if (level := _next_level(seen[-1][0])) is None:
                self._examine_dead_end(0, seen[-1][0][0], has_climbed=len(self._stages) > 1)
                break
            if not self._advance(0, level):
                break
            seen.append(scores_and_weights(self._population, jumps))
        quantiles = _rough_quantiles(self._stages, seen, jump_sample(self._simulation, jumps, 0, depth / 8), depth / 8)
        return replace(self._schedule(self._particles), quantiles=quantiles)

    def along_route(self, level: float, depth: float, stops: Sequence[int]) -> Schedule:
        self._learn_blocks(stops[-1])
        # Jumps find what a lone draw can do sooner than plain draws would, and a wide law is only a second try.
        draws, most = 0, SPLITTING.most_first_draws * self._chains // SPLITTING.chains
        if sum(self._blocks) <= 1 or self._is_widened:
            most = 2 * self._particles
        while len(self._population) < self._chains and draws < most:
            self._population += first_stage(self._simulation, level, self._particles)
            draws += self._particles
        if len(self._population) < self._chains / 4:
            self._examine_dead_end(0, level, has_climbed=False)
            return self._schedule(draws)
        self._stages = [Stage(0, level, len(self._population) / draws)]
        while self._stages[-1].probability > depth and (here := self._stages[-1].place) < stops[-1]:
            place = self._next_place(stops[bisect.bisect_right(stops, here)])
            moved = self._simulation.moved_to(self._population, place)
            if not above(moved, level):
                # If the number of draws changes, the latents change their meaning, and the event may only be lost.
                is_aligned = len(moved[0].latents) == len(self._population[0].latents)
                self._examine_dead_end(place, level, has_climbed=is_aligned and not self._is_widened)
                break
            if not self._advance(place, level):
                break
        return self._schedule(draws)

    def _schedule(self, draws: int) -> Schedule:
        return Schedule(self._stages, draws, self._blocks, is_complete=self._is_complete, obstacle=self._obstacle)

    def _learn_blocks(self, place: int) -> None:
        for _ in range(8):
            self._simulation(FRESH, place)
            self._blocks = max(self._blocks, self._simulation.generator.blocks, key=sum)
        self._simulation.require_steered()

    def _next_place(self, stop: int) -> int:
        """The furthest place up to the stop at which enough of the particles are still in the event."""
        last, few = self._stages[-1], self._population[:: max(1, len(self._population) // 64)]

        def is_too_far(place: int) -> bool:
            return len(above(self._simulation.moved_to(few, place), last.level)) < 0.6 * SPLITTING.survival * len(few)

        if not is_too_far(stop):
            return stop
        return last.place + max(1, bisect.bisect_left(range(last.place + 1, stop), True, key=is_too_far))

    def _advance(self, place: int, level: float) -> bool:
        simulation, last = self._simulation, self._stages[-1]
        survivors = above(simulation.moved_to(self._population, place), level)
        lengths = [len(particle.latents) for particle in survivors]
        stage = Stage(place, level, step=last.step, cut=min(lengths) - 1 if min(lengths) < max(lengths) else 0)
        chains = Chains(simulation, stage, self._chains, is_tuning=True)
        population = chains.repopulate(survivors)
        if np.mean(chains.acceptances) < SPLITTING.stuck_below:
            self._obstacle = "the quantity changes too abruptly with its draws for a chain to move among them"
            return False
        inside = 1.0 if place == last.place else share_inside(simulation, population, last)
        if inside < 1:
            chains = Chains(simulation, replace(stage, step=chains.step, is_nested=False), self._chains)
            population = chains.repopulate(survivors)
            inside = share_inside(simulation, population, last)
            # Chains that cannot rotate forget slowly, and were measured to miss about a third of the log of `inside`.
            stage = replace(stage, is_nested=False, allowance=1.0 if np.mean(chains.rotations) > 0.5 else inside**-0.5)
        probability = last.probability * len(survivors) / len(self._population) / inside
        self._stages.append(replace(stage, probability=probability, step=chains.step))
        self._population = population
        return True

    def _examine_dead_end(self, place: int, level: float, has_climbed: bool) -> None:
        """No particle gets further. That is either the end of what can happen, or a plateau with no slope to climb."""
        simulation, rng, count = self._simulation, self._simulation.rng, sum(self._blocks)
        starts = [particle.latents for particle in self._population[::4]]
        starts += [rng.standard_normal(count) for _ in range(_STRESS_CALLS - len(starts))]
        jumps = Jumps(self._blocks)
        tries = (each for latents in starts for each in (stressed(latents, rng), jumps.draw(rng)[0]))
        is_passable = any(simulation.attempt(latents, place) > level for latents in tries)
        # A lone draw has no others to combine with, so jumps measure all that it can do.
        self._is_complete = count == 0 or (count == 1 if is_passable else has_climbed)
        if not self._is_complete:
            self._obstacle = "no gradual way leads from likelier events to this one"


def _next_level(scores: np.ndarray) -> float | None:
    """The score above which the share of survivors is nearest to the one wanted. None if all are tied."""
    levels, counts = np.unique(scores, return_counts=True)
    survival = 1 - np.cumsum(counts)[:-1] / len(scores)
    return float(levels[np.abs(np.log(survival / SPLITTING.survival)).argmin()]) if len(survival) else None


def _rough_quantiles(
    stages: Sequence[Stage],
    seen: Sequence[tuple[np.ndarray, np.ndarray]],
    jumped: tuple[np.ndarray, np.ndarray],
    depth: float,
) -> list[tuple[float, float]]:
    """From the particles that each stage left behind, and the jumps."""
    tops = [*(stage.level for stage in stages[1:]), np.inf]
    left = [
        np.stack([scores, weights, np.full(len(scores), stage.probability / len(scores))])[:, scores <= top]
        for stage, (scores, weights), top in zip(stages, seen, tops, strict=True)
    ]
    scores, weights, masses = np.hstack([*left, np.stack([jumped[0], jumped[1] * SPLITTING.jumps, jumped[1]])])
    is_jump = np.arange(len(scores)) >= len(scores) - len(jumped[0])
    order, probability, quantiles = np.argsort(-scores), 0.75, []
    while probability > depth:
        tail = np.cumsum((masses * (is_for_jumps(weights, probability) == is_jump))[order])
        quantiles.append((float(scores[order[min(int(tail.searchsorted(probability)), len(order) - 1)]]), probability))
        probability /= QUANTILE_SPACING
    return quantiles
