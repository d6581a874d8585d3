"""One run into a tail: an unbiased estimate of each probability asked for, with stages that were fixed beforehand.

An event is cut in two. Where one extreme draw is rare enough to account for it, importance sampling measures it,
with weights that are bounded. Multilevel splitting (Au and Beck, 2001) measures the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.search.steering.chains import SPLITTING, Chains, Stage
from ermcheck.checks.search.steering.extremes import Jumps
from ermcheck.checks.search.steering.simulation import FRESH, Particle, Simulation, Target, Unsteerable


@dataclass(frozen=True)
class Schedule:
    """What a pilot run learnt, for the runs after it to follow."""

    stages: Sequence[Stage] = ()
    first_draws: int = 0  # plain ones, for the first stage
    blocks: Sequence[int] = ()  # the sizes of one call's requests to `rng`
    quantiles: Sequence[tuple[float, float]] = ()  # rough: a score, and the probability of passing it
    is_complete: bool = False  # nothing lies beyond the last stage that jumps do not measure
    obstacle: str = ""  # why the stages end early, as a clause
    is_void: bool = False  # the function cannot be steered at all
    calls: int = 0


@dataclass(frozen=True)
class Query:
    """Asks for the probability that the score at a place is above a threshold."""

    place: int
    threshold: float
    order: float  # the size of probability that matters

    def stage(self, schedule: Schedule) -> int:
        """The last stage that holds the event and is worth reaching; -1 if there is none."""
        stages = schedule.stages
        return max(
            (
                number
                for number, stage in enumerate(stages)
                if stage.place <= self.place and stage.level <= self.threshold
                if number == 0 or stage.place == self.place > 0 or stages[number - 1].probability > self.order
            ),
            default=-1,
        )


@dataclass(frozen=True)
class Run:
    """For each query, the columns of `inference.tails.TailRuns`."""

    rows: Sequence[tuple[float, float, float, float]] = ()
    calls: int = 0
    obstacle: str = ""


def run(target: Target, schedule: Schedule, queries: Sequence[Query], name: str) -> Run:
    with target.simulation(stream(name)) as simulation:
        try:
            jumps = Jumps(schedule.blocks)
            split, reach = _by_splitting(simulation, schedule, jumps, queries)
            jumped, any_jump = by_jumps(simulation, jumps, queries)
            simulation.require_steered()
        except Unsteerable as error:
            return Run(calls=simulation.calls, obstacle=str(error))
    return Run(list(zip(split, jumped, any_jump, reach, strict=True)), simulation.calls)


def above(particles: Sequence[Particle], level: float) -> list[Particle]:
    return [particle for particle in particles if particle.score > level]


def first_stage(simulation: Simulation, level: float, draws: int) -> list[Particle]:
    return [particle for particle in (simulation(FRESH, 0) for _ in range(draws)) if particle.score > level]


def share_inside(simulation: Simulation, population: Sequence[Particle], stage: Stage) -> float:
    """For events that overlap and are not nested, P(B) / P(A) = P(B | A) / P(A | B). This is the divisor."""
    inside = above(simulation.moved_to(population, stage.place), stage.level)
    return (len(inside) + 1) / (len(population) + 1)


def jump_sample(simulation: Simulation, jumps: Jumps, place: int, order: float) -> tuple[np.ndarray, np.ndarray]:
    """Scores, and weights that sum, over the scores in an event, to an estimate of its probability."""
    scores, weights = [], []
    for _ in range(SPLITTING.jumps):
        latents, index = jumps.draw(simulation.rng)
        chance = min(1.0, jumps.weight(latents) / min(SPLITTING.lightest_jump * order, heaviest_jump(order) / 8))
        if simulation.rng.random() < chance:
            particle = simulation(latents, place)
            if (weight := jumps.weight(particle.latents, index)) < np.inf:
                scores.append(particle.score)
                weights.append(weight / chance)
    return np.array(scores), np.array(weights) / SPLITTING.jumps


def heaviest_jump(order: float) -> float:
    return min(SPLITTING.heaviest_jump * order, 0.5)  # a weight near 1 is no better than a plain draw


def is_for_jumps(weights: np.ndarray, order: float) -> np.ndarray:
    return weights <= heaviest_jump(order)


def scores_and_weights(particles: Sequence[Particle], jumps: Jumps) -> tuple[np.ndarray, np.ndarray]:
    distinct = {id(particle): particle for particle in particles}
    weights = {key: jumps.weight(particle.latents) for key, particle in distinct.items()}
    return np.array([each.score for each in particles]), np.array([weights[id(each)] for each in particles])


def _populations(simulation: Simulation, schedule: Schedule) -> Iterator[tuple[float, list[Particle]]]:
    """Each stage's probability and particles, until they die out."""
    population = first_stage(simulation, schedule.stages[0].level, schedule.first_draws)
    probability = len(population) / schedule.first_draws
    if not population:
        return
    yield probability, population
    for earlier, stage in zip(schedule.stages, schedule.stages[1:], strict=False):
        if not (survivors := above(simulation.moved_to(population, stage.place), stage.level)):
            return
        probability *= len(survivors) / len(population)
        population = Chains(simulation, stage).repopulate(survivors)
        if not stage.is_nested:
            probability /= share_inside(simulation, population, earlier)
        yield probability, population


def _by_splitting(
    simulation: Simulation, schedule: Schedule, jumps: Jumps, queries: Sequence[Query]
) -> tuple[np.ndarray, np.ndarray]:
    split, reach = np.zeros((2, len(queries)))
    stages = np.array([query.stage(schedule) for query in queries])
    populations = zip(range(stages.max() + 1), _populations(simulation, schedule), strict=False)
    for number, (probability, population) in populations:
        seen: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        for position in np.flatnonzero(stages == number).tolist():
            query = queries[position]
            if query.place not in seen:
                seen[query.place] = scores_and_weights(simulation.moved_to(population, query.place), jumps)
            scores, weights = seen[query.place]
            split[position] = probability * np.mean((scores > query.threshold) & ~is_for_jumps(weights, query.order))
            reach[position] = probability
    return split, reach


def by_jumps(simulation: Simulation, jumps: Jumps, queries: Sequence[Query]) -> tuple[np.ndarray, np.ndarray]:
    jumped, any_jump = np.zeros((2, len(queries)))
    positions = defaultdict(list)
    for position, query in enumerate(queries):
        positions[query.place].append(position)
    for place, here in positions.items():
        scores, masses = jump_sample(simulation, jumps, place, min(queries[position].order for position in here))
        for position in here:
            hits = masses[scores > queries[position].threshold]
            any_jump[position] = hits.sum()
            jumped[position] = hits[is_for_jumps(hits * SPLITTING.jumps, queries[position].order)].sum()
    return jumped, any_jump
