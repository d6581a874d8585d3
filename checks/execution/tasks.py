"""The work that a judge asks for, and how a worker does it."""

import functools
import os
import random
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np

from ermcheck.checks.claims.claim import function_name
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.execution.interfaces import Values
from ermcheck.checks.execution.seeds import stream
from ermcheck.checks.results import Configuration, Verdict
from ermcheck.models.errors import InputError, Skip

# A task hands back what it has after this long, which bounds what a crash can lose.
SLICE_SECONDS = 0.5


@dataclass(eq=False)
class Measurement:
    """A user's function under one seed. `key` tells it from other functions of the same name."""

    key: str
    function: Callable[..., Any]
    objects: Mapping[str, Mapping[Any, Any]]  # scale → label → value, for the values that are not their own label
    seed: int

    def stream_name(self, at: Configuration) -> str:
        return f"{self.seed}|{function_name(self.function)}|{sorted(at.items())!r}"

    def arguments(self, at: Configuration) -> dict[str, Any]:
        return {name: self.objects[name][label] if name in self.objects else label for name, label in at.items()}

    @functools.cached_property
    def _pickled(self) -> bytes:
        return bytes(cloudpickle.dumps((self.key, self.function, self.objects, self.seed)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._pickled,)


@functools.lru_cache(maxsize=32)
def _unpickle(pickled: bytes) -> Measurement:
    return Measurement(*cloudpickle.loads(pickled))


@dataclass(frozen=True)
class Draw:
    """Asks for the first `count` replicates at a configuration. The reply is their Values."""

    measurement: Measurement
    at: Configuration
    count: int


@dataclass(frozen=True)
class Call:
    """Asks for what `function()` returns. With a key, that is plain data, and is stored."""

    function: Callable[[], Any]
    key: str | None = None


class Failure(Exception):
    """A claim could not be measured."""

    def __init__(self, verdict: Verdict, message: str) -> None:
        super().__init__(verdict, message)
        self.verdict, self.message = verdict, message

    @classmethod
    def from_error(cls, error: BaseException, place: str = "") -> "Failure":
        if isinstance(error, Failure):
            return error
        if isinstance(error, Skip):
            return cls(Verdict.SKIPPED, str(error))
        if isinstance(error, InputError):
            return cls(Verdict.ERROR, f"{error}{place}")
        if isinstance(error, MemoryError):
            return cls(Verdict.ERROR, f"the configuration does not fit in memory{place}: {error}")
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "-packages" not in frame.filename] or frames
        # Code that travelled to a worker has lost the name of its file.
        file = "" if not own or own[-1].filename.startswith("<") else f"{os.path.basename(own[-1].filename)}, "
        line = f" ({file}line {own[-1].lineno})" if own else ""
        return cls(Verdict.ERROR, f"{type(error).__name__}: {error}{line}{place}")


def work_through(jobs: Sequence[Callable[[], Any]]) -> list[tuple[Any, float]]:
    """A task: the answer or Failure of each job, with its seconds, until a slice of time is spent."""
    outcomes: list[tuple[Any, float]] = []
    for job in jobs:
        began = time.perf_counter()
        try:
            answer = job()
        except (Exception, SystemExit) as error:
            answer = Failure.from_error(error)
        outcomes.append((answer, time.perf_counter() - began))
        if isinstance(answer, Failure) or sum(seconds for _, seconds in outcomes) > SLICE_SECONDS:
            break
    return outcomes


def replicate(
    measurement: Measurement, at: Configuration, start: int, stop: int, limit: float = SLICE_SECONDS
) -> Values:
    """Replicates from `start` toward `stop`: at least one, and as many as fit in `limit` seconds."""
    function, arguments, name = measurement.function, measurement.arguments(at), measurement.stream_name(at)
    global_state = _global_random_state()
    deadline = time.perf_counter() + limit
    rows = []
    for number in range(start, stop):
        try:
            rows.append(function(stream(name, number), **arguments))
        except (Exception, SystemExit) as error:
            raise Failure.from_error(error, f", at {describe(at)}, replicate {number}") from None
        if time.perf_counter() > deadline:
            break
    if _global_random_state() != global_state:
        raise InputError("the function draws from global random state; draw from its `rng` argument instead")
    if not isinstance(rows[0], Mapping):
        return {"": _column(rows, at)}
    if any(not isinstance(row, Mapping) or row.keys() != rows[0].keys() for row in rows):
        raise InputError(f"the function's replicates do not all have the same named values, at {describe(at)}")
    return {output: _column([row[output] for row in rows], at) for output in rows[0]}


def _global_random_state() -> tuple[Any, ...]:
    legacy: Any = np.random.get_state()
    # A cluster's own threads use the standard library's generator, beside the thread that runs the task.
    alone = threading.current_thread() is threading.main_thread()
    return legacy[1].tobytes(), legacy[2], random.getstate() if alone else None


def _column(rows: list[Any], at: Configuration) -> np.ndarray:
    try:
        column = np.array(rows)
        if column.ndim == 1 and column.dtype.kind in "biufO" and not (column.dtype == object and None in rows):
            return column if column.dtype == bool else column.astype(float)
    except (TypeError, ValueError):
        pass
    odd = next((row for row in rows if np.ndim(row) or not isinstance(row, int | float | np.floating)), rows[0])
    what = f"an array of shape {np.shape(odd)}" if np.ndim(odd) else repr(odd)[:60]
    raise InputError(f"the function must return one number, but returned {what}, at {describe(at)}")
