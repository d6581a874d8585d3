"""A claim's options, checked, and the part of its result that does not depend on any measurement."""

import inspect
from collections.abc import Mapping
from typing import Any

import sympy as sp

from ermcheck.checks.claims.claim import Claim
from ermcheck.checks.claims.scales import is_strategy
from ermcheck.checks.claims.space import Space
from ermcheck.models.errors import InputError

# Each kind's relations, as they are printed and typeset.
_COMPARISONS = {"<=": ("≤", r"\le"), ">=": ("≥", r"\ge"), "==": ("=", "=")}
_RELATIONS = {
    "rate": {"<=": ("≲", r"\lesssim"), ">=": ("≳", r"\gtrsim"), "~": ("≍", r"\asymp")},
    "bound": _COMPARISONS,
    "forall": _COMPARISONS,
    "derivatives": {relation: _COMPARISONS[relation] for relation in ("==", ">=")},
}


def read_space(claim: Claim) -> Space:
    """The claim's configurations. Raises InputError if the claim is badly stated."""
    if claim.expect not in ("supported", "refuted"):
        raise InputError(f"expect={claim.expect!r} is neither 'supported' nor 'refuted'")
    if claim.relation not in _RELATIONS[claim.kind]:
        known = ", ".join(map(repr, _RELATIONS[claim.kind]))
        raise InputError(f"the relation {claim.relation!r} is unknown; {claim.kind} takes {known}")
    for option, count in (("replicates", claim.replicates), ("examples", claim.examples)):
        least = 8 if option == "replicates" and claim.kind in ("rate", "bound") else 1
        if count is not None and not (isinstance(count, int) and count >= least):
            raise InputError(f"{option}={count!r} must be a whole number, {least} or more")
    if not isinstance(claim.twins, Mapping):
        raise InputError("twins= takes a dict from names to formulas or claims")
    if claim.formula is None and not all(isinstance(twin, Claim) for twin in claim.twins.values()):
        raise InputError(f"a twin of a {claim.kind} claim must be a claim, as there is no formula to replace")
    leading = [] if claim.kind == "forall" else ["rng"]
    try:
        inspect.signature(claim.function).bind(*leading, **claim.scales)
    except TypeError as error:
        raise InputError(
            f"the function cannot be called as f({', '.join([*leading, *claim.scales])}): {error}"
        ) from None
    drawn = claim.kind == "forall"
    return Space(
        {name: scale for name, scale in claim.scales.items() if not (drawn and is_strategy(scale))}, claim.where
    )


def description(claim: Claim, space: Space) -> dict[str, Any]:
    sign, typeset = _RELATIONS[claim.kind][claim.relation]
    fields: dict[str, Any] = {
        "ranges": {name: str(space.scales.get(name, "drawn by Hypothesis")) for name in claim.scales},
        "where": space.where.text if space.where else "",
        "closed_forms": {name: sp.latex(form) for name, form in claim.closed_forms.items()},
        "formula": f"left {sign} right" if claim.kind == "forall" else "",
        "exhaustive": claim.exhaustive,
    }
    if claim.kind in ("rate", "bound"):
        formula = space.formula(claim.formula)
        fields |= {"formula": f"{sign} {formula.text}", "latex": f"{typeset} {sp.latex(formula.expression)}"}
    return fields
