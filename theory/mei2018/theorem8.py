"""Theorem 8: for an equal mixture of two Gaussians, once n ≳ d log d, with high probability

    (a)  the sample risk has exactly two local minima near the saddle θₛ, which exchange the classes,
    (b)  the trust-region method reaches one of them from anywhere there,
    (c)  each is within O(√(d log n/n)) of the true centres.

The centres are ±De₁, and "near" is the ball of radius 2D. The constants may depend on D.
"""

from functools import cache, partial

import numpy as np
from scipy.optimize import minimize

import ermcheck as ec
from ermcheck.theory.mei2018 import close_centres
from ermcheck.theory.mei2018.censuses import two_exchanged_minima
from ermcheck.theory.mei2018.fits import cross_terms, guess, stationary_points
from ermcheck.theory.mei2018.settings import (
    HALF_SEPARATION,
    PAPER,
    about_an_estimator,
    likely,
    mixture,
    on_a_line,
    sample_risk,
)
from ermcheck.theory.mei2018.theorem4 import error_rate, lower_powers, tends_to_one

SOURCE = f"{PAPER}, Theorem 8"
SEARCH = (
    "Minima: descent from 32 random starts all over the ball, finished by Newton's method. The estimate: descent from "
    "one random start, or for close centres Newton's method from the sample's moments. Part (b): three random starts, "
    "and one with equal centres."
)
NOT_TESTED = (
    "How the constants depend on δ, and the onset on D, which the theorem leaves open. Separations D over 2.5, or "
    "under 1 except on a line. The onset is measured at D = 1. The log d does not show in its exponent; √d is refuted, "
    "and d^0.6 is too near to refute on every seed."
)
SEPARATIONS = [1.0, HALF_SEPARATION, 2.5]


def exchanged(theta: ec.Array) -> ec.Array:
    return np.roll(theta, len(theta) // 2)


def fitted_centres(risk: ec.Risk, ball: ec.Domain, rng: np.random.Generator, tolerance: float = 1e-5) -> ec.Array:
    """The limit of descent from a random start, with the classes in either order."""
    return stationary_points(risk, ball, ec.Sphere(ball.dimension).sample(rng, 1)[0], tolerance=tolerance)


def distance_in_either_order(theta: ec.Array, other: ec.Array) -> float:
    return float(min(np.linalg.norm(theta - other), np.linalg.norm(exchanged(theta) - other)))


@ec.measures("P(two local minima, which exchange the classes)")
def two_minima(rng: np.random.Generator, n: int, d: int, D: float) -> bool:
    census = ec.local_minima(sample_risk(mixture(d, D), rng, n), mixture(d, D).domain, starts=32, seed=rng)
    inside = [point.location for point in census if not point.on_boundary]
    return len(census) == len(inside) == 2 and np.allclose(inside[0], exchanged(inside[1]), atol=1e-5)


@ec.measures("n at which there come to be two minima")
def onset_of_two_minima(rng: np.random.Generator, d: int, D: float) -> float:
    return ec.onset(partial(two_minima, rng, d=d, D=D), 8 * d, seed=rng)


@ec.measures("P(every start reaches one of the two minima)")
def reaches_a_minimum(rng: np.random.Generator, method: str, n: int, d: int, D: float) -> bool:
    risk, ball = sample_risk(mixture(d, D), rng, n), mixture(d, D).domain
    # Equal centres are the hard start: every gradient keeps them equal, and leads to the saddle.
    starts = np.vstack([ball.spread(rng, 2), ball.sample(rng, 1), np.tile(ec.Ball(d, D).spread(rng, 1), 2)])
    if method == "gradient":
        ends = ec.descend(risk, ball, starts, step=1, max_steps=1000).points
    else:
        ends = np.array(
            [minimize(risk.value, x, method=method, jac=risk.gradient, hess=risk.hessian).x for x in starts]
        )
    best = fitted_centres(risk, ball, rng)
    return all(distance_in_either_order(end, best) < 0.01 for end in ends)


@ec.measures("‖θ̂₊ − θ₊‖")
def error(rng: np.random.Generator, n: int, d: int, D: float, estimator: str = "fit") -> float:
    model = mixture(d, D)
    fit = guess(rng, 2 * d) if estimator == "guess" else fitted_centres(sample_risk(model, rng, n), model.domain, rng)
    return distance_in_either_order(fit, model.theta0)


@cache
def inverse_information(d: int, D: float = HALF_SEPARATION) -> ec.Array:
    return np.asarray(np.linalg.inv(mixture(d, D).population.hessian(mixture(d, D).theta0)), float)


@ec.measures(scaled="n‖θ̂₊ − θ₊‖²/tr I⁻¹", labelled="n‖θ̂₊ − θ₊‖²/4d")
def squared_error(rng: np.random.Generator, nd: int, d: int, D: float, estimator: str = "fit") -> dict[str, float]:
    n = nd // d
    model, inverse = mixture(d, D), inverse_information(d, D)
    if estimator == "guess":
        fit, noise = guess(rng, 2 * d), 0.0
    else:
        risk = sample_risk(model, rng, n)
        fit, noise = fitted_centres(risk, model.domain, rng), cross_terms(risk, model.theta0, inverse)
    squared = n * distance_in_either_order(fit, model.theta0) ** 2 - noise
    return {"scaled": squared / inverse.trace(), "labelled": squared / (4 * d)}


a = {
    "two_minima": likely(
        n=500,
        d=[1, 6],
        D=SEPARATIONS,
        statement="With high probability the mixture's sample risk has exactly two local minima in the ball, and they "
        "are each other with the classes exchanged. Minima on the boundary count.",
        source=f"{SOURCE}(a)",
        twins={"too_few_rows": likely(n=24, d=6, D=1.0)(two_minima)},
    )(two_minima),
    "sample_size": ec.rate(
        "d*log(d)",
        d=(3, 48),
        D=1.0,
        tolerance=0.1,
        replicates=512,
        statement="At the least of the separations, the n from which there are exactly two minima is O(d log d).",
        source=f"{SOURCE}(a)",
        twins={"lower_power": on_a_line(onset_of_two_minima, "sqrt(d)", d=(3, 48), D=1.0)},
        paper={"d": (3, 64)},
    )(onset_of_two_minima),
}

b = likely(
    method="trust-exact",
    n=500,
    d=[1, 5],
    D=SEPARATIONS,
    statement="SciPy's exact trust-region method reaches one of the two minima from starts all over the ball, even "
    "from equal centres, where gradient descent goes to the saddle.",
    source=f"{SOURCE}(b) and Lemma 18",
    twins={"gradient_descent": likely(method="gradient", n=500, d=5, D=HALF_SEPARATION)(reaches_a_minimum)},
)(reaches_a_minimum)

c = {
    "rate": about_an_estimator(
        partial(error_rate, D=[1.0, 2.5]),
        error,
        lower_powers(error, D=1.0),
        statement="Each of the two minima is within O(√(d log n/n)) of the true centres, in one order or the other, as "
        "n grows alone or with d.",
        source=f"{SOURCE}(c)",
        paper={"n": (400, 100_000), "D": SEPARATIONS},
    ),
    "in_separation": about_an_estimator(
        partial(ec.rate, "1/(D*sqrt(n))", n=(10**11, 10**14), D=(0.3, 0.005)),
        close_centres.error,
        {"lower_power": "1/(D^0.75*sqrt(n))"},
        statement="The theorem leaves open how its constant depends on the separation. On a line, as the centres "
        "meet, the error is O(1/(D√n)), once n is well above 1/D⁴.",
        source=f"{SOURCE}(c)",
    ),
    "constant": about_an_estimator(
        partial(tends_to_one, d=[2, 8, 20], D=HALF_SEPARATION, output="scaled"),
        squared_error,
        {"known_labels": tends_to_one(d=8, D=1.0, output="labelled")(squared_error)},
        statement="n E‖θ̂₊ − θ₊‖² tends to the trace of the inverse Fisher information I, to 10%. So the error is of "
        "the order √(d/n), and the theorem's log n is not needed. Known labels would give only 4d.",
        source=f"{SOURCE}(c)",
        paper={"D": SEPARATIONS},
    ),
}

exhaustive = likely(
    n=100,
    output="proved",
    replicates=256,
    exhaustive=True,
    statement="For the mixture on a line, with high probability a complete census of the ball and its boundary holds "
    "two local minima, which are interior and exchange the classes.",
    source=f"{SOURCE}(a)",
    twins={"too_few_rows": likely(n=3, output="possible", replicates=128)(two_exchanged_minima)},
)(two_exchanged_minima)
