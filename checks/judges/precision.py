"""Which configurations need more replicates before a later run can be compared with this one."""

from collections import defaultdict
from collections.abc import Mapping

from ermcheck.checks.claims.space import Space
from ermcheck.checks.judges.rounds import Site

_POOLED_ERROR = 0.02  # of the log constant, for each combination of choices: enough to see a move of 25%
_MOST_REPLICATES = 2**19  # for one combination; a quantity that would need more is too near zero to chase


def too_vague(space: Space, precisions: Mapping[Site, float]) -> list[Site]:
    """The sites of each combination of choices that is not yet sharp. A precision is (estimate / error)²."""
    combinations = defaultdict(list)
    for site in precisions:
        combinations[repr(space.chosen(site.at))].append(site)
    vague = []
    for sites in combinations.values():
        share = sum(precisions[site] for site in sites) * _POOLED_ERROR**2
        if sum(site.count for site in sites) / _MOST_REPLICATES < share < 1:
            vague += sites
    return vague
