"""Theorem 5: the sample complexity of ICA. An excess risk of dᵏ/n is a sample complexity of dᵏ/ε."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ermcheck as ec
from ermcheck.theory.gonen2017 import ica, power_method

SOURCE = "Gonen and Shalev-Shwartz, Theorem 5"
SEARCH = (
    "The tensor power method, which is not told where the columns are: from d random orthogonal starts on a large "
    "sample, and from 5d random starts on a small one."
)
NOT_TESTED = (
    "The term in 1/ε past d = 11, as a sample is kept as its 2ᵈ⁻¹ patterns. That range is too short to decide a sharp "
    "rate in d, so the sharper forms are bounds with their constants. The measured exponent in d − 1 is 1.04 (95%: "
    "1.01 to 1.08) for one column, and 1.82 (1.79 to 1.85) for all. The onset is that of one column, and of the best "
    "point found. The mixing matrix is I, since a rotation only rotates the landscape."
)


def excess(
    kind: Callable[..., Callable[..., ec.Claim]], formula: str, statement: str, twins: dict[str, str], **scales: Any
) -> ec.Claim:
    claim = partial(kind, formula, **scales)
    all_twins = {**twins, "ignores_data": claim(estimator="guess")(ica.excess_risk)}
    return claim(estimator="erm", statement=statement, source=SOURCE, twins=all_twins)(ica.excess_risk)


# Every n here is past the term poly(d).
in_n = partial(excess, ec.rate, "1/n", twins={"faster": "n**(-1.1)"}, n=(1000, 10**9), m=3)
in_d = partial(excess, ec.rate, n=(10**5, 10**8), m=(2, 10), statistic="mean", replicates=2000)

one_column = {
    "in_epsilon": in_n(
        "ERM finds one column of the mixing matrix, to an excess risk of ε, from O(1/ε) examples.", columns="one"
    ),
    "in_d": in_d(
        "(m + 1)**(3/2)/n",
        "With d = m + 1, its excess risk is O(d^(3/2)/n), so Õ(poly(d) + d^(3/2)/ε) examples suffice.",
        twins={"no_d": "1/n"},
        columns="one",
    ),
    "sharper": excess(
        ec.bound,
        "(m + 1)/n",
        "That is loose by √d: the expected excess risk is at most d/n.",
        twins={"three_quarters": "(m + 1)**0.75/n"},
        n=[10**4, 10**7],
        m=[2, 4, 7, 10],
        columns="one",
    ),
}

all_columns = {
    "in_epsilon": in_n(
        "By deflation ERM finds all the columns, to a total excess risk of ε, from O(1/ε) examples.", columns="all"
    ),
    "in_d": in_d(
        "(m + 1)**(5/2)/n",
        "With d = m + 1, the total is O(d^(5/2)/n), so Õ(poly(d) + d^(5/2)/ε) examples suffice.",
        twins={"three_halves": "sqrt(m)*(m + 1)/n"},
        columns="all",
    ),
    "sharper": excess(
        partial(ec.bound, relation="=="),
        "m*(m + 1)/(2*n)",
        "That too is loose by √d: at a large n the expected total is d(d − 1)/(2n), constant included.",
        twins={"seven_quarters": "(m/2)**0.75*(m + 1)/n"},
        n=10**7,
        m=[2, 4, 7, 10],
        columns="all",
    ),
}


def is_close(rng: np.random.Generator, n: int, d: int, estimator: str) -> bool:
    """Whether the fit to n examples is within 0.1 of the least risk."""
    if estimator == "guess":
        return bool(ica.excess(ec.Sphere(d).sample(rng, 1)[0]) <= 0.1)
    return bool(ica.excess(power_method.minimise(rng, ica.unmixed(d).sample(rng, n))) <= 0.1)


@ec.measures("n at which the fit comes within 0.1 of the least risk")
def onset_of_recovery(rng: np.random.Generator, d: int, estimator: str) -> float:
    """The search gives up at n = 10d³, which only the guess reaches."""
    return ec.onset(lambda n: n > 10 * d**3 or is_close(rng, n, d, estimator), 16 * d, most=10**7, seed=rng)


near_linear = partial(ec.rate, "d*log(d)", d=(4, 40), tolerance=0.1, replicates=512)

onset = near_linear(
    estimator="erm",
    statement="The term poly(d) is small: the n from which the fit is within 0.1 of the least risk is O(d log d).",
    source=SOURCE,
    twins={
        # Under d = 10 the onset is still bending, which leaves a false rate in doubt.
        "lower_power": ec.rate("d**0.75", d=(10, 40), estimator="erm", replicates=512)(onset_of_recovery),
        "ignores_data": near_linear(estimator="guess")(onset_of_recovery),
    },
)(onset_of_recovery)
