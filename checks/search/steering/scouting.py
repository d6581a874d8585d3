"""A rough look into a tail, by a pilot alone. It shows where a walk is worth its cost, and is never evidence."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.search.steering.extremes import Jumps
from ermcheck.checks.search.steering.pilot import QUANTILE_SPACING, pilot
from ermcheck.checks.search.steering.simulation import Target, Unsteerable
from ermcheck.checks.search.steering.splitting import Query, Schedule, by_jumps

_STOPS_FOR_A_JUMP = 5  # along a route, extreme draws are tried at the last stop, and at one in so many before it


@dataclass(frozen=True)
class Report:
    probabilities: Sequence[float]  # of each query; NaN where the scout could not tell
    calls: int


def scout(
    target: Target, depth: float, stops: Sequence[int], level: float, name: str, chains: int, queries: Sequence[Query]
) -> Report:
    """The arguments are as for `pilot`."""
    schedule = pilot(target, depth, stops, level, name, chains)
    if schedule.is_void:
        return Report([math.nan] * len(queries), schedule.calls)
    if not stops:
        return Report([_from_quantiles(schedule, query) for query in queries], schedule.calls)
    reached = {stage.place: stage.probability for stage in schedule.stages}
    # The pilot ends where the event has become rarer than any claim, or impossible.
    beyond = 0.0 if reached and not schedule.obstacle else math.nan
    found = {query: reached.get(query.place, beyond) for query in queries}
    tried = [query for query in queries if query.place in stops[::-_STOPS_FOR_A_JUMP]]
    with target.simulation(stream(f"{name} jumps")) as simulation, suppress(Unsteerable):
        for query, jumped in zip(tried, by_jumps(simulation, Jumps(schedule.blocks), tried)[1].tolist(), strict=True):
            if jumped > found[query] or (math.isnan(found[query]) and (jumped > query.order or schedule.is_complete)):
                found[query] = jumped
    return Report([found[query] for query in queries], schedule.calls + simulation.calls)


def _from_quantiles(schedule: Schedule, query: Query) -> float:
    passed = [probability for score, probability in schedule.quantiles if score > query.threshold]
    rough = max(passed, default=0.0) * math.sqrt(QUANTILE_SPACING)  # it lies between that quantile and the next
    return math.nan if schedule.obstacle and rough < query.order else rough
