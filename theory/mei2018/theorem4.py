"""Theorem 4: in classification with ‖θ₀‖ ≤ r/3, once n ≳ d log d, with high probability

    (a)  the sample risk has one local minimum θ̂ in the ball,
    (b)  from within 2r/3 of θ₀, gradient descent with step h has ‖θₖ − θ̂‖ ≤ C(1 − h/C)ᵏ ‖θₛ − θ̂‖, whatever n and d,
    (c)  ‖θ̂ − θ₀‖ ≲ √(d log n/n).

The features are standard normal, r = 3‖θ₀‖, and ‖θ₀‖ = 1 unless a claim says otherwise. Theorem 6 says the same of
robust regression, so each part is stated for any model: `name` selects it, and `setting` describes it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018.censuses import one_interior_minimum
from ermcheck.theory.mei2018.fits import (
    cross_terms,
    guess,
    has_one_minimum,
    minimiser,
    moments,
    sandwich,
    steps_to,
)
from ermcheck.theory.mei2018.settings import PAPER, about_an_estimator, likely, on_a_line, sample_risk, single_index

SOURCE = f"{PAPER}, Theorem 4"
SEARCH = (
    "Minima: descent from 32 random starts all over the ball, finished by Newton's method. The estimate: descent from "
    "the origin. Part (b): the slowest of two random starts at 2r/3 from θ₀."
)
LEFT_OUT = (
    "Features that are not standard normal, and how the constants depend on r and δ, which the theorem leaves open. "
    "The onset is a rate and no threshold, as the paper names no constant."
)
NOT_TESTED = (
    f"{LEFT_OUT} Its exponent in d is 1.01 (95%: 0.92 to 1.09), so the log d does not show; d^0.6 is refuted, and "
    "d^0.75 would take too many censuses to refute on every seed. The sandwich constant is checked at one size: as a "
    "limit it is not settled to 10%, and extrapolates to 0.99 (95%: 0.87 to 1.01)."
)


@ec.measures("P(one local minimum, in the interior)")
def unique(rng: np.random.Generator, name: str, n: int, d: int, norm: float = 1) -> bool:
    model = single_index(name, d, norm)
    return has_one_minimum(sample_risk(model, rng, n), model.domain, rng)


@ec.measures("n at which the minimum becomes unique")
def onset_of_uniqueness(rng: np.random.Generator, name: str, d: int) -> float:
    return ec.onset(partial(unique, rng, name, d=d), 4 * d, seed=rng)


def one_minimum(name: str, setting: str, source: str, too_few: int, false_onset: str) -> dict[str, ec.Claim]:
    far_apart = partial(likely, name=name, norm=3)
    return {
        "unique": far_apart(
            n=2000,
            d=[3, 10],
            statement=f"In {setting}, with ‖θ₀‖ = 3 and r = 9, starts all over the ball reach one local minimum with "
            "high probability. Minima on the boundary count.",
            source=source,
            twins={"too_few_rows": far_apart(n=too_few, d=10)(unique)},
        )(unique),
        "sample_size": ec.rate(
            "d*log(d)",
            name=name,
            d=(4, 64),
            tolerance=0.1,
            replicates=512,
            statement=f"In {setting}, the n at which the minimum becomes unique and interior is O(d log d).",
            source=source,
            twins={"lower_power": on_a_line(onset_of_uniqueness, false_onset, name=name, d=(4, 64))},
            paper={"d": (4, 80)},
        )(onset_of_uniqueness),
    }


def descent_problem(rng: np.random.Generator, name: str, d: int) -> tuple[ec.Risk, ec.Domain, ec.Array, ec.Array]:
    """At n = 20d log d: the risk, its ball, two starts as far away as part (b) allows, and the minimum."""
    model = single_index(name, d)
    risk, starts = sample_risk(model, rng, round(20 * d * np.log(d))), model.theta0 + 2 * ec.Sphere(d).sample(rng, 2)
    return risk, model.domain, starts, minimiser(risk, model.domain, tolerance=1e-13)


@ec.measures("log(‖θₛ − θ̂‖/‖θ_T − θ̂‖)")
def progress(rng: np.random.Generator, name: str, h: float, d: int, T: int) -> ec.Array:
    risk, ball, starts, limit = descent_problem(rng, name, d)
    path = ec.descend(risk, ball, starts, step=h, tolerance=0, max_steps=T, trajectory=True).trajectory
    assert path is not None
    distances = np.linalg.norm(path - limit, axis=2)
    return np.asarray(np.log(distances[0] / distances[1:]).min(axis=1))


@ec.measures("steps until ‖θₖ − θ̂‖ ≤ 0.001")
def steps(rng: np.random.Generator, name: str, h: float, d: int) -> float:
    risk, ball, starts, limit = descent_problem(rng, name, d)
    return float(steps_to(1e-3, risk, ball, starts, h, limit).max())


def fast_descent(name: str, setting: str, source: str, h_max: float) -> dict[str, ec.Claim]:
    count = partial(ec.rate, name=name, tolerance=0.1, replicates=1024, source=source)
    return {
        "exponential": ec.rate(
            "T",
            ">=",
            name=name,
            h=h_max / 4,
            d=16,
            T=ec.steps(12, 300),
            replicates=2000,
            statement=f"In {setting}, with n = 20d log d, T steps of gradient descent from 2r/3 away from θ₀ shrink "
            "the distance to the minimum by a factor exp(Ω(T)).",
            source=source,
            twins={"faster": "T^1.25"},
        )(progress),
        "free_of_n_and_d": count(
            "1",
            h=h_max,
            d=(8, 96),
            statistic="mean",  # an upper quantile falls as the count concentrates, which could hide a rise
            statement=f"In {setting}, the steps that bring descent within 0.001 of the minimum do not grow with d, nor "
            "with n = 20d log d.",
            twins={"falls_with_d": on_a_line(steps, "d^-0.4", name=name, h=h_max, d=(8, 96))},
        )(steps),
        "step_size": count(
            "1/h",
            h=(h_max, h_max / 8),
            d=16,
            statement=f"In {setting}, the steps of size h that bring descent within 0.001 of the minimum are O(1/h).",
            twins={"lower_power": on_a_line(steps, "h^-0.75", name=name, h=(h_max, h_max / 8), d=16)},
        )(steps),
    }


@ec.measures("‖θ̂ − θ₀‖")
def error(rng: np.random.Generator, name: str, n: int, d: int, estimator: str = "fit") -> float:
    model = single_index(name, d)
    estimate = guess(rng, d) if estimator == "guess" else minimiser(sample_risk(model, rng, n), model.domain, 0, 1e-5)
    return float(np.linalg.norm(estimate - model.theta0))


@ec.measures(sandwich="n‖θ̂ − θ₀‖²/tr H⁻¹VH⁻¹", inverse_hessian="n‖θ̂ − θ₀‖²/tr H⁻¹")
def squared_error(rng: np.random.Generator, name: str, nd: int, d: int, estimator: str = "fit") -> dict[str, float]:
    n = nd // d
    model, inverse = single_index(name, d), np.diag(np.repeat(1 / moments(name, 1)[0], [1, d - 1]))
    if estimator == "guess":
        estimate, noise = guess(rng, d), 0.0
    else:
        risk = sample_risk(model, rng, n)
        estimate, noise = minimiser(risk, model.domain, 0, 1e-6), cross_terms(risk, model.theta0, inverse)
    squared = n * np.sum((estimate - model.theta0) ** 2) - noise
    return {"sandwich": squared / sandwich(name, d), "inverse_hessian": squared / inverse.trace()}


# Part (c) of Theorem 8 has these ranges and twins too.
error_rate = partial(
    ec.rate,
    "sqrt(d*log(n)/n)",
    n=(400, 25_600),
    d=(4, 48),
    where="n >= 20*d*log(d)",
    tolerance=0.1,
    replicates=1024,
)
# The size is the number nd of entries, so a small d, where the error is noisier, gets more rows.
tends_to_one = partial(ec.limit, "1", nd=(12_000, 384_000), d=[3, 10, 30], tolerance=0.1, replicates=64)


def lower_powers(measure: Callable[..., float], **model: Any) -> dict[str, ec.Claim]:
    return {
        "lower_power_of_d": on_a_line(measure, "d^0.25", n=4000, d=(4, 48), **model),
        "faster": on_a_line(measure, "n^-0.75", n=(400, 25_600), d=8, **model),
    }


def small_error(name: str, setting: str, source: str, is_one: Callable[..., Any], wording: str) -> dict[str, ec.Claim]:
    return {
        "rate": about_an_estimator(
            partial(error_rate, name=name),
            error,
            lower_powers(error, name=name),
            statement=f"In {setting}, the minimum is within O(√(d log n/n)) of θ₀, as n grows alone or with d.",
            source=source,
            paper={"n": (400, 100_000), "d": (4, 64)},
        ),
        "constant": about_an_estimator(
            partial(is_one, name=name, output="sandwich"),
            squared_error,
            {"inverse_hessian": is_one(name=name, d=10, output="inverse_hessian")(squared_error)},
            statement=f"In {setting}, n E‖θ̂ − θ₀‖² over the trace of the sandwich H⁻¹VH⁻¹ {wording}. So the error is "
            "of the order √(d/n), and the theorem's log n is not needed.",
            source=source,
        ),
    }


SETTING = "classification with the logistic link"

a = one_minimum("logistic", SETTING, f"{SOURCE}(a)", too_few=160, false_onset="d^0.6")
b = fast_descent("logistic", SETTING, f"{SOURCE}(b)", h_max=4)  # 1/‖∇²R‖ is 8
near_one = partial(ec.bound, "1", "==", nd=384_000, d=[3, 10, 30], tolerance=0.05, replicates=4096)
c = small_error("logistic", SETTING, f"{SOURCE}(c)", near_one, "is 1 to 5% at nd = 384,000")

exhaustive = likely(
    n=500,
    output="proved",
    replicates=256,
    exhaustive=True,
    statement="In logistic classification in the plane, with ‖θ₀‖ = 1 and r = 3, with high probability a complete "
    "census of the ball and its boundary holds one local minimum, which is interior.",
    source=f"{SOURCE}(a)",
    twins={"too_few_rows": likely(n=8, output="possible", replicates=128)(one_interior_minimum)},
)(one_interior_minimum)
