"""Claims that one task can judge whole, because nothing in them is sampled: `forall` and `derivatives`."""

from dataclasses import replace
from functools import partial
from typing import Any

from ermcheck.checks.claims.scales import describe, is_strategy
from ermcheck.checks.claims.space import Space
from ermcheck.checks.execution.seeds import stream
from ermcheck.checks.execution.tasks import Call, Measurement
from ermcheck.checks.judges.draws import draw_fractions
from ermcheck.checks.judges.rounds import Evidence, Judge
from ermcheck.checks.plain import plain
from ermcheck.checks.results import Configuration, Result, Verdict
from ermcheck.models.errors import InputError

_DEFAULT_BUILDS = 4


def judge_forall(evidence: Evidence, at: Configuration | None, key: str) -> Judge[Result]:
    claim = evidence.claim
    given = {name: scale for name, scale in claim.scales.items() if not is_strategy(scale)}
    strategies = {name: scale for name, scale in claim.scales.items() if is_strategy(scale)}
    if at is not None:
        if missing := [name for name in strategies if name not in at]:
            raise InputError(f"the configuration gives no value for {missing[0]}")
        drawn = {name: at[name] for name in strategies}
        at = {**evidence.space.complete({name: at[name] for name in at if name not in drawn}), **drawn}
    budget = claim.examples or claim.replicates
    task = partial(
        _search, evidence.measurement, given, claim.where, strategies, claim.relation, claim.output, budget, at
    )
    [answer] = yield [Call(task, key)]
    return _revive(answer)


def judge_derivatives(evidence: Evidence, at: Configuration | None, key: str) -> Judge[Result]:
    space, claim = evidence.space, evidence.claim
    point = None if at is None else at.get("point")
    if at is not None:
        configurations = [space.complete({name: at[name] for name in at if name != "point"})]
    else:
        drawn = draw_fractions(claim.examples or _DEFAULT_BUILDS, len(space.scales), evidence.plan_name)
        configurations = list({repr(at): at for at in map(space.at, drawn)}.values())
    answers = yield [
        Call(partial(_compare, evidence.measurement, at, claim.relation, point), f"{key}|{at!r}")
        for at in configurations
    ]
    results = list(map(_revive, answers))
    order = [Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.SUPPORTED]
    result, where = min(zip(results, configurations, strict=True), key=lambda pair: order.index(pair[0].verdict))
    if where := space.varying(where):
        tried = f"Of {len(results)} configurations over {space}, " if result.verdict == Verdict.SUPPORTED else ""
        lead = f"{tried}all agree. At {describe(where)}: " if tried else f"At {describe(where)}: "
        witness = result.witness and {**where, **result.witness}
        result = replace(result, summary=lead + result.summary, witness=witness)
    return replace(result, replicates=sum(each.replicates for each in results))


def _search(
    measurement: Measurement,
    scales: dict[str, Any],
    where: Any,
    strategies: dict[str, Any],
    relation: str,
    output: str | None,
    budget: int | None,
    at: Configuration | None,
) -> Any:
    from ermcheck.checks.judges.counterexamples import DEFAULT_EXAMPLES, Search

    search = Search(measurement, Space(scales, where), strategies, relation, output)
    result = search.run(budget or DEFAULT_EXAMPLES, at)
    is_plain = repr(plain(result.witness)) == repr(result.witness)
    return plain(replace(result, is_replayable=result.is_replayable and is_plain))


def _compare(measurement: Measurement, at: Configuration, relation: str, point: Any) -> Any:
    from ermcheck.checks.derivatives.comparison import compare_derivatives

    name = measurement.stream_name(at)
    built = measurement.function(stream(name, 0), **measurement.arguments(at))
    f, grad, hess, third, domain = map(built.get, ("f", "grad", "hess", "third", "domain"))
    if domain is None:
        raise InputError("say where the derivatives should hold, such as domain=Ball(3, 1)")
    return plain(compare_derivatives(f, grad, hess, domain, relation, stream(name, 1), third=third, point=point))


def _revive(answer: dict[str, Any]) -> Result:
    fields = {
        name: answer[name] for name in ("summary", "remedy", "witness", "is_replayable", "replicates", "tolerance")
    }
    return Result(Verdict(answer["verdict"]), **fields)
