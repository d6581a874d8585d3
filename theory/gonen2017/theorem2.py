"""Theorem 2: a fast rate when only the population risk is strict saddle."""

from functools import cache, partial
from typing import Any

import numpy as np

import ermcheck as ec
from ermcheck.theory.gonen2017 import circle, ica, soft_spots
from ermcheck.theory.gonen2017.signs import sample_complexity
from ermcheck.theory.gonen2017.sizes import sample_size

SOURCE = "Gonen and Shalev-Shwartz, Theorem 2"
SEARCH = "For ICA, the tensor power method from d random starts. The other examples' local minima have closed forms."
NOT_TESTED = (
    "No example here needs the factor d, so its power cannot be seen. ρ and β₁ are varied together. The terms in τ and "
    "γ are seen to be needed for local minimisers, which the proof covers, and not for the global one. The hidden "
    "logarithms are not varied: δ is 0.05."
)

in_n = partial(ec.rate, "1/n", n=(1000, 10**9), m=[2, 7], columns="one", replicates=2000)

fast_rate = in_n(
    estimator="erm",
    statement="If the population risk is strict saddle, Õ(1/ε) examples bring the excess risk to ε. Checked with no "
    "logarithm on ICA in d = m + 1 dimensions, whose sample minima have unequal values, so Theorem 1 does not apply.",
    source=SOURCE,
    twins={"faster": "n**(-1.1)", "ignores_data": in_n(estimator="guess")(ica.excess_risk)},
)(ica.excess_risk)


@cache
def examples_needed(epsilon: float) -> float:
    return sample_complexity(circle.excess_risk, epsilon)


@ec.erratum("false statement")
@ec.rate(
    f"2*{circle.RHO:.4f}/{circle.TAU}**2 * log(1/epsilon)**2",
    epsilon=(1e-3, 1e-9),
    statement="“The sample complexity is at most Õ(d(ρ/τ² + β₁/γ² + β₁/(αε))).” The linear loss on the circle has "
    "β₁ = 0, so the bound grows only like a power of log(1/ε), here the second; but the problem needs about 1/(4ε) "
    "examples. Also, multiplying the loss and ε by B leaves any problem as it was, and divides each of the three terms "
    "by B. The rate 1/ε itself is not in doubt.",
    source=SOURCE,
)
@ec.measures("sample complexity")
def printed(rng: np.random.Generator, epsilon: float) -> float:
    return examples_needed(epsilon)


def worst_excesses(rng: np.random.Generator, sizes: np.ndarray, d: int, estimator: str, **scales: float) -> ec.Array:
    """The excess risk of the worst local minimiser, on one sample of each of these sizes."""
    if estimator == "guess":
        return soft_spots.excess_risk(tuple(rng.uniform(0, 1, (3, len(sizes)))), **scales)
    means = soft_spots.sample_means(rng, sizes, d)
    return soft_spots.excess_risk(soft_spots.worst_local_minimiser(means, **scales), **scales)


@ec.Batched
@ec.measures("F(ŵ) − min F")
def worst_excess(
    rng: np.random.Generator, count: int, n: str, d: int, epsilon: float, estimator: str, **scales: float
) -> ec.Array:
    return worst_excesses(rng, np.full(count, sample_size(n, d=d, epsilon=epsilon, **scales)), d, estimator, **scales)


def suffices(n: str, estimator: str = "erm", **options: Any) -> ec.Claim:
    """With probability 0.95, every local minimiser is within ε. The factor 6 is 2 log(1/δ), and `size` is ρ and β₁."""
    return ec.bound(
        "epsilon",
        statistic=0.95,
        n=f"6*{n}",
        d=(3, 32),
        size=(1.0, 30.0),
        alpha=(0.1, 1e-3),
        gamma=(0.1, 1e-5),
        tau=(0.1, 1e-5),
        epsilon=(0.1, 1e-8),
        estimator=estimator,
        **options,
    )(worst_excess)


TERMS = "(size**2/tau**2 + size**2/gamma**2 + size**2/(alpha*epsilon))"

corrected = suffices(
    f"d*{TERMS}",
    statement="Õ(d(ρ²/τ² + β₁²/γ² + ρ²/(αε))), which rescaling leaves alone, suffices on a risk with a weak spot for "
    "each of τ, γ and α. With any one numerator as printed it does not. That this form holds in general is a "
    "conjecture: we have not proved it.",
    source=SOURCE,
    twins={
        "first_as_printed": suffices("d*" + TERMS.replace("size**2/tau", "size/tau")),
        "second_as_printed": suffices("d*" + TERMS.replace("size**2/gamma", "size/gamma")),
        "third_as_printed": suffices("d*" + TERMS.replace("size**2/(alpha", "size/(alpha")),
        "ignores_data": suffices(f"d*{TERMS}", "guess"),
    },
)

without_d = suffices(
    TERMS,
    statement="On that risk the factor d is not needed, and the power of each of τ, γ, α and ε is.",
    source=SOURCE,
    twins={
        "less_tau": suffices(TERMS.replace("tau**2", "tau**1.75")),
        "less_gamma": suffices(TERMS.replace("gamma**2", "gamma**1.75")),
        "less_alpha": suffices(TERMS.replace("alpha", "alpha**0.75")),
        "less_epsilon": suffices(TERMS.replace("epsilon", "epsilon**0.75")),
        "ignores_data": suffices(TERMS, "guess"),
    },
)


@ec.measures("sample complexity")
def last_failure(rng: np.random.Generator, d: int, epsilon: float, estimator: str, **scales: float) -> float:
    """Of sizes from 1 to 10¹⁶, four to each doubling, the largest whose sample has a local minimiser worse than ε."""
    sizes = np.ceil(2 ** np.arange(rng.uniform(0, 1 / 4), 53, 1 / 4)).astype(int)
    return float(sizes[worst_excesses(rng, sizes, d, estimator, **scales) > epsilon].max(initial=1))


def of_the_order(formula: str, false_formula: str, **scales: Any) -> ec.Claim:
    """On a range where that term is the largest of the three."""
    held = {"d": 3, "size": 1.0, "alpha": 0.1, "gamma": 0.1, "tau": 0.1, "epsilon": 0.01}
    order = partial(ec.rate, formula, "~", **held | scales)
    return order(
        estimator="erm",
        statement="Where a term of the corrected form is the largest, the sample complexity has exactly its order.",
        source=SOURCE,
        twins={"another_power": false_formula, "ignores_data": order(estimator="guess")(last_failure)},
    )(last_failure)


rate = {
    "in_tau": of_the_order("1/tau**2", "1/tau**1.75", tau=(1e-3, 1e-6)),
    "in_gamma": of_the_order("1/gamma**2", "1/gamma**1.75", gamma=(1e-3, 1e-6)),
    "in_alpha": of_the_order("1/alpha", "1/alpha**0.75", alpha=(0.1, 1e-4), epsilon=1e-10),
    "in_epsilon": of_the_order("1/epsilon", "1/epsilon**0.75", epsilon=(1e-6, 1e-10)),
    "in_size": of_the_order("size**2", "size**1.75", size=(1.0, 1000.0), epsilon=1e-8),
}

free_of_d = partial(
    ec.rate,
    "epsilon",
    n="1/epsilon",
    d=(4, 64),
    epsilon=(1e-6, 1e-9),
    statistic="mean",
    size=1.0,
    alpha=0.1,
    gamma=0.1,
    tau=0.1,
)

rate["in_d"] = free_of_d(
    estimator="erm",
    statement="On that risk, 1/ε examples bring the expected excess risk to O(ε), whatever d is.",
    source=SOURCE,
    twins={"falls_with_d": "epsilon/d**0.25", "ignores_data": free_of_d(estimator="guess")(worst_excess)},
)(worst_excess)
