"""What the worst scales range over, and a statistic as a function of them at one configuration."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ermcheck.checks.claims.requests import Failure, Measurement
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.scope import Scope
from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.sampling.far_quantiles import FarBand, FarDraws
from ermcheck.checks.search.region import Point, Region, StoredPoint
from ermcheck.checks.search.spaces.space import Space, SpaceInScope
from ermcheck.checks.search.steering.simulation import Place, Target
from ermcheck.models.errors import InputError


@dataclass(frozen=True)
class Instance:
    point: StoredPoint
    values: Mapping[str, Any]  # numbers, and members of spaces as lists
    words: str
    is_noisy: bool
    starts: int  # how many points the search surveyed


class Instances:
    """What the worst scales range over. Their ends and sizes may be formulas in the other scales."""

    def __init__(self, searched: Mapping[str, Any], scope: Scope) -> None:
        self.spaces = {name: SpaceInScope(name, s, scope) for name, s in searched.items() if isinstance(s, Space)}
        self._ends = {}
        for name, ends in ((name, ends) for name, ends in searched.items() if name not in self.spaces):
            if any(end is None or isinstance(end, Space | tuple | list) for end in ends):
                raise InputError(f"{name} must be worst(low, high) or worst(space)")
            self._ends[name] = [end if isinstance(end, int | float) else scope.formula(end) for end in ends]

    def region(self, at: Configuration) -> Region:
        ranges = {
            name: tuple(float(end(at)) if callable(end) else end for end in ends) for name, ends in self._ends.items()
        }
        # Ends that are formulas may meet.
        scales = {name: low if low == high else (low, high) for name, (low, high) in ranges.items()}
        if backward := [name for name, (low, high) in ranges.items() if low > high]:
            raise InputError(f"worst{ranges[backward[0]]} leaves no value for {backward[0]}, at {describe(at)}")
        return Region(scales | {name: space.at(at) for name, space in self.spaces.items()})


class AtInstance:
    """The user's function, taking the members of spaces as lists, which a configuration can hold."""

    def __init__(self, function: Callable[..., Any], instances: Instances) -> None:
        self.function, self.instances = function, instances
        self.func = getattr(function, "func", function)  # gives it the function's name

    def __call__(self, rng: np.random.Generator, **at: Any) -> Any:
        members = {name: s.at(at).value(np.array(at[name], dtype=float)) for name, s in self.instances.spaces.items()}
        return self.function(rng, **at | members)


@dataclass(frozen=True)
class Objective:
    """A statistic to make large at one configuration. The measurement's function is an `AtInstance`."""

    measurement: Measurement
    at: Configuration
    band: Band
    output: str

    @property
    def key(self) -> str:
        return f"{self.measurement.key}|{sorted(self.at.items())}|{self.output}|{self.band!r}"


class Statistic:
    """An objective's value at any instance. Within a block, all instances get the same random numbers."""

    def __init__(self, objective: Objective, label: str) -> None:
        measurement, self._at = objective.measurement, objective.at
        function: Any = measurement.function
        self._function = function
        self._arguments, self._output = measurement.arguments(self._at), objective.output
        self.region: Region = function.instances.region(self._at)
        self.band, self.name = objective.band, f"{measurement.stream_name(self._at)} worst {label}"
        self._rng, self._measurement = stream(self.name), measurement
        self._far = FarDraws(self.band, self.name) if isinstance(self.band, FarBand) else None
        self._states: dict[tuple[int, int], list[Any]] = {}

    def nature(self, points: Sequence[Point]) -> tuple[bool, bool]:
        """Whether the function draws from its `rng`, and whether it returns a bool."""
        is_noisy, is_event = False, False
        for point in points:
            rngs = [stream(self.name, number) for number in range(2)]
            state = rngs[0].bit_generator.state
            values = self._values(point, rngs)
            is_noisy |= bool(rngs[0].bit_generator.state != state or values[0] != values[1])
            is_event |= values.dtype == bool
        return is_noisy, is_event

    def value(self, point: Point, block: int, count: int) -> float:
        """The statistic on so many replicates of one block."""
        if self._far and isinstance(self.band, FarBand) and count > 1:
            place = Place({**self._at, **_values(point)}, self._output)
            value = self._far.value(Target(self._measurement, self.band.sign, [place]), block, count)
            if not math.isnan(value):
                return value
        values = self._values(point, self._streams(block, count))
        return float(values.mean()) if self.band.is_mean or count == 1 else self.band.estimate(values)[0]

    def score(self, point: Point, block: int, count: int) -> float:
        """The value on a logarithmic scale that keeps its sign."""
        value = self.value(point, block, count)
        return math.copysign(math.log(abs(value)) + 750, value) if value else 0.0

    def instance(self, point: Point, is_noisy: bool, starts: int) -> Instance:
        return Instance(self.region.store(point), _values(point), _words(self.region, point), is_noisy, starts)

    def _streams(self, block: int, count: int) -> Iterator[np.random.Generator]:
        """One generator, wound back to the start of each replicate in turn: that is quicker than making new ones."""
        if (block, count) not in self._states:
            streams = (stream(f"{self.name} {block}", number) for number in range(count))
            self._states[block, count] = [rng.bit_generator.state for rng in streams]
        for state in self._states[block, count]:
            self._rng.bit_generator.state = state
            yield self._rng

    def _values(self, point: Point, rngs: Iterable[np.random.Generator]) -> np.ndarray:
        arguments = {**self._arguments, **point.labels, **point.arrays}
        function = self._function if point.arrays else self._function.function
        try:
            rows = [function(rng, **arguments) for rng in rngs]
            if isinstance(rows[0], Mapping) and self._output not in rows[0]:
                raise InputError(f"the function returns the named values {', '.join(rows[0])}; choose one with output=")
            values = np.array([row[self._output] for row in rows] if isinstance(rows[0], Mapping) else rows)
            if values.ndim != 1 or not np.isfinite(values.astype(float)).all():
                odd = next(value for value in values if np.ndim(value) or not np.isfinite(np.float64(value)))
                raise InputError(f"the function must return one finite number, but returned {str(odd)[:60]}")
        except (Exception, SystemExit) as error:
            raise Failure.from_error(error, f", at {describe({**self._at, **_values(point)})[:300]}") from None
        return values


def _values(point: Point) -> dict[str, Any]:
    return {**point.labels, **{name: array.tolist() for name, array in point.arrays.items()}}


def _words(region: Region, point: Point) -> str:
    members = {name: region.space(name, point).sketch(array) for name, array in point.arrays.items()}
    return describe({**point.labels, **members})
