"""Compare claimed derivatives of a function with numerical ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ermcheck.checks.claims.results import Result, Verdict
from ermcheck.checks.kinds.derivatives.diagnosis import describe, describe_kink, mismatch, show
from ermcheck.checks.kinds.derivatives.faults import Survey
from ermcheck.checks.kinds.derivatives.functions import Function, split_pair
from ermcheck.checks.kinds.derivatives.kinks import breaks_the_bound, find_kinks, gradient_jump
from ermcheck.checks.kinds.derivatives.lines import Geometry
from ermcheck.checks.kinds.derivatives.pairs import Pair
from ermcheck.checks.kinds.derivatives.search import beside_walls, survey
from ermcheck.checks.kinds.derivatives.short_steps import beside_a_kink, in_a_ripple, sides_to_probe
from ermcheck.checks.kinds.derivatives.zeros import fault_at_zeros
from ermcheck.models.domains import Ball, Box, Domain, Sphere
from ermcheck.models.errors import InputError
from ermcheck.models.risk import Array

SIGNS = {"==": 0, ">=": 1, "<=": -1}
# A check that could not see an error of this relative size supports nothing.
COARSEST = 1e-2
_AWAY_FROM_KINKS = "hess is the Hessian only away from kinks"


def compare_derivatives(
    f: Any,
    grad: Any,
    hess: Any,
    domain: Domain,
    relation: str,
    rng: np.random.Generator,
    *,
    third: Any = None,
    point: Sequence[float] | Array | None = None,
) -> Result:
    """Whether `grad`, `hess` and `third` are the derivatives of `f` over the domain, or at one `point` of it.

    With the relation ">=" or "<=", `hess` is a bound on the Hessian. `third(x, v)` is ∇³f(x)[v, v, ·].
    """
    if not isinstance(domain, Ball | Box | Sphere):
        raise InputError(f"the domain must be a Ball, a Box or a Sphere, not {domain!r}")
    if grad is None or grad is True:
        with np.errstate(all="ignore"):
            both = split_pair(f, domain.sample(rng.spawn(1)[0], 1)[0])
        if grad and not both:
            raise InputError("grad=True says that f returns its value and its gradient, but it returns no pair")
        f, grad = both or (f, None)
    _validate(grad, hess, third, relation)
    at = None if point is None else _witness(point, domain)
    given = {"f": (f, 0), "grad": (grad, 1), "hess": (hess, 2), "third": (third, 1)}
    functions = {
        name: Function(name, function, domain.dimension, rank)
        for name, (function, rank) in given.items()
        if function is not None or name == "f"
    }
    results: list[Result] = []
    with np.errstate(all="ignore"):  # an overflow on the way to a finite value is no fault
        samples = domain.sample(rng, 8)
        for name in list(functions)[: len(functions) - (third is not None)]:
            functions[name].examine(samples)
        for name in list(functions)[1:]:
            results.append(
                _compare_interpretations(_interpretations(name, functions, domain, SIGNS[relation], samples), rng, at)
            )
            if results[-1].verdict == Verdict.REFUTED:
                return results[-1]
    unsettled = [result for result in results if result.verdict == Verdict.INCONCLUSIVE]
    return Result(
        Verdict.INCONCLUSIVE if unsettled else Verdict.SUPPORTED,
        " ".join(result.summary for result in sorted(results, key=holds_only_away_from_kinks, reverse=True)),
        remedy=unsettled[0].remedy if unsettled else "",
        tolerance=max(result.tolerance or 0 for result in results) or None,
        replicates=1 if at is not None else sum(result.replicates for result in results),
    )


def holds_only_away_from_kinks(result: Result) -> bool:
    """Such a result leads the summary, as its reader must not take f for twice differentiable."""
    return result.summary.startswith(_AWAY_FROM_KINKS)


def _validate(grad: Any, hess: Any, third: Any, relation: str) -> None:
    if relation not in SIGNS:
        raise InputError(f"the relation must be one of {', '.join(SIGNS)}, not {relation!r}")
    if grad is None and hess is None:
        raise InputError("there is nothing to check: give grad, hess or both")
    if hess is None and relation != "==":
        raise InputError(f"the relation {relation} bounds the Hessian, so it needs hess")
    if third is not None and (hess is None or relation != "=="):
        raise InputError("third is compared with differences of hess, so it needs the exact hess")


def _witness(point: Any, domain: Domain) -> Array:
    try:
        at = np.array(point, dtype=float).reshape(-1)
    except (TypeError, ValueError):
        raise InputError(f"the point must be a list of numbers, not {point!r}") from None
    if not domain.contains(at):
        raise InputError(f"the point {show(at)} lies outside {domain}")
    return at


def _interpretations(
    name: str, functions: dict[str, Function], domain: Domain, sign: int, samples: Array
) -> list[Pair]:
    """What a derivative may mean, likeliest first. Only a sphere leaves a choice."""
    f, grad, claim = functions["f"], functions.get("grad"), functions[name]
    if name == "grad":
        ambient = Pair(claim, f, 1, Geometry(domain))
    elif name == "third":
        ambient = Pair(claim, functions["hess"], 1, Geometry(domain))
    elif grad is None or f.precise or grad.epsilon > f.epsilon:
        ambient = Pair(claim, f, 2, Geometry(domain), sign)
    else:  # grad has passed by now, and first differences lose fewer digits than second ones
        ambient = Pair(claim, grad, 1, Geometry(domain), sign)
    if not isinstance(domain, Sphere) or name == "third":
        return [ambient]
    riemannian = replace(ambient, geometry=Geometry(domain, riemannian=True))
    if grad and _is_tangent(grad, samples, 4 * f.epsilon * np.abs(f(samples)).max() / domain.radius):
        return [riemannian]
    if name == "grad":
        return [ambient]
    if _is_tangent(claim, samples):
        return [riemannian]
    return [ambient, riemannian] if grad else [riemannian, ambient]


def _is_tangent(function: Function, points: Array, rounding: float = 0.0) -> bool:
    """Whether a gradient, or each row of a Hessian, is orthogonal to the point."""
    values = function(points)
    normal = np.einsum("b...i,bi->b...", values, points / np.linalg.norm(points, axis=1, keepdims=True))
    return bool(np.abs(normal).max() <= max(1e-9, 100 * function.epsilon) * np.abs(values).max() + rounding)


def _compare_interpretations(pairs: list[Pair], rng: np.random.Generator, point: Array | None) -> Result:
    first = _compare(pairs[0], rng, point)
    if first.verdict != Verdict.REFUTED or len(pairs) == 1:
        return first
    try:
        second = _compare(pairs[1], rng, point)
    except (ValueError, ArithmeticError, AssertionError):  # f is defined on the sphere alone
        return first
    if second.verdict != Verdict.REFUTED:
        return second
    return replace(first, summary=f"{first.summary} It is neither the Riemannian nor the ambient Hessian.")


def _compare(pair: Pair, rng: np.random.Generator, point: Array | None) -> Result:
    name, source = pair.claim.name, pair.source.name
    # The sizes that a zero is held to come from the whole domain.
    probes = survey(pair, rng, None) if point is not None and not point.all() else []
    if probes and (at_zero := fault_at_zeros(Survey(pair, probes), rng, point)):
        return _refuted(*at_zero, 1)
    probes = survey(pair, rng, point)
    if not probes:
        remedy = "Take a point inside the domain, or a sphere in two or more dimensions."
        return Result(Verdict.INCONCLUSIVE, f"There is no room to take differences of {source}.", remedy)
    surveyed = Survey(pair, probes)
    points = np.unique([probe.line.point for probe in probes], axis=0)
    if point is not None and (special := _at_special_points(surveyed, rng, point)):
        return _refuted(*special, len(points))
    if fault := surveyed.fault():
        return _refuted(describe(surveyed, fault), fault.line.point, len(points))
    if pair.order == 2 and not pair.sign and (asymmetry := _asymmetry(surveyed)):
        return _refuted(*asymmetry, len(points))
    if surveyed.resolution > COARSEST or surveyed.is_unclear:
        return Result(
            Verdict.INCONCLUSIVE,
            f"{source} is too noisy or too rough to test {name}: its differences are uncertain by "
            f"{max(surveyed.resolution, COARSEST):.2g} of {name}'s size, or more.",
            "Compute f in double precision and without a large constant, or give it as a sympy.Lambda.",
            replicates=len(points),
        )
    if point is None and (special := _at_special_points(surveyed, rng, None)):
        return _refuted(*special, len(points))
    seen = max(surveyed.resolution, surveyed.roughness, pair.tolerance)
    reading = ""
    if isinstance(pair.geometry.domain, Sphere):
        reading = f", read as {'Riemannian' if pair.geometry.riemannian else 'ambient'},"
    verb = {0: "matches", 1: "lies above the curvature from", -1: "lies below the curvature from"}[pair.sign]
    against = f"{'high-precision ' if pair.is_precise else ''}differences of {source}"
    where = f"{len(points)} points" if point is None else f"x = {show(point)}"
    summary = f"{name}{reading} {verb} {against} at {where}, to a relative {seen:.0e}."
    if name == "hess" and not pair.sign and point is None and (kink := gradient_jump(pair, rng.spawn(1)[0])):
        summary = (
            f"{_AWAY_FROM_KINKS}, and the gradient of f jumps {describe_kink(kink)}. "
            f"So f is not twice differentiable there, and Taylor's theorem with hess fails across it. "
            f"Elsewhere, {summary}"
        )
    return Result(Verdict.SUPPORTED, summary, tolerance=seen, replicates=len(points))


def _at_special_points(surveyed: Survey, rng: np.random.Generator, point: Array | None) -> tuple[str, Array] | None:
    """A fault that random points miss: at a kink, in a ripple, beside a wall, or at an exact zero."""
    pair = surveyed.pair
    kinks = find_kinks(pair, rng, point)
    for kink in (kink for kink in kinks if breaks_the_bound(pair, kink)):
        return f"f has a kink {describe_kink(kink)}, so no hess bounds its curvature there.", kink.point
    for fault in [*(beside_a_kink(surveyed, kink) for kink in kinks), in_a_ripple(surveyed)]:
        if fault:
            return (
                f"{mismatch(pair, fault)} Only a short step shows it: f has a narrow piece or a fine ripple.",
                fault.line.point,
            )
    if point is None:
        beside_kinks = [line for kink in kinks for line in sides_to_probe(surveyed, kink)]
        if fault := surveyed.fault_among([*beside_kinks, *beside_walls(pair, rng)]):
            return describe(surveyed, fault), fault.line.point
    return fault_at_zeros(surveyed, rng, None) if point is None else None


def _refuted(summary: str, point: Array, count: int) -> Result:
    return Result(Verdict.REFUTED, summary, witness={"point": point.tolist()}, replicates=count)


def _asymmetry(surveyed: Survey) -> tuple[str, Array] | None:
    """Second differences see only the symmetric part of a Hessian, so the rest is checked here."""
    pair, units = surveyed.pair, surveyed.pair.geometry.units
    for probe in surveyed.probes[:64]:
        line = probe.line
        hessian = line.tangent(line.tangent(pair.claim(line.point[None])[0]).T).T
        scaled = hessian * np.outer(units, units)
        allowed = 4 * pair.tolerance * np.abs(scaled).max() + 64 * pair.claim.epsilon * surveyed.largest[0]
        excess = np.abs(scaled - scaled.T) - allowed
        i, j = np.unravel_index(excess.argmax(), excess.shape)
        if excess[i, j] > 0:
            entries = f"hess[{i}, {j}] is {hessian[i, j]:.9g} and hess[{j}, {i}] is {hessian[j, i]:.9g}"
            return f"hess is not symmetric: at x = {show(line.point)}, {entries}.", line.point
    return None
