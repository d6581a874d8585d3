"""Theorem 5: classification with an s-sparse θ₀, bounded features and an ℓ₁ penalty λ ≳ √(log d/n).

    (a)  Once n ≳ s log d, every stationary point is within O(√(s log d/n + sλ²)) of θ₀.
    (b)  Once n ≳ s log² d, there is one local minimum.

Here ‖θ₀‖ = 1, r = 3 and d > n throughout. Unless a claim varies it, λ is the level that the gradient's noise reaches
in d coordinates. The theorem's condition on λ makes sλ² the larger term, so that term is the one to check.
Theorem 7 says the same of robust regression, so each part is stated for any model.
"""

from functools import cache, partial

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018.fits import guess, moments, penalty, stationary_points
from ermcheck.theory.mei2018.settings import PAPER, about_an_estimator, on_a_line, single_index, usually
from ermcheck.theory.mei2018.wide import WideDesign, wide_stationary_points

SOURCE = f"{PAPER}, Theorem 5"
SEARCH = (
    "Proximal gradient from random starts at all radii; the stationary point furthest from θ₀ is judged. With uniform "
    "features, three starts in all d coordinates. With normal ones, four starts on the coordinates that are steepest "
    "at the origin, and others join until the points are stationary in all d."
)
LEFT_OUT = (
    "The rates have normal features, which Remark 2 allows at the cost of a logarithm that does not show; bounded "
    "features are checked up to d = 2,500. The bound M on the features is not varied alone: it is √(3s) for uniform "
    "features and infinite for normal ones, and the claims hold without that factor. The term s log d/n is not seen "
    "apart from sλ², and δ is not varied. In the rate in d, d passes n only in the last third of the range. Part (b) "
    "is checked at six sizes, which cannot tell s log² d from s log d."
)
NOT_TESTED = (
    "The error itself as a rate in λ: at n = 256,000 that is inconclusive, with an exponent of 0.88 (95%: 0.87 to "
    f"0.89) that is still rising toward 1. ‖∇R(θ̂)‖ stands for it, which bounds it by Lemma 8(c). {LEFT_OUT}"
)


@cache
def planar_population(name: str) -> ec.Risk:
    return single_index(name, 2).population


def furthest(name: str, points: ec.Array, s: int) -> dict[str, float]:
    """The worst of some stationary points, where θ₀ is shared among the first s coordinates."""
    on, off = points[:, :s] - 1 / np.sqrt(s), points[:, s:]
    errors, along = np.sqrt(np.vecdot(on, on) + np.vecdot(off, off)), on.sum(axis=1) / np.sqrt(s)
    # With normal features the population risk is symmetric about the axis of θ₀.
    in_the_plane = np.column_stack([1 + along, np.sqrt(np.maximum(errors**2 - along**2, 0))])
    return {
        "error": errors.max(),
        "slope": np.linalg.norm(planar_population(name).gradients(in_the_plane), axis=1).max(),
        "cone": (np.abs(off).sum(axis=1) / np.abs(on).sum(axis=1)).max(),
        "support": np.count_nonzero(points, axis=1).max(),
    }


QUANTITIES = {"error": "‖θ̂ − θ₀‖", "slope": "‖∇R(θ̂)‖", "cone": "‖Δ off the support‖₁/‖Δ on it‖₁", "support": "‖θ̂‖₀"}


@ec.measures(**QUANTITIES)
def normal_fit(
    rng: np.random.Generator, name: str, n: int, s: int, d: int = 0, lambda_: float = 0, estimator: str = "fit"
) -> dict[str, float]:
    """With normal features. Unless they are given, d is 2n and λ is the level of the noise."""
    d = d or 2 * n
    if estimator == "guess":
        return furthest(name, guess(rng, d)[None], s)
    x, y = single_index(name, s, s=s).sample(rng, n)
    l1 = lambda_ or penalty(name, n, d)
    return furthest(name, wide_stationary_points(name, WideDesign(rng, x, d), y, l1, 3, s + 2, rng), s)


@ec.measures(**QUANTITIES)
def fit_in_log_d(
    rng: np.random.Generator, name: str, log_d: float, rows: int, estimator: str = "fit"
) -> dict[str, float]:
    """With s = 4 and n = `rows` × s log² d, so that √(s log d/n) falls like 1/√(log d)."""
    return normal_fit(rng, name, round(rows * 4 * log_d**2), 4, round(np.exp(log_d)), estimator=estimator)


@ec.measures(**QUANTITIES, unique="P(the starts reach one point, not 0)")
def bounded_fit(
    rng: np.random.Generator, name: str, n: int, d: int, s: int, repeated: bool = False, estimator: str = "fit"
) -> dict[str, float]:
    """With uniform features, of which the last may repeat the first."""
    model = single_index(name, d, s=s, features="uniform")
    if estimator == "guess":
        points = np.array([guess(rng, d) for _ in range(3)])
    else:
        x, y = model.sample(rng, n)
        if repeated:
            x[:, -1] = x[:, 0]
        starts = model.domain.spread(rng, 3)
        points = stationary_points(model.empirical((x, y)), model.domain, starts, penalty(name, n, d), tolerance=1e-4)
    agree = np.linalg.norm(points - points[0], axis=1).max() < 0.01
    return {**furthest(name, points, s), "unique": bool(agree and points.any())}


def small_error(name: str, setting: str, source: str, more_rows: int, in_lambda: str) -> dict[str, ec.Claim]:
    """The rates' sample sizes are multiplied by `more_rows`. The rate in λ is that of the output `in_lambda`."""
    curvature, variance = moments(name, 1)
    lasso = f"{np.sqrt(2 * variance[1]) / curvature.min():.3g}*sqrt(s*log(d)/n)"  # λ√s/κ
    rate = partial(ec.rate, name=name, output="error", tolerance=0.15, replicates=2000, source=source)
    bound = partial(ec.bound, f"1.25*{lasso}", name=name, output="error", replicates=64, source=source)
    false_rate = partial(on_a_line, normal_fit, name=name, output="error")
    sizes = 2000 * more_rows, 64_000 * more_rows
    noise = float(f"{penalty(name, 32_000, 64_000):.3g}")  # Lemma 12's cone needs a penalty of twice this
    penalties = {"n": 32_000, "s": 2, "lambda_": (12 * noise, 2 * noise), "output": in_lambda}
    return {
        "rate": about_an_estimator(
            partial(rate, "sqrt(s*log(2*n)/n)", n=sizes, s=(2, 16), where=f"n >= {1000 * more_rows}*s"),
            normal_fit,
            {
                "faster": false_rate("sqrt(log(2*n))/n^0.75", n=sizes, s=2),
                "lower_power_of_s": false_rate("s^0.25", n=8 * sizes[0], s=(2, 16)),
            },
            statement=f"In {setting}, with d = 2n, the stationary points are within O(√(s log d/n)) of θ₀, as n grows "
            "alone or with s. The mean error is under a third of ‖θ₀‖ at every size.",
        ),
        "in_d": about_an_estimator(
            partial(rate, "1/sqrt(log_d)", log_d=(2.5, 12.5), rows=20 * more_rows),
            fit_in_log_d,
            {"no_log_d": "1/log_d"},
            statement=f"In {setting}, the error is O(√(s log d/n)) as d grows to 270,000, with n = {20 * more_rows}s "
            "log² d. The logarithm is needed.",
        ),
        "in_lambda": about_an_estimator(
            partial(rate, "lambda", **penalties),
            normal_fit,
            {"higher_power": false_rate("lambda^1.25", **penalties)},
            statement=f"In {setting}, with d = 2n, {QUANTITIES[in_lambda]} is O(λ) as λ falls to twice the level of "
            "the noise.",
        ),
        "in_n_d_and_s": about_an_estimator(
            partial(bound, n=[2000, 32_000], d=[32_000, 128_000], s=[2, 16], where="n >= 1000*s"),
            normal_fit,
            {"half": f"0.5*{lasso}"},
            statement=f"In {setting}, with d ≥ n, the mean error is at most 1.25λ√s/κ, where κ is the least curvature "
            "at θ₀. That bound is under 0.82‖θ₀‖ at every size.",
        ),
        "bounded_features": about_an_estimator(
            partial(bound, n=2000, d=2500, s=[2, 4]),
            bounded_fit,
            {"half": f"0.5*{lasso}"},
            statement=f"In {setting}, the same bound 1.25λ√s/κ holds with uniform features, which meet Assumption 8.",
        ),
    }


def one_minimum(name: str, setting: str, source: str) -> ec.Claim:
    agreeing = partial(usually, name=name, output="unique")
    return about_an_estimator(
        partial(agreeing, n=[300, 500], d=[600, 1200], s=[1, 3], where="n >= 3.3*s*log(d)^2"),
        bounded_fit,
        {"repeated_column": agreeing(n=300, d=600, s=1, repeated=True)(bounded_fit)},
        statement=f"In {setting}, with uniform features, d > n and n ≥ 3.3s log² d, starts at all radii reach the same "
        "non-zero point. With a repeated column, which Assumption 8 rules out, they do not.",
        source=source,
    )


SETTING = "ℓ₁-penalised classification with the logistic link"

# The curvature halves on the way from 0 to θ₀, so the error's ratio to its bound settles only once the error is small.
a = small_error("logistic", SETTING, f"{SOURCE}(a)", more_rows=4, in_lambda="slope")
b = one_minimum("logistic", SETTING, f"{SOURCE}(b)")
