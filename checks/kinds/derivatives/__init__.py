"""Claimed derivatives against numerical ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ermcheck.checks.claims.kind import Check, Kind, Plan
from ermcheck.checks.claims.requests import Measurement, Rounds, compute
from ermcheck.checks.claims.results import Configuration, Result, Verdict
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.claims.scope import Scope
from ermcheck.checks.claims.seeds import stream
from ermcheck.checks.claims.specification import Specification
from ermcheck.checks.kinds.derivatives.comparison import compare_derivatives, holds_only_away_from_kinks
from ermcheck.checks.kinds.derivatives.functions import Function, differ, split_pair
from ermcheck.checks.running.claim import Claim, decorator
from ermcheck.checks.search.draws import draw_fractions
from ermcheck.models.domains import Domain
from ermcheck.models.errors import InputError
from ermcheck.models.risk import Array

_DEFAULT_BUILDS = 4


def derivatives(
    f: Any = None,
    grad: Callable[..., Any] | bool | None = None,
    hess: Callable[..., Any] | None = None,
    domain: Domain | None = None,
    relation: str = "==",
    *,
    build: Callable[..., dict[str, Any]] | None = None,
    examples: int | None = None,
    **scales: Any,
) -> Claim:
    """Claim that `grad` and `hess` are the derivatives of `f` on `domain`.

    Parameters
    ----------
    f, grad, hess
        Functions of a vector. Give `grad`, `hess` or both. If `f` returns its value and its gradient, as for SciPy's
        `jac=True`, leave `grad` out or make it True.
    domain
        A `Ball`, a `Box` or a `Sphere`.
    relation
        With ">=", `hess` is only an upper bound on the Hessian.
    build
        For a family of functions: `build(rng, **scales)` returns a dict of `f`, `grad`, `hess` and `domain`.
    examples
        How many members of the family to try.
    **scales
        The family's ranges, choices and constants, and the options that every claim takes.

    Examples
    --------
    >>> print(ec.derivatives(lambda x: x @ x, grad=lambda x: x, domain=ec.Ball(3, 1)).check().verdict)
    refuted
    """

    def given_derivatives(rng: object) -> dict[str, Any]:
        return {"f": f, "grad": grad, "hess": hess, "domain": domain}

    return decorator(Derivatives(), relation, scales, examples=examples)(build or given_derivatives)


@dataclass(frozen=True)
class Family:
    """The comparison of each member of a family of functions, with its configuration."""

    scope: Scope
    members: list[tuple[Result, Configuration]]


class Derivatives(Kind[Family]):
    name = "derivatives"

    def plan(self, claim: Specification) -> Plan:
        claim.validate(("==", ">="), fewest_replicates=1)
        return Plan(Scope(claim.scales, claim.where))

    def decide(self, check: Check) -> Rounds[Family]:
        scope, claim, given = check.scope, check.claim, dict(check.at or {})
        point = given.pop("point", None)
        if check.at is not None:
            configurations = [scope.complete(given)]
        else:
            drawn = draw_fractions(claim.examples or _DEFAULT_BUILDS, len(scope.scales), check.stream_name)
            configurations = list({repr(at): at for at in map(scope.at, drawn)}.values())
        compare = partial(_compare, check.measurement, claim.relation, point, configurations[0])
        results = yield from compute({f"{check.id}|{at!r}": partial(compare, at) for at in configurations}, Result)
        return Family(scope, list(zip(results, configurations, strict=True)))

    def word(self, finding: Family) -> Result:
        result, at = min(finding.members, key=lambda member: _standing(member[0]))
        if at := finding.scope.varying(at):
            lead = f"At {describe(at)}: "
            if result.verdict == Verdict.SUPPORTED:
                tried = f"all {len(finding.members)} configurations tried, for {finding.scope}"
                if holds_only_away_from_kinks(result):
                    elsewhere = f"Away from kinks, the derivatives are right at {tried}."
                    result = replace(result, summary=f"{result.summary} {elsewhere}")
                else:
                    lead = f"The derivatives are right at {tried}. {lead}"
            result = replace(result, summary=lead + result.summary, witness=result.witness and {**at, **result.witness})
        return replace(result, replicates=sum(member.replicates for member, _ in finding.members))


def _standing(result: Result) -> tuple[int, bool]:
    """The member of a family that stands worst speaks for it."""
    worst_first = [Verdict.REFUTED, Verdict.INCONCLUSIVE, Verdict.SUPPORTED]
    return worst_first.index(result.verdict), not holds_only_away_from_kinks(result)


def _compare(
    measurement: Measurement, relation: str, point: Any, built_twice: Configuration, at: Configuration
) -> Result:
    name = measurement.stream_name(at)
    built = measurement.function(stream(name, 0), **measurement.arguments(at))
    f, grad, hess, third, domain = map(built.get, ("f", "grad", "hess", "third", "domain"))
    if domain is None:
        raise InputError("say where the derivatives should hold, such as domain=Ball(3, 1)")
    if at == built_twice and isinstance(domain, Domain):
        again = measurement.function(stream(name, 0), **measurement.arguments(at)).get("f")
        if again is not f:
            _require_same(f, again, domain.sample(stream(name, 2), 2))
    return compare_derivatives(f, grad, hess, domain, relation, stream(name, 1), third=third, point=point)


def _require_same(first: Any, second: Any, points: Array) -> None:
    """A member that its seed does not determine could not be replayed."""
    one, other = (Function("f", (split_pair(f, points[0]) or [f])[0], points.shape[1], 0) for f in (first, second))
    one.examine(points)
    if differ(one(points), other(points), one.epsilon):
        raise InputError("two calls of build with one seed gave different functions; draw only from its `rng`")
