"""The second look that a lower bound on a maximum gets before it is refuted: the search may have fallen short."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ermcheck.checks.claims.requests import MORE_TIME, Rounds
from ermcheck.checks.claims.results import Configuration
from ermcheck.checks.claims.samples import Sampler
from ermcheck.checks.claims.scales import describe
from ermcheck.checks.inference.bands import Band
from ermcheck.checks.sampling.health import Doubt
from ermcheck.checks.sampling.instances import Instance
from ermcheck.checks.sampling.peaks import CHOOSING, choose_instance, compare_instances
from ermcheck.checks.sampling.tails import stored_jobs
from ermcheck.checks.sampling.worst import WorstSampler


@dataclass(frozen=True)
class SecondLookPolicy:
    searches: int = 3
    most_replicates: int = 128  # for each candidate
    errors: float = 3.0  # standard errors, by which one instance is surely higher than another
    share_of_maximum: float = 0.25  # a difference between searches matters if it is this large,
    share_of_shortfall: float = 1 / 3  # or this much of what the claim lacks


SECOND_LOOK = SecondLookPolicy()


def doubt_about_maximum(
    sampler: Sampler, at: Configuration, band: Band | None = None, shortfall: float = math.inf
) -> Rounds[Doubt | None]:
    """Why the statistic at a witness may be under its maximum, if the claim has a worst scale.

    A higher instance is added to the sampler's `discoveries`. `band` is the statistic that was found too low.
    """
    if not isinstance(sampler, WorstSampler):
        return None
    out_of_time = Doubt("No time was left for a second look at the worst instance.", MORE_TIME)
    sample, objective = sampler.sample(at), sampler.objective(at, band)
    if sampler.is_out_of_time:
        return out_of_time
    judged, [leads] = sampler.instance(sample), (yield from sampler.trails.leads([at]))
    replicates = min(CHOOSING.effort(sample.count, sampler.cap), SECOND_LOOK.most_replicates)
    key, jobs = f"{objective.key}|{replicates}|{leads}|{judged.values}", {}
    for number in range(SECOND_LOOK.searches):
        name = f" look {len(sampler.discoveries)}.{number}"
        # The first goes on from the instance that was judged, in case its climb had not ended. The others
        # know nothing of it, or they would agree for that reason alone.
        jobs[key + name] = partial(choose_instance, objective, replicates, leads, None if number else judged, name)
    found = yield from stored_jobs(sampler, jobs, Instance)
    comparison = partial(compare_instances, objective, [judged, *found], replicates)
    compared = yield from stored_jobs(sampler, {f"{key}|{len(sampler.discoveries)} compared": comparison}, list)
    if not compared:
        return out_of_time
    old, *new = np.array(compared[0])
    order = sorted(range(len(new)), key=lambda number: -new[number].mean())
    best, second, highest = new[order[0]], new[order[1]], found[order[0]]
    matters = min(SECOND_LOOK.share_of_maximum * abs(best.mean()), SECOND_LOOK.share_of_shortfall * shortfall)
    place = f" at {describe(varying)}" if (varying := sampler.scope.varying(at)) else ""
    remedy = (
        f"Narrow `worst` to the neighbourhood of {highest.words}, or put the proof's own instance in its place: "
        "a lower bound there holds for the maximum too."
    )
    if _is_higher(best, old, matters):
        sampler.discoveries.append(highest)
        if objective.band != sampler.objective(at).band:
            remedy = 'State "<=" and ">=" as two claims, so that each gets a worst instance of its own.'
        reason = f"a longer search{place} raised the maximum from {old.mean():.3g} to {best.mean():.3g}"
    elif _is_higher(best, second, matters):
        reason = f"independent searches{place} disagree on the maximum, with {second.mean():.3g} and {best.mean():.3g}"
    else:
        sampler.confirmation = found
        return None
    return Doubt(f"The values found are too low for the claim, but {reason}, so it may be higher still.", remedy)


def _is_higher(one: np.ndarray, other: np.ndarray, matters: float) -> bool:
    """Of two instances' values on the same blocks of replicates."""
    gains = one - other
    return bool(gains.mean() > max(matters, SECOND_LOOK.errors * gains.std(ddof=1) / math.sqrt(len(gains))))
