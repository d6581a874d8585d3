"""The sample size from which a property holds."""

from collections.abc import Callable

import numpy as np

from ermcheck.models.errors import InputError


def onset(
    holds: Callable[[int], bool], start: float, *, most: int = 2**17, seed: int | np.random.Generator = 0
) -> float:
    """The sample size at which a property sets in, so that a rate can say how that size grows.

    The size is halved or doubled until the answer changes, and the bracket is then bisected twice. That finds a sharp
    onset to about 10%. If each call draws a fresh sample, the result is random, and lies where the property has about
    even odds.

    Parameters
    ----------
    holds
        Whether the property holds with n examples.
    start
        A first guess. The search starts at a random size within a factor of √2 of it, so that its results lie on no
        lattice.
    most
        If the property still fails past this size, `InputError` is raised.
    seed
        For the first size. In a claim, pass its `rng`.

    Examples
    --------
    >>> round(ec.onset(lambda n: n >= 1000, start=10), -3)
    1000.0
    """
    if not 1 <= start <= most:
        raise InputError(f"start must lie between 1 and most = {most:,}, but is {start}")
    n = start * 2 ** np.random.default_rng(seed).uniform(-1 / 2, 1 / 2)
    at_first = bool(holds(round(n)))
    stride = 1 / 2 if at_first else 2
    while (n := n * stride) >= 1 and bool(holds(round(n))) == at_first:
        if n > most:
            raise InputError(f"the property did not set in by n = {most:,}; pass a larger most= to look further")
    n /= stride**0.5
    for factor in 2**0.25, 2**0.125:
        n = n / factor if holds(max(round(n), 1)) else n * factor
    return float(n)
