"""The four ways to state a claim."""

from collections.abc import Callable
from typing import Any

from ermcheck.checks.claims.claim import Claim, Kind

Decorator = Callable[[Callable[..., Any]], Claim]

# Every other keyword is a scale.
_OPTIONS = ("expect", "statement", "source", "replicates", "twins", "output", "figure", "closed_forms", "exhaustive")


def rate(
    formula: Any, relation: str = "<=", where: Any = None, *, statistic: str | float | None = None, **scales: Any
) -> Decorator:
    """With high probability, `f(rng, **scales)` is O(formula); with ">=", Ω; with "~", both.

    A range's second end is the limit. `statistic` is "mean" or a quantile, to judge that instead.
    """
    return _decorator("rate", relation, scales, formula=formula, where=where, statistic=statistic)


def bound(
    formula: Any, relation: str = "<=", where: Any = None, *, tolerance: float | None = None, **scales: Any
) -> Decorator:
    """The mean of `f(rng, **scales)` is "<=", ">=" or "==" the formula. A bool makes it a probability.

    `tolerance` is a difference for a probability, and a share of the formula for any other mean.
    """
    return _decorator("bound", relation, scales, formula=formula, where=where, tolerance=tolerance)


def forall(relation: str, where: Any = None, *, examples: int | None = None, **scales: Any) -> Decorator:
    """`f(**scales)` returns `(left, right)`, and left is "<=", ">=" or "==" right, up to rounding."""
    return _decorator("forall", relation, scales, where=where, examples=examples)


def derivatives(
    f: Any = None,
    grad: Callable[..., Any] | None = None,
    hess: Callable[..., Any] | None = None,
    domain: Any = None,
    relation: str = "==",
    *,
    build: Callable[..., dict[str, Any]] | None = None,
    examples: int | None = None,
    **scales: Any,
) -> Claim:
    """`grad` and `hess` are the derivatives of `f` on `domain`; with ">=", `hess` majorises the Hessian.

    For a family of functions, `build(rng, **scales)` returns a dict of `f`, `grad`, `hess` and `domain`.
    """

    def given_derivatives(rng: object) -> dict[str, Any]:
        return {"f": f, "grad": grad, "hess": hess, "domain": domain}

    return _decorator("derivatives", relation, scales, examples=examples)(build or given_derivatives)


def _decorator(kind: Kind, relation: str, keywords: dict[str, Any], **fields: Any) -> Decorator:
    options = {name: keywords.pop(name) for name in (*_OPTIONS, "paper") if name in keywords}
    options = {name: value for name, value in options.items() if value is not None}

    def state(function: Callable[..., Any] | Claim) -> Claim:
        # A decorated name is a Claim, and a second claim on the same measurement is natural.
        measurement = function.function if isinstance(function, Claim) else function
        return Claim(kind, measurement, relation, keywords, **fields, **options)

    return state
