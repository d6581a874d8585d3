"""The loop that feeds judges: it turns their requests into tasks, and finished tasks into replies."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from ermcheck.checks.claims.claim import Claim, Profile
from ermcheck.checks.execution.interfaces import Executor, InProcess, Store, WorkerDied
from ermcheck.checks.execution.samples import Sample
from ermcheck.checks.execution.tasks import SLICE_SECONDS, Call, Draw, Failure, replicate, work_through
from ermcheck.checks.judges.hearing import Court
from ermcheck.checks.judges.rounds import Judge
from ermcheck.checks.results import Configuration, Reading, Result, Verdict

_MOST_JOBS = 32


@dataclass(eq=False)
class _Case:
    """A claim being judged, and the round that it waits for."""

    judge: Judge[Result]
    requests: Sequence[Draw | Call] = ()
    samples: dict[int, Sample] = field(default_factory=dict)  # by position in the round, for each Draw
    waiting: dict[int, Any] = field(default_factory=dict)
    replies: dict[int, Any] = field(default_factory=dict)
    failure: Failure | None = None
    seconds: float = 0.0
    deaths: int = 0
    has_landed: bool = False
    is_quick: bool = False  # of its last job


@dataclass(frozen=True)
class _Job:
    position: int
    request: Draw | Call
    function: Callable[[], Any]
    sample: Sample | None = None
    start: int = 0


@dataclass(frozen=True)
class _Flight:
    case: _Case
    jobs: Sequence[_Job]
    began: float


class Run:
    """Judges claims side by side. Iterating gives each result as it is reached."""

    def __init__(
        self,
        claims: Mapping[str, Claim],
        *,
        seed: int = 0,
        at: Configuration | None = None,
        profile: Profile = "default",
        executor: Executor | None = None,
        store: Store | None = None,
        timeout: float | None = None,
        baselines: Mapping[str, Sequence[Reading]] | None = None,
    ) -> None:
        self._ids = list(claims)
        self._court = Court(claims, seed, profile, at, baselines or {})
        self._executor: Executor = executor or InProcess()
        self._store = store
        self._timeout = timeout
        self._samples: dict[str, Sample] = {}
        self._flights: dict[Future[Any], _Flight] = {}

    def results(self) -> list[Result]:
        """Every result, in the order of the claims."""
        return sorted(self, key=lambda result: self._ids.index(result.id))

    def __iter__(self) -> Iterator[Result]:
        queue = deque(self._ids)
        cases: list[_Case] = []
        # One BLAS thread here as in the workers, so that sums round alike.
        with threadpool_limits(1):
            while queue or cases:
                for case in list(cases):
                    if (result := self._advance(case)) is not None:
                        cases.remove(case)
                        yield result
                while len(self._flights) < self._executor.slots and any(
                    self._launch(case) for case in cases if not (queue and self._is_warming_up(case))
                ):
                    pass
                if queue and len(self._flights) < self._executor.slots:
                    cases.append(_Case(self._court.hear(queue.popleft())))
                elif self._flights:
                    self._collect()

    def _is_warming_up(self, case: _Case) -> bool:
        """A first task compiles the claim's kernels. A second beside it would too, so other claims go before it."""
        return not case.has_landed and any(flight.case is case for flight in self._flights.values())

    def _advance(self, case: _Case) -> Result | None:
        """Hand the judge every round that is complete. Returns the result once there is one."""
        while self._round_is_over(case):
            began = time.perf_counter()
            try:
                if case.failure:
                    failure, case.failure = case.failure, None
                    self._abandon(case)
                    requests = case.judge.throw(failure)
                else:
                    replies = [case.replies[position] for position in range(len(case.requests))]
                    requests = case.judge.send(replies) if case.requests else next(case.judge)
            except StopIteration as stop:
                result: Result = stop.value
                return replace(result, seconds=case.seconds + time.perf_counter() - began)
            case.seconds += time.perf_counter() - began
            self._begin_round(case, requests)
        return None

    def _begin_round(self, case: _Case, requests: Sequence[Draw | Call]) -> None:
        case.requests, case.waiting, case.replies, case.samples = requests, dict(enumerate(requests)), {}, {}
        for position, request in enumerate(requests):
            if isinstance(request, Draw):
                key = f"{request.measurement.key}|{sorted(request.at.items())!r}"
                if key not in self._samples:
                    self._samples[key] = Sample(key, self._store.load_values(key) if self._store else {})
                case.samples[position] = self._samples[key]
            elif self._store and request.key and (answer := self._store.load_answer(request.key)) is not None:
                case.replies[position] = answer
                del case.waiting[position]

    def _round_is_over(self, case: _Case) -> bool:
        for position, request in list(case.waiting.items()):
            if sample := case.samples.get(position):
                if not sample.has(request.count):
                    case.failure = case.failure or sample.failure
                    break
                case.replies[position] = sample.first(request.count)
                del case.waiting[position]
        if self._timeout is not None and len(case.replies) < len(case.requests):
            flights = (flight for future, flight in self._flights.items() if flight.case is case and not future.done())
            running = sum(time.monotonic() - flight.began for flight in flights)
            if case.seconds + running > self._timeout:
                case.seconds += running
                case.failure = Failure(Verdict.INCONCLUSIVE, f"it ran past the time limit of {self._timeout:g} s")
        return case.failure is not None or len(case.replies) == len(case.requests)

    def _launch(self, case: _Case) -> bool:
        """Start one task for this case, if it has work to start. Quick jobs travel together."""
        share = min(math.ceil(len(case.waiting) / self._executor.slots / 2), _MOST_JOBS)
        jobs = list(itertools.islice(self._claim_jobs(case), share if case.is_quick else 1))
        if jobs:
            future = self._executor.submit(partial(work_through, [job.function for job in jobs]))
            self._flights[future] = _Flight(case, jobs, time.monotonic())
        return bool(jobs)

    @staticmethod
    def _claim_jobs(case: _Case) -> Iterator[_Job]:
        for position, request in list(case.waiting.items()):
            sample = case.samples.get(position)
            if sample is None:
                del case.waiting[position]
                yield _Job(position, request, request.function)
            elif sample.failure:
                case.failure = case.failure or (None if sample.has(request.count) else sample.failure)
            elif stretch := sample.next_stretch(request.count):
                start, stop = stretch
                sample.under_way[start] = stop
                task = partial(replicate, request.measurement, request.at, start, stop)
                yield _Job(position, request, task, sample, start)

    def _collect(self) -> None:
        finished, _ = wait(self._flights, timeout=0.2, return_when=FIRST_COMPLETED)
        for future in finished:
            flight = self._land(future)
            case, outcomes = flight.case, []
            try:
                outcomes = future.result()
            except WorkerDied as error:
                # A worker may be killed from outside, so each is forgiven once.
                case.deaths += 1
                if case.deaths > self._executor.slots:
                    case.failure = Failure(Verdict.ERROR, f"its worker process died ({error})")
            except Exception as error:
                case.failure = Failure(Verdict.ERROR, f"it could not be run on a worker: {error!r}")
            for job, (answer, seconds) in zip(flight.jobs, outcomes, strict=False):
                case.seconds, case.is_quick = case.seconds + seconds, seconds < SLICE_SECONDS / 10
                self._deliver(case, job, answer, seconds)
            case.waiting |= {job.position: job.request for job in flight.jobs[len(outcomes) :] if not job.sample}

    def _deliver(self, case: _Case, job: _Job, answer: Any, seconds: float) -> None:
        if isinstance(answer, Failure):
            case.failure = case.failure or answer
            if job.sample:
                job.sample.failure = answer
        elif job.sample:
            job.sample.add(job.start, answer, seconds)
            if self._store:
                self._store.save_values(job.sample.key, job.start, answer)
        elif isinstance(job.request, Call):
            case.replies[job.position] = answer
            if self._store and job.request.key:
                self._store.save_answer(job.request.key, answer)

    def _land(self, future: Future[Any]) -> _Flight:
        flight = self._flights.pop(future)
        flight.case.has_landed = True
        for job in flight.jobs:
            if job.sample:
                del job.sample.under_way[job.start]
        return flight

    def _abandon(self, case: _Case) -> None:
        for future in [future for future, flight in self._flights.items() if flight.case is case]:
            self._land(future)
            self._executor.abandon(future)
