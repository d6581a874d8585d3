"""The rare events of a bound, measured by steering along a few lines."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ermcheck.checks.claims.requests import Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sample
from ermcheck.checks.inference.comparisons import Comparison, both_sides
from ermcheck.checks.inference.probabilities import PROBABILITIES
from ermcheck.checks.inference.tails import TAILS, TailRuns, compare_tail
from ermcheck.checks.kinds.bound import lines
from ermcheck.checks.kinds.bound.events import Event
from ermcheck.checks.kinds.bound.scouts import CALLS_OF_A_SCOUT, Line, Scouts
from ermcheck.checks.kinds.bound.standings import Standings
from ermcheck.checks.sampling.levels import ignored_scales
from ermcheck.checks.sampling.tails import FEWEST_CALLS, Walk, call_budget, extend, start, target_of
from ermcheck.checks.sampling.worst import worst_scales
from ermcheck.checks.search.cover import cover
from ermcheck.checks.search.steering.splitting import Query

FIRST_LOOK = 64
_SUSPICIOUS = 3.0  # standard errors on the wrong side, which keep a supported stop under study
_LEADS = 3  # likely counterexamples that are studied at once
_MUCH_MORE = 5  # a second way replaces the first if it finds this many times its estimate
_MOST_LOST = 8  # if a line fails to reach up to so many stops, each gets a second way
_PATIENCE = 16  # runs, before chains that have not mixed are given up
_GROWTH = 1.5  # of a walk's runs, from one look to the next


@dataclass(frozen=True)
class Stop:
    """A configuration on a line, with the query that measures each side of the claim there."""

    walk: Walk
    queries: dict[Event, Query]
    budget: int  # calls, for the whole walk

    @property
    def order(self) -> float:
        return min(query.order for query in self.queries.values())

    @property
    def query(self) -> Query:
        return next(iter(self.queries.values()))

    @property
    def runs(self) -> TailRuns | None:
        return self.walk.runs(self.query)


class Tails:
    """`level` is the chance of a false refutation, over all the stops."""

    def __init__(self, standings: Standings, level: float) -> None:
        self._standings, self._level = standings, level
        self._sampler, self._scope = standings.sampler, standings.sampler.scope
        self.stops: dict[Sample, Stop] = {}
        self.scouts = Scouts(self._sampler)
        self.along: list[str] = []
        self.is_over_budget = False
        self._refusal = ""
        self._all_walks: list[Walk] = []

    @property
    def walks(self) -> list[Walk]:
        return list(dict.fromkeys(stop.walk for stop in self.stops.values()))

    @property
    def calls(self) -> int:
        return self.scouts.calls + sum(walk.calls for walk in self._all_walks)

    @property
    def obstacle(self) -> str:
        """Why steering could not reach every stop that is still open, as a clause; empty if it could."""
        comparisons = self.compare()
        for sample, stop in self.stops.items():
            if not (sample in comparisons and comparisons[sample].supports):
                if not stop.walk.reaches(stop.order):
                    return stop.walk.obstacle
                if stop.runs and not stop.runs.has_mixed:
                    return "the steered chains did not mix"
        return self._refusal

    def compare(self) -> dict[Sample, Comparison]:
        """At the stops that have been measured."""
        looks = 16  # only a test that is not exact pays for them, but they are few
        level, found = self._level / max(len(self.stops), 1) / 2 / looks, {}
        for sample, stop in self.stops.items():
            measured = {event: runs for event, query in stop.queries.items() if (runs := stop.walk.runs(query))}
            if measured:
                found[sample] = both_sides([compare_tail(runs, event.claim, level) for event, runs in measured.items()])
        return found

    def lay_out(self, samples: Sequence[Sample], is_whole: bool) -> Rounds[None]:
        """Lines through these samples: through all of them and no more if `is_whole`, or else through a few."""
        sampler, scope, standings = self._sampler, self._scope, self._standings
        is_searched = bool(worst_scales(sampler.claim))
        self.is_over_budget = call_budget(sampler, len(samples)) < FEWEST_CALLS
        if self.is_over_budget:
            self._refusal = f"the cap on replicates leaves under {FEWEST_CALLS:,} calls for it"
        elif is_searched and not standings.quantile:
            self._refusal = "the worst instance cannot be searched for by an event that never comes"
        if self._refusal:
            return
        if not standings.quantile:
            commonness = self._commonness(standings.events(samples[0])[0].sign)
            self.along = lines.driving_scale(scope, samples[0].at, commonness)
        elif not is_searched:
            self.along = yield from ignored_scales(sampler, standings.quantile.formula.names, samples)
        if is_whole:
            groups = lines.grouped(scope, samples, self.along)
        else:
            groups = lines.spread_out(scope, samples, self.along, lines.WALKED)
            groups = [*(yield from self._suspects(samples, groups)), *groups]
            groups = [group + list(map(sampler.sample, self._even_stops(group))) for group in groups]
        yield from standings.grow({sample: FIRST_LOOK for group in groups for sample in group})
        floor = standings.floor
        for group in groups:
            if group := [sample for sample in group if sample.count and sample not in floor]:
                self.stops |= self._stops(group)
        self._all_walks += self.walks
        yield from start(sampler, self.walks)

    def measure(self, runs: int) -> Rounds[None]:
        """Bring every stop up to so many runs."""
        yield from self._extend({s: runs - stop.walk.count for s, stop in self.stops.items() if stop.walk.count < runs})

    def try_second_ways(self) -> Rounds[None]:
        """At the deepest stop of each line, and at those that the line does not reach.

        The second way replaces the first if it finds much more, or if it arrives where the first did not.
        """
        tried: list[Sample] = []
        for walk in (walk for walk in self.walks if walk.draws > 1 and not walk.is_void):
            stops = {sample: stop for sample, stop in self.stops.items() if stop.walk is walk}
            lost = [sample for sample, stop in stops.items() if not walk.reaches(stop.order)]
            deepest = min(stops, key=lambda sample: (stops[sample].order, stops[sample].query.place))
            tried += lost if 0 < len(lost) <= _MOST_LOST else [deepest]
        ways = {sample: self.stops[sample].walk.second_way(self.stops[sample].query) for sample in tried}
        yield from start(self._sampler, ways.values())
        for sample, way in ways.items():
            stop, is_nested = self.stops[sample], way.schedule and all(s.is_nested for s in way.schedule.stages)
            is_more = way.arrival > max(_MUCH_MORE * (stop.runs.estimate if stop.runs else 0), stop.order)
            if is_more or (is_nested and way.reaches(stop.order) and not stop.walk.reaches(stop.order)):
                self.stops[sample] = Stop(way, _queries(list(stop.queries), way.stops[-1]), stop.budget)
        self._all_walks += ways.values()
        yield from self.measure(TAILS.fewest_runs)

    def settle(self) -> Rounds[Sample | None]:
        """Add runs until each stop is settled or its walk's budget is spent. Returns one that refutes, if any does."""
        yield from self.measure(TAILS.fewest_runs)
        if not any(each.refutes for each in self.compare().values()):
            yield from self.try_second_ways()
        while True:
            found = self.compare()
            if refuting := [sample for sample, each in found.items() if each.refutes]:
                return max(refuting, key=lambda sample: found[sample].excess)
            open_stops = [sample for sample, each in found.items() if self._is_worth_more(self.stops[sample], each)]
            # A likely counterexample goes first, as it would make the rest needless.
            leads = sorted((s for s in open_stops if found[s].excess > _SUSPICIOUS), key=lambda s: -found[s].excess)
            if leads:
                open_stops = [sample for sample in leads if self.stops[sample].walk is self.stops[leads[0]].walk][
                    :_LEADS
                ]
            more = {sample: self._more_runs(self.stops[sample]) for sample in open_stops}
            if not (yield from self._extend(more)):
                return None

    def _is_worth_more(self, stop: Stop, comparison: Comparison) -> bool:
        is_stuck = stop.runs and stop.runs.count >= _PATIENCE and not stop.runs.has_mixed
        is_hopeful = not comparison.supports and stop.walk.reaches(stop.order) and not is_stuck
        return self._more_runs(stop) > 0 and (is_hopeful or comparison.excess > _SUSPICIOUS)

    def _more_runs(self, stop: Stop) -> int:
        walk = stop.walk
        affordable = (stop.budget - walk.calls) * (walk.count + 1) // walk.calls
        return min(max(TAILS.fewest_runs, int((_GROWTH - 1) * walk.count)), affordable)

    def _extend(self, runs: dict[Sample, int]) -> Rounds[bool]:
        queries: dict[Walk, dict[Query, None]] = defaultdict(dict)
        counts: dict[Walk, int] = {}
        for sample, count in runs.items():
            stop = self.stops[sample]
            queries[stop.walk] |= dict.fromkeys([*stop.queries.values(), *stop.walk.around(stop.order)])
            counts[stop.walk] = max(count, counts.get(stop.walk, 0))
        return extend(self._sampler, {walk: (queries[walk], count) for walk, count in counts.items()})

    def _suspects(self, samples: Sequence[Sample], walked: Sequence[list[Sample]]) -> Rounds[list[list[Sample]]]:
        """The further groups on whose lines a scout saw the claim fail. All scouts share the budget of one walk."""
        groups = lines.spread_out(self._scope, samples, self.along, lines.SCOUTED)
        groups = [group for group in groups if group not in walked]
        groups = groups[: call_budget(self._sampler, len(samples)) // CALLS_OF_A_SCOUT]
        scouted: list[Line] = []
        for group in groups:
            # A scout's stops get no plain replicates, so they stay out of the sampler, and borrow their precision.
            stops = self._stops(group + [Sample(at, group[0].values) for at in self._even_stops(group)])
            line: dict[Walk, list[tuple[Event, Query]]] = defaultdict(list)
            for stop in stops.values():
                line[stop.walk] += stop.queries.items()
            scouted.append(line)
        return [groups[number] for number in (yield from self.scouts.suspects(scouted))]

    def _even_stops(self, group: Sequence[Sample]) -> list[Configuration]:
        """What a group lacks of a whole line."""
        if len(group) >= lines.STOPS:
            return []
        groups, own = lines.grouped(self._scope, group, list(self._scope.ranges)), [sample.at for sample in group]
        ats = {repr(at): at for each in groups for at in lines.stops_through(self._scope, each[0].at, self.along)}
        return [at for at in ats.values() if self._standings.allows(at) and at not in own]

    def _stops(self, group: Sequence[Sample]) -> dict[Sample, Stop]:
        return self._quantile_stops(group) if self._standings.quantile else self._bool_stops(group)

    def _rare_events(self, group: Sequence[Sample]) -> Iterator[tuple[int, dict[Sample, list[Event]]]]:
        """The group's rare events, in each direction that has any."""
        for sign in (1, -1):
            events = {s: [e for e in self._standings.events(s) if e.is_rare and e.sign == sign] for s in group}
            if events := {sample: each for sample, each in events.items() if each}:
                yield sign, events

    def _quantile_stops(self, group: Sequence[Sample]) -> dict[Sample, Stop]:
        stops = {}
        for sign, events in self._rare_events(group):
            depth = min(event.claim.limit for each in events.values() for event in each)
            walk = Walk(target_of(self._sampler, next(iter(events)), sign), depth)
            for sample, each in events.items():
                stops[sample] = Stop(walk, _queries(each, 0), call_budget(self._sampler, len(events)))
        return stops

    def _bool_stops(self, group: Sequence[Sample]) -> dict[Sample, Stop]:
        stops, scope = {}, self._scope
        for sign, events in self._rare_events(group):
            common = self._commonness(sign)
            while events:  # once for each side of the place where the event is commonest
                first = next(iter(events))
                corners = [{**first.at, **{name: at[name] for name in scope.ranges}} for at in self._survey()]
                origin = max(filter(scope.allows, [first.at, *corners]), key=common)
                route = lines.route_through(scope, [sample.at for sample in events], self.along, common, origin)
                places = {sample: route.index(sample.at) for sample in events if sample.at in route}
                depth = min(event.claim.limit for sample in places for event in events[sample])
                walk = Walk(target_of(self._sampler, first, sign, route), depth / 4, sorted(places.values()), sign / 2)
                for sample, place in places.items():
                    stops[sample] = Stop(
                        walk, _queries(events.pop(sample), place), call_budget(self._sampler, len(places))
                    )
        return stops

    def _survey(self) -> list[Configuration]:
        return cover(self._scope, 8, "where an event is common")[:40]

    def _commonness(self, sign: int) -> lines.Commonness:
        """By the claim's own formula. Where that is wrong by much, plain replicates refute it."""

        def commonness(at: Configuration) -> float:
            probability = self._standings.probability(at)[sign < 0]
            return math.log(min(max(probability, PROBABILITIES.smallest / 10), 1))

        return commonness


def _queries(events: Sequence[Event], place: int) -> dict[Event, Query]:
    return {event: Query(place, event.threshold, event.claim.limit) for event in events}
