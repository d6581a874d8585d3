"""Definition 1 and Theorem 2: a sample risk inherits the critical points of a strongly Morse population risk.

If that is (ε, η)-strongly Morse and n ≳ p log n · max(τ²/ε², τ⁴/η²), then with high probability the sample risk is
(ε/2, η/2)-strongly Morse, and

    (a)  the critical points correspond one to one, with equal index,
    (b)  each lies within O((τ/η) √(p log n/n)) of its partner.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018.censuses import same_critical_points
from ermcheck.theory.mei2018.morse import rippled_onset, spiked_matrix, spiked_minimum
from ermcheck.theory.mei2018.settings import in_log_of_delta, on_a_line

SOURCE = "Mei, Bai and Montanari, Theorem 2"
SEARCH = (
    "Critical points: Newton's method from 16 × 2ᵖ random starts; for a distance, from the population's points. Morse "
    "parameters: a random search. The spiked model's points are eigenvectors, and the rippled well is read on a grid."
)
NOT_TESTED = (
    "p is varied in one model and ε in another, each with normal noise. The constants 4 and 2 cannot be told from the "
    "unnamed C. The further condition of part (b), on the third derivative, is not varied alone."
)


@dataclass(frozen=True)
class Landscape:
    description: str
    model: ec.Model
    epsilon: float
    eta: float
    condense: Callable[[ec.Array], ec.Array] = np.asarray

    @cached_property
    def census(self) -> ec.Census:
        return ec.critical_points(self.model.population, self.model.domain)

    def sample_risk(self, rng: np.random.Generator, n: int) -> ec.Risk:
        return self.model.empirical(self.condense(self.model.sample(rng, n)))


def same_second_moment(x: ec.Array) -> ec.Array:
    """d rows with the second moment of x. Up to a constant, the rank-one risk depends on nothing else."""
    return np.linalg.cholesky(x.T @ x * x.shape[1] / len(x)).T


LANDSCAPES = {
    "rank_one": Landscape(
        "the rank-one model with variances 3, 2 and 1", ec.RankOne([3, 2, 1], radius=2.5), 0.34, 0.5, same_second_moment
    ),
    "mixture": Landscape(
        "the mixture on a line with centres ±1.5", ec.GaussianMixture([1.5, -1.5], radius=3), 0.32, 0.1
    ),
}
PLANAR = Landscape("the mixture in the plane", ec.GaussianMixture([[1.5, 0], [-1.5, 0]], radius=3), 0, 0)


@ec.measures("P(the critical points correspond)")
def one_to_one(rng: np.random.Generator, n: int, name: str) -> bool:
    it = LANDSCAPES.get(name, PLANAR)
    risk, ball = it.sample_risk(rng, n), it.model.domain
    return ec.match(ec.critical_points(risk, ball, starts=16 * 2**ball.dimension, seed=rng), it.census).one_to_one


@ec.measures("maxⱼ ‖θ̂⁽ʲ⁾ − θ⁽ʲ⁾‖")
def partners_distance(rng: np.random.Generator, n: int, name: str) -> float:
    """`correspondence` shows that there are no other points, so each partner is sought from its population point."""
    it = LANDSCAPES[name]
    risk, ball = it.sample_risk(rng, n), it.model.domain
    pairs = ec.match(ec.critical_points(risk, ball, starts=it.census.locations), it.census)
    return pairs.distance if pairs.one_to_one else 2 * ball.extent


@ec.measures("the largest s for which R is (sε, sη)-strongly Morse")
def population_margin(name: str, factor: float, seed: int) -> tuple[float, float]:
    it = LANDSCAPES[name]
    risk, ball = it.model.population, it.model.domain
    return ec.morse_margin(risk, ball, it.epsilon, it.eta, near=it.census.locations, seed=seed), factor


@ec.measures(half="P(R̂ is (ε/2, η/2)-strongly Morse)", whole="P(R̂ is (ε, η)-strongly Morse)")
def sample_margin(rng: np.random.Generator, n: int, name: str) -> dict[str, bool]:
    it = LANDSCAPES[name]
    risk, ball = it.sample_risk(rng, n), it.model.domain
    margin = ec.morse_margin(risk, ball, it.epsilon, it.eta, near=it.census.locations, seed=rng)
    return {"half": margin >= 1 / 2, "whole": margin >= 1}


likely = partial(ec.bound, "0.9", ">=", source=SOURCE)
searched = partial(ec.forall, ">=", seed=(0, 2**32 - 1), examples=8)

population = {
    name: searched(
        name=name,
        factor=1,
        statement=f"The population risk of {it.description} is ({it.epsilon}, {it.eta})-strongly Morse on its ball.",
        source="Mei, Bai and Montanari, Definition 1",
        twins={"a_tenth_more": searched(name=name, factor=1.1)(population_margin)},
    )(population_margin)
    for name, it in LANDSCAPES.items()
}

strongly_morse = {
    name: likely(
        name=name,
        n=4000,
        output="half",
        statement=f"With high probability the sample risk of {it.description} is (ε/2, η/2)-strongly Morse.",
        twins={"not_halved": likely(name=name, n=4000, output="whole")(sample_margin)},
    )(sample_margin)
    for name, it in LANDSCAPES.items()
}

correspondence = {
    name: likely(
        name=name,
        n=[200, 1000],
        statement=f"With high probability the sample and population risks of {it.description} have critical points "
        "that correspond one to one, with equal index.",
        twins={"four_rows": likely(name=name, n=4)(one_to_one)},
    )(one_to_one)
    for name, it in LANDSCAPES.items()
}

distance = {
    name: ec.rate(
        f"sqrt({it.model.dimension}*log(n)/n)",
        name=name,
        n=(100, 12_800),
        replicates=2000,
        statement=f"In {it.description}, each sample critical point lies within O(√(p log n/n)) of its partner. "
        f"Here p = {it.model.dimension}.",
        source=f"{SOURCE}(b)",
        twins={"faster": "n**(-3/4)"},
    )(partners_distance)
    for name, it in LANDSCAPES.items()
}


@ec.measures("n at which the critical points come to correspond")
def onset_of_correspondence(rng: np.random.Generator, p: int) -> float:
    return ec.onset(lambda n: spiked_minimum(spiked_matrix(rng, n, p, eta=1)) is not None, 2 * p, seed=rng)


@ec.measures("P(the critical points correspond)")
def spiked_correspondence(rng: np.random.Generator, p: int, ratio: float) -> bool:
    """At n = ratio × p/η²."""
    return spiked_minimum(spiked_matrix(rng, round(ratio * p / 0.1**2), p, eta=0.1)) is not None


@ec.measures("n from which R̂ is (ε/2, η/2)-strongly Morse")
def onset_of_morse(rng: np.random.Generator, epsilon: float, eta: float, tau: float) -> float:
    return rippled_onset(rng.normal(), rng.normal(), epsilon, eta, tau)


RIPPLED = "For a double well with a random ripple, the sample risk is (ε/2, η/2)-strongly Morse from"
rippled = partial(ec.rate, tau=(0.5, 500.0), replicates=2000, source=SOURCE)

sample_size = {
    "in_p": ec.rate(
        "p",
        p=(4, 4000),
        replicates=1024,
        statement="For a spiked matrix, whose ε, η and τ are free of p, the critical points correspond from n = O(p) "
        "on. The theorem's log n is not needed.",
        source=f"{SOURCE}(a)",
        twins={"lower_power": "p^0.75"},
    )(onset_of_correspondence),
    # The noise spreads the eigenvalue −1 over a semicircle of radius √(2p/n)/η, which must not reach 0.
    "threshold": ec.threshold(
        "ratio > 2",
        p=(4, 4000),
        ratio=ec.within(1.0, 4.0),
        statement="For a spiked matrix the onset is sharp. As p grows, the critical points correspond if n > 2p/η², "
        "and not otherwise.",
        source=f"{SOURCE}(a)",
        twins={"a_quarter_more": "ratio > 2.5"},
    )(spiked_correspondence),
    # It is enough that the ripple's slope be under ε/2 and its curvature under η/2. Its squared amplitude has mean 2.
    "both_terms": ec.bound(
        "8*max(tau^2/epsilon^2, tau^4/eta^2)",
        epsilon=(0.1, 1e-4),
        eta=(0.1, 1e-4),
        tau=(0.5, 50.0),
        statement=f"{RIPPLED} an n whose mean is at most 8 max(τ²/ε², τ⁴/η²). Both terms are needed.",
        source=SOURCE,
        twins={"no_eta": "8*tau^2/epsilon^2", "no_epsilon": "8*tau^4/eta^2"},
    )(onset_of_morse),
    "in_epsilon": rippled(
        "tau^2/epsilon^2",
        epsilon=(1e-4, 1e-7),
        eta=1.0,
        statement=f"{RIPPLED} n = O(τ²/ε²) on, where that is the larger term.",
        twins={"lower_power_of_epsilon": "tau^2/epsilon^1.75", "lower_power_of_tau": "tau^1.75/epsilon^2"},
    )(onset_of_morse),
    "in_eta": rippled(
        "tau^4/eta^2",
        epsilon=1.0,
        eta=(0.01, 1e-5),
        statement=f"{RIPPLED} n = O(τ⁴/η²) on, where that is the larger term.",
        twins={"lower_power_of_eta": "tau^4/eta^1.75", "lower_power_of_tau": "tau^3.75/eta^2"},
    )(onset_of_morse),
}


@ec.measures("maxⱼ ‖θ̂⁽ʲ⁾ − θ⁽ʲ⁾‖")
def spiked_distance(rng: np.random.Generator, n: int, p: int, eta: float, **level: float) -> float:
    minimum = spiked_minimum(spiked_matrix(rng, n, p, eta))
    return 4.0 if minimum is None else float(np.linalg.norm(minimum - np.eye(1, p)[0]))


distance_in_p_and_eta = ec.rate(
    "sqrt(p/n)/eta",
    n=(1000, 10**7),
    p=(3, 300),
    eta=(1.0, 0.03),
    where="n >= 16*p/eta^2",
    statistic="mean",
    replicates=1024,
    statement="For a spiked matrix, each sample critical point lies within O((τ/η) √(p/n)) of its partner. Only τ/η "
    "matters in this model, so τ is held fixed. The theorem's log n is not needed.",
    source=f"{SOURCE}(b)",
    twins={
        "lower_power_of_p": on_a_line(spiked_distance, "p^0.3", n=10**5, p=(3, 300), eta=1.0),
        "lower_power_of_eta": on_a_line(spiked_distance, "eta^-0.8", n=10**7, p=30, eta=(1.0, 0.03)),
        "faster": on_a_line(spiked_distance, "n^-0.6", n=(1000, 10**7), p=30, eta=1.0),
    },
)(spiked_distance)

distance_in_delta = ec.rate(
    "sqrt(log(1/delta))",
    n=1000,
    p=2,
    eta=1.0,
    statistic="1 - delta",
    delta=(0.1, 1e-9),
    statement="For a spiked matrix, with probability 1 − δ down to δ = 10⁻⁹, each sample critical point lies within "
    "O(√(log(1/δ))) of its partner.",
    source=f"{SOURCE}(b)",
    twins={"lower_power": in_log_of_delta(spiked_distance, n=1000, p=2, eta=1.0)},
)(spiked_distance)

degenerate_saddle = likely(
    name="planar",
    n=[500, 4000],
    expect="refuted",
    statement="The correspondence needs no Morse hypothesis. It does: the saddle of the mixture in "
    "the plane has a zero eigenvalue, and in about half of all samples it splits into three critical points. "
    "The paper does not claim that this risk is strongly Morse.",
)(one_to_one)

exhaustive = likely(
    n=200,
    output="proved",
    replicates=256,
    exhaustive=True,
    statement="With high probability, complete censuses of the sample and population risks of the mixture on a line "
    "correspond one to one, with equal index.",
    twins={"too_few_rows": likely(n=3, output="possible", replicates=128)(same_critical_points)},
)(same_critical_points)
