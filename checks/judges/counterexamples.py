"""The search behind `forall`: Hypothesis draws, an even cover, then descent on the margin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.space import Space
from ermcheck.checks.execution.seeds import stream
from ermcheck.checks.execution.tasks import Failure, Measurement
from ermcheck.checks.judges import draws
from ermcheck.checks.judges.cover import cover, even_points
from ermcheck.checks.judges.rounds import Judge, finish
from ermcheck.checks.results import Configuration, Result, Verdict
from ermcheck.models.errors import InputError

DEFAULT_EXAMPLES = 4000
_RELATIVE_ROUNDING = 1e-9
_ABSOLUTE_ROUNDING = 1e-12


@dataclass(frozen=True)
class Example:
    """The two sides at a configuration; for arrays, the entry that comes closest to failing."""

    at: Configuration
    left: float
    right: float
    excess: float  # positive where the relation fails

    @property
    def size(self) -> float:
        return max(abs(self.left), abs(self.right))

    @property
    def score(self) -> float:
        return self.excess / self.size if 0 < self.size < math.inf else float(np.sign(self.excess))


class Search:
    def __init__(
        self, measurement: Measurement, space: Space, strategies: Mapping[str, Any], relation: str, output: str | None
    ) -> None:
        self.measurement, self.space, self.strategies = measurement, space, strategies
        self.relation, self.output = relation, output
        self.name = measurement.stream_name({})
        self.examples: list[Example] = []
        self._largest = 0.0
        self._floats = {name: scale for name, scale in space.ranges.items() if not scale.is_integer}

    def run(self, budget: int, at: Configuration | None) -> Result:
        if at is not None:
            found = self._first_failure([at])
        elif self.strategies:
            found = self._draw(min(budget, 1000) if budget == DEFAULT_EXAMPLES else budget)
        else:
            found = self._cover(budget // 2) or self._draw(min(budget // 4, 100)) or self._descend(budget // 2)
            found = found and self._shrink(found)
        if found:
            summary = (
                f"At {describe(self.space.varying(found.at))} the left side is {found.left:.10g} and the right "
                f"is {found.right:.10g}, so left {self.relation} right fails by more than rounding."
            )
            witness = self.space.varying(found.at)
            return Result(Verdict.REFUTED, summary, witness=witness, replicates=len(self.examples))
        if not self.examples:
            raise self.space.no_room()
        closest = max(self.examples, key=lambda example: example.score if example.size > 1e-9 * self._largest else -2)
        drawn = [f"{name} drawn by Hypothesis" for name in self.strategies]
        extent = "; ".join(([str(self.space)] if self.space.scales or not drawn else []) + drawn)
        summary = (
            f"Left {self.relation} right held, up to rounding, in {len(self.examples):,} examples over {extent}. "
            f"The closest had {closest.left:.6g} against {closest.right:.6g}. This is evidence, not proof."
        )
        return Result(Verdict.SUPPORTED, summary, replicates=len(self.examples))

    def _evaluate(self, at: Configuration) -> Example:
        try:
            sides = self.measurement.function(**self.measurement.arguments(at))
            sides = sides[self.output] if self.output else sides
        except (Exception, SystemExit) as error:
            raise Failure.from_error(error, f", at {describe(at)}") from None
        if not isinstance(sides, tuple | list) or len(sides) != 2:
            raise InputError(f"the function must return (left, right), but returned {repr(sides)[:60]}")
        try:
            left, right = (side.ravel() for side in np.broadcast_arrays(*(np.asarray(s, dtype=float) for s in sides)))
        except (TypeError, ValueError) as error:
            raise InputError(f"the two sides cannot be compared at {describe(at)}: {error}") from None
        if np.isnan(left).any() or np.isnan(right).any():
            raise InputError(f"at {describe(at)} the function returned NaN")
        if not left.size:
            return Example(at, 0.0, 0.0, 0.0)
        with np.errstate(all="ignore"):
            difference = np.where(left == right, 0, left - right)
        excess = {"<=": difference, ">=": -difference, "==": np.abs(difference)}[self.relation]
        sizes = np.nan_to_num(np.maximum(np.abs(left), np.abs(right)), posinf=0)
        worst = (excess - _RELATIVE_ROUNDING * sizes).argmax()
        self._largest = max(self._largest, float(sizes.max()))
        # The small entries of an array carry the rounding of its large ones.
        beyond_rounding = excess[worst] - (1e-13 * sizes.max() if left.size > 1 else 0)
        return Example(at, float(left[worst]), float(right[worst]), float(beyond_rounding))

    def _try(self, at: Configuration) -> Example:
        self.examples.append(example := self._evaluate(at))
        return example

    def _fails(self, example: Example) -> bool:
        if example.excess == math.inf:
            return True
        # Beside an exact zero, or with nothing to perturb, only the scale of 1 is known for what cancelled.
        unit = min(1, self._largest) if example.left and example.right and self._floats else 1
        if example.excess <= _RELATIVE_ROUNDING * example.size + _ABSOLUTE_ROUNDING * unit:
            return False
        return example.excess > 10 * self._noise(example)

    def _noise(self, example: Example) -> float:
        """Cancellation shows as roughness in the difference of the sides close by, on both sides of the example."""
        steps = np.sort(stream(self.name).uniform(0.1, 1, 8))
        noise = 0.0
        for reach in (1e-7, 1e-3) if self._floats else ():
            roughness = []
            for sign in (1, -1):
                moved = [
                    {**example.at, **{k: example.at[k] * (1 + sign * reach * step) for k in self._floats}}
                    for step in steps.tolist()
                ]
                if all(at[k] in scale and self.space.allows(at) for at in moved for k, scale in self._floats.items()):
                    gaps = np.nan_to_num(
                        [near.left - near.right for near in map(self._evaluate, moved)], posinf=0, neginf=0
                    )
                    roughness.append(np.abs(gaps - np.polyval(np.polyfit(steps, gaps, 3), steps)).max())
            noise = max(noise, min(roughness, default=0))
        return noise

    def _first_failure(self, configurations: Sequence[Configuration]) -> Example | None:
        examples = sorted(map(self._try, configurations), key=lambda example: -example.excess)
        suspects = examples[:10] + sorted(examples, key=lambda example: -example.score)[:10]
        return next(filter(self._fails, suspects), None)

    def _cover(self, count: int) -> Example | None:
        # A range such as (0.001, 0.999) is interesting on a log scale and on a linear one.
        by_log = cover(self.space, count // 2, self.name)[: count + 8]
        points = even_points(count // 2 * bool(self.space.ranges), len(self.space.scales), f"{self.name} linear")
        return self._first_failure(by_log + list(filter(self.space.allows, map(self._linear, points))))

    def _linear(self, fractions: np.ndarray) -> Configuration:
        shares = dict(zip(self.space.scales, fractions.tolist(), strict=True))
        spread = {k: s.clip(s.start + shares[k] * (s.end - s.start)) for k, s in self.space.ranges.items()}
        return {**self.space.at(fractions), **spread}

    def _draw(self, count: int) -> Example | None:
        scales = {name: draws.fraction.map(scale.at) for name, scale in self.space.scales.items()}
        failures: list[Example] = []

        def fails(at: Configuration) -> bool:
            if not self.space.allows(at):
                return False
            example = self._try(at)
            hypothesis.target(example.score)
            if failed := self._fails(example):
                failures.append(example)
            return failed

        if count and (self.strategies or self.space.ranges):
            draws.search(st.fixed_dictionaries({**scales, **self.strategies}), fails, self.name, count)
        return failures[-1] if failures else None

    def _descend(self, count: int) -> Example | None:
        """A (1+1) evolution strategy from the closest calls: it needs no smoothness, and takes integers."""
        rng = stream(f"{self.name} descent")
        moving = np.array([name in self.space.ranges for name in self.space.scales])
        clear = [example for example in self.examples if abs(example.score) > _RELATIVE_ROUNDING]
        starts = sorted(clear, key=lambda example: -example.score)[: min(8, count // 20)] if moving.any() else []
        for best in starts:
            step = 0.03
            for _ in range(count // len(starts)):
                point = self.space.fractions(best.at) + step * moving * rng.standard_normal(len(moving))
                at = self.space.at(np.clip(point, 0, 1))
                example = self._try(at) if at != best.at and self.space.allows(at) else best
                if improved := example.score > best.score and abs(example.score) > _RELATIVE_ROUNDING:
                    best = example
                    if self._fails(best):
                        return best
                step = min(0.3, step * 1.5) if improved else step * 0.93 if step > 1e-5 else 0.1
        return None

    def _shrink(self, found: Example) -> Example:
        def refute(configurations: Sequence[Configuration]) -> Judge[Sequence[bool]]:
            yield from ()
            return [self._fails(self._try(at)) for at in configurations]

        return self._evaluate(finish(draws.shrink(self.space, found.at, refute, self.name, budget=16)))
