"""Markov chains that move particles about inside an event, and leave its conditional law unchanged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ermcheck.checks.search.steering.simulation import Particle, Simulation


@dataclass(frozen=True)
class SplittingPolicy:
    chains: int = 32
    length: int = 10  # states of each chain; all of them are used (Dau and Chopin, 2022)
    survival: float = 0.25  # of a stage's particles, into the next
    acceptance: float = 0.42  # of proposals, which the pilot tunes the step for
    stuck_below: float = 0.1  # an acceptance that no step can raise means that the chain does not mix
    jumps: int = 512  # calls of one run with an extreme draw
    heaviest_jump: float = 256  # weight, in multiples of the probability sought; what weighs more is left to splitting
    lightest_jump: float = 8  # likewise; lighter jumps matter little, and are thinned
    most_first_draws: int = 2**14  # to find a yes-or-no event where its route begins

    @property
    def particles(self) -> int:
        return self.chains * self.length


SPLITTING = SplittingPolicy()


@dataclass(frozen=True)
class Stage:
    """The event that the score at a place is above a level, and how to move about in it."""

    place: int
    level: float
    probability: float = 1.0  # as the pilot saw it
    step: float = 1.0
    cut: int = 0  # if the number of draws varies: how many all of the pilot's particles made
    is_nested: bool = True  # within the stage before
    allowance: float = 1.0  # by what factor its probability may be underestimated, if it is not nested


class Chains:
    """Moves z to √(1 − s²) z + s·noise if that stays above the level.

    This proposal keeps the normal law in any dimension (Cotter, Roberts, Stuart and White, 2013). So do the two
    others: to draw the end of the simulation again, and to rotate the order of the draws.
    """

    def __init__(
        self, simulation: Simulation, stage: Stage, count: int = SPLITTING.chains, is_tuning: bool = False
    ) -> None:
        self._simulation, self._stage, self._count, self._is_tuning = simulation, stage, count, is_tuning
        self.step = stage.step
        self.acceptances: list[float] = []  # of each chain's small moves
        self.rotations: list[bool] = []  # whether each was accepted

    def repopulate(self, survivors: Sequence[Particle]) -> list[Particle]:
        offset, population = self._simulation.rng.random(), []
        for number in range(self._count):
            start = survivors[int((offset + number) / self._count * len(survivors))]
            population += self._chain(start if self._stage.is_nested else self._warmed_up(start))
        return population

    def _warmed_up(self, particle: Particle) -> Particle:
        """A survivor lies in two events, and must forget the first. If draws are exchangeable, a rotation does it."""
        for _ in range(2):
            shift = int(self._simulation.rng.integers(max(len(particle.latents), 1)))
            rotated = self._moved(particle, np.roll(particle.latents, shift))
            self.rotations.append(rotated is not particle)
            particle = self._chain(rotated)[-1]
        return particle

    def _chain(self, particle: Particle) -> list[Particle]:
        rng, kept, accepted, states = self._simulation.rng, math.sqrt(1 - self.step**2), 0, []
        for number in range(SPLITTING.length):
            if self._stage.cut and number % 2:
                particle = self._moved(particle, particle.latents[: self._stage.cut])
            latents = rng.normal(0.0, self.step, len(particle.latents))
            latents += kept * particle.latents
            states.append(self._moved(particle, latents))
            particle, accepted = states[-1], accepted + (states[-1] is not particle)
        self.acceptances.append(accepted / SPLITTING.length)
        if self._is_tuning:
            self.step = min(1.0, self.step * math.exp((self.acceptances[-1] - SPLITTING.acceptance) / 2))
        return states

    def _moved(self, particle: Particle, latents: np.ndarray) -> Particle:
        proposal = self._simulation(latents, particle.place)
        return proposal if proposal.score > self._stage.level else particle
