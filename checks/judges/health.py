"""Checks, once a rate or a bound is judged, that its replicates were what they seemed.

A doubt is a summary and a remedy.
"""

from functools import partial

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.execution.tasks import Call, Draw, replicate
from ermcheck.checks.judges.rounds import Evidence, Judge
from ermcheck.models.errors import InputError

_SEEDERS = {"default_rng", "RandomState", "Random", "PRNGKey", "manual_seed"}


def require_repeatable(evidence: Evidence) -> Judge[None]:
    """Run a few replicates again. A function that has its own source of chance cannot be replayed or resumed."""
    sites = [site for site in evidence.sites.values() if site.count]
    if not sites:
        return
    site = max(sites, key=lambda site: (site.values.std() > 0, -evidence.space.fractions(site.at).sum()))
    count = min(site.count, 32 if site.values.dtype == bool else 2)
    again = Call(partial(replicate, evidence.measurement, site.at, 0, count))
    first, second = yield [Draw(evidence.measurement, site.at, count), again]
    output = evidence.claim.output or ""
    if not np.allclose(first[output][: len(second[output])], second[output], rtol=1e-6, atol=1e-12 * site.values.max()):
        raise InputError(
            f"at {describe(site.at)} one seed gave two different values: the function has a source of random state "
            "other than its `rng` argument, or what it reads has changed"
        )


def fixed_draw(evidence: Evidence) -> tuple[str, str] | None:
    """A function that seeds a generator of its own repeats one draw, which would pass for an exact value."""
    code = getattr(evidence.claim.function, "__code__", None)
    seeders = _SEEDERS.intersection(code.co_names if code else ())
    sites = [site for site in evidence.sites.values() if site.count > 1]
    if not seeders or not sites or any(site.values.min() < site.values.max() for site in sites):
        return None
    summary = f"The function calls {min(seeders)} and ignores its `rng`, so every replicate is the same draw."
    return summary, "Draw from `rng`, or make fixed data outside the function."


def rounding_residue(evidence: Evidence) -> tuple[str, str] | None:
    """What is left when equal numbers cancel is tiny, has few binary digits, and is often exactly zero."""
    values = np.concatenate([np.zeros(0), *(site.values[:64] for site in evidence.sites.values())])
    sizes = np.abs(values[values != 0])
    if evidence.claim.kind != "rate" or not 0 < len(sizes) < len(values) or sizes.max() > 1e-12:
        return None
    if np.mean(np.frexp(sizes)[0] * 2**16 % 1 == 0) < 0.99:
        return None
    summary = f"The quantity is always zero, up to rounding: it never passes {sizes.max():.1e}."
    return summary, "Check that it measures what you meant; an identity is a `forall`."
