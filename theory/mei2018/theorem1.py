"""Theorem 1: the sample gradient and Hessian converge uniformly.

Let the loss's gradient be sub-Gaussian, and its Hessian sub-exponential and Lipschitz. Once n ≳ d log d, with
high probability,

    (a)  sup ‖∇R̂(θ) − ∇R(θ)‖    ≲ √(d log n / n)
    (b)  sup ‖∇²R̂(θ) − ∇²R(θ)‖  ≲ √(d log n / n)    in operator norm,

where θ ranges over a ball. The constant may depend on its radius and on ‖θ₀‖. Classification with the squared
loss and regression with Tukey's loss meet the hypotheses when the features are Gaussian.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import sympy

import ermcheck as ec
from ermcheck.theory.mei2018 import gaps
from ermcheck.theory.mei2018.censuses import gap_ceiling
from ermcheck.theory.mei2018.gaps import GRADIENT_GAP, HESSIAN_GAP
from ermcheck.theory.mei2018.settings import in_log_of_delta

u, y = sympy.symbols("u y", real=True)  # ⟨θ,x⟩ and the response

SOURCE = "Mei, Bai and Montanari, Theorem 1"

SEARCH = (
    "Ascents in θ and in the direction together: 80 for a gradient gap and up to 192 for a Hessian gap, at all "
    "radii and near a low point of the risk, with a few more from the largest rows. On a line, a grid. Each is a "
    "lower bound, except in `exhaustive`, where interval arithmetic bounds it from above."
)
NOT_TESTED = (
    "The universal constant C₀, the exponent c_h, and the least n for which the bound holds. The Hessian gap at a "
    "small δ. Logistic classification at a small δ: its labels make the gap jump, so past δ = 10⁻⁷ the steered chains "
    "do not mix on every seed. δ, τ and r are varied in one or two dimensions, and the other models in at most four. "
    "The constant of `exhaustive.logistic` is loose ninefold, so only a twin that is wrong by √n is refuted there."
)

PARTS = [("a", 1, "gradient", GRADIENT_GAP), ("b", 2, "hessian", HESSIAN_GAP)]


def short_search(model: ec.Model, order: int) -> dict[str, Any]:
    """A rate needs each supremum only up to a constant. docs/models.md gives this search's shortfall."""
    d, has_many_hills = model.dimension, order == 2 and isinstance(model, ec.RobustRegression)
    starts = 80 if order == 1 else 192 if has_many_hills else min(24 * (d + 2), 192)
    return {"starts": starts, "restarts": int(has_many_hills and d > 8), "tolerance": 1e-3}


def gap(model: ec.Model, rng: np.random.Generator, n: int, order: int, **search: Any) -> float:
    """sup ‖∇R̂ − ∇R‖ for order 1, or sup ‖∇²R̂ − ∇²R‖ for order 2, on a fresh sample of size n."""
    sample_risk, options = model.empirical(model.sample(rng, n)), search or short_search(model, order)
    return ec.sup_gap(sample_risk, model.population, model.domain, order, seed=rng, **options).value


@GRADIENT_GAP
def logistic_gradient_gap(rng: np.random.Generator, n: int, d: int, radius: float, norm: float) -> float:
    return gap(ec.Classification(norm * np.eye(d)[0], radius=radius), rng, n, order=1)


@GRADIENT_GAP
def tukey_gradient_gap(rng: np.random.Generator, n: int, d: int, radius: float, norm: float) -> float:
    return gap(ec.RobustRegression(norm * np.eye(d)[0], radius=radius), rng, n, order=1)


@HESSIAN_GAP
def logistic_hessian_gap(rng: np.random.Generator, n: int, d: int, radius: float, norm: float) -> float:
    return gap(ec.Classification(norm * np.eye(d)[0], radius=radius), rng, n, order=2)


@HESSIAN_GAP
def tukey_hessian_gap(rng: np.random.Generator, n: int, d: int, radius: float, norm: float) -> float:
    return gap(ec.RobustRegression(norm * np.eye(d)[0], radius=radius), rng, n, order=2)


def no_d(measure: Callable[..., float], rng: np.random.Generator, n: int) -> float:
    """One of the four gaps along the line n = 10d."""
    return measure(rng, n, d=n // 10, radius=9.0, norm=3.0)


# Each false twin is tried along the one line where it is most wrong, which takes a tenth of the replicates.
without_d = ec.rate("sqrt(log(n)/n)", n=(60, 800), replicates=1024, statement="The same without d, along n = 10d.")
faster = ec.rate("sqrt(d)/n**(2/3)", n=(200, 6400), d=20, radius=9.0, norm=3.0, replicates=1024)

# A cap also sets how many radii and norms are tried. The logistic gaps need higher ones, to show at d = 2 that no rise
# hides under the early fall of their ratio.
gradient = {
    name: ec.rate(
        "sqrt(d*log(n)/n)",
        n=(20, 3200),
        d=(2, 80),  # the constant is still levelling off at d = 20
        where="n >= 10*d",  # which is at least 2 d log d over this range
        radius=ec.within(6.0, 9.0),
        norm=ec.within(1.0, 3.0),
        replicates=cap,
        statement="Over a ball, the sample gradient is uniformly within O(√(d log n / n)) of the population's.",
        source=f"{SOURCE}(a)",
        twins={"no_d": GRADIENT_GAP(without_d(partial(no_d, measure))), "faster": faster(measure)},
        paper={"n": (20, 50_000), "d": (2, 140)},
    )(measure)
    for name, measure, cap in [("logistic", logistic_gradient_gap, 2000), ("tukey", tukey_gradient_gap, 256)]
}

hessian = {
    name: ec.rate(
        "sqrt(d*log(n)/n)",
        n=(20, 3200),
        d=(2, 80),
        where="n >= 10*d",
        radius=ec.within(6.0, 9.0),
        norm=ec.within(1.0, 3.0),
        replicates=cap,
        statement="Over a ball, the sample Hessian is uniformly within O(√(d log n / n)) of the population's.",
        source=f"{SOURCE}(b)",
        twins={"no_d": HESSIAN_GAP(without_d(partial(no_d, measure))), "faster": faster(measure)},
        paper={"n": (20, 50_000), "d": (2, 140)},
    )(measure)
    for name, measure, cap in [("logistic", logistic_hessian_gap, 512), ("tukey", tukey_hessian_gap, 256)]
}


GAPS = {
    "logistic_gradient": (logistic_gradient_gap, GRADIENT_GAP),
    "tukey_gradient": (tukey_gradient_gap, GRADIENT_GAP),
    "logistic_hessian": (logistic_hessian_gap, HESSIAN_GAP),
    "tukey_hessian": (tukey_hessian_gap, HESSIAN_GAP),
}


def at_ten_rows_each(measure: Callable[..., float], rng: np.random.Generator, d: int) -> float:
    return measure(rng, 10 * d, d, radius=6.0, norm=2.0)


in_d = {
    name: label(
        ec.rate(
            "sqrt(log(10*d))",
            d=(4, 64),
            statistic="mean",
            replicates=1024,
            statement="Along n = 10d the bound is O(√(log n)). The gap needs all of its √d: d^(1/4) is not enough.",
            source=SOURCE,
            twins={"lower_power": "d**(-1/4)*sqrt(log(10*d))"},
        )(partial(at_ten_rows_each, measure))
    )
    for name, (measure, label) in GAPS.items()
}

without_log = {
    name: ec.rate(
        "1/sqrt(n)",
        n=(100, 3200),
        d=20,
        radius=6.0,
        norm=2.0,
        statistic="mean",
        tolerance=0.04,  # a factor √(log n) would add 0.06 or more to the exponent of n
        replicates=1024,
        statement="At a fixed d and on a fixed ball the gap is O(1/√n). The log n that the proof pays for its net is "
        "not needed.",
        source=SOURCE,
        twins={"faster": "n**(-0.7)"},
    )(measure)
    for name, (measure, _) in GAPS.items()
}


@cache
def cauchy_regression() -> ec.Model:
    """Welsch's bounded loss, with standard normal noise and three independent Cauchy features."""
    theta0, theta = np.array([1.0, 0.0, 0.0]), sympy.symbols("theta1:4", real=True)

    def sample(rng: np.random.Generator, n: int) -> tuple[np.ndarray, np.ndarray]:
        x = rng.standard_cauchy((n, 3))
        return x, x @ theta0 + rng.standard_normal(n)

    # ⟨θ − θ₀, x⟩ is a Cauchy variable of scale ‖θ − θ₀‖₁.
    scale = sum(abs(a - b) for a, b in zip(theta, theta0, strict=True))
    risk = 1 - sympy.sqrt(sympy.Rational(2, 3)) * sympy.exp(scale**2 / 6) * sympy.erfc(scale / sympy.sqrt(6))
    return ec.Model(1 - sympy.exp(-((y - u) ** 2) / 4), sample, ec.Ball(3, 2), ec.SymbolicRisk(risk, theta))


@ec.rate(
    "sqrt(log(n)/n)",
    n=(30, 10_000),
    statistic=0.25,  # the gap is itself heavy-tailed; a bound that fails for three samples in four fails outright
    replicates=1024,
    expect="refuted",
    statement="A bounded loss is enough for (a), even with Cauchy features. "
    "It is not: the largest row moves the gradient by a constant, within a thin slab.",
    source=f"{SOURCE}(a), without Assumption 1",
)
@GRADIENT_GAP
def heavy_tails(rng: np.random.Generator, n: int) -> float:
    # A lower bound is enough to refute, and the starts from the data find the slab at once.
    return gap(cauchy_regression(), rng, n, order=1, starts=8, restarts=0, tolerance=1e-2)


@ec.measures("an upper bound on sup ‖∇R̂ − ∇R‖")
def ceiling(rng: np.random.Generator, name: str, n: int) -> float:
    return gap_ceiling(rng, name=name, n=n)


# Two cases of (a) with a known constant, on the ball of radius r = 3.
# On a line, the gap is at most its size at 0 plus the integral of the Hessian gap. There |ℓ′| ≤ 8/27, |ℓ″| ≤ 1/6 and
# E x⁴ = 3. The rank-one gap is r‖S − Σ‖, and n E‖S − Σ‖² is at most the sum of the variances of xⱼxₖ, which is 8.
# The first constant is loose ninefold, so its twin is false only for n well above 81.
exhaustive = {
    "logistic": ec.bound(
        "(8/27 + sqrt(3))/sqrt(n)",
        name="logistic",
        n=1000,
        replicates=64,
        exhaustive=True,
        statement="In logistic classification on a line, an upper bound on the gradient gap over the "
        "whole ball has a mean of at most C/√n, for a C derived from the loss.",
        source=f"{SOURCE}(a)",
        twins={"faster": "(8/27 + sqrt(3))/n"},
    )(ceiling),
    "rank_one": ec.bound(
        "3*sqrt(8)/sqrt(n)",
        name="rank_one",
        n=50,
        replicates=512,
        exhaustive=True,
        statement="In the rank-one model with variances 2 and 1, an upper bound on the gradient gap over the "
        "whole ball has a mean of at most C/√n, for a C derived from the loss.",
        source=f"{SOURCE}(a)",
        twins={"faster": "3*sqrt(8)/n**(3/4)"},
    )(ceiling),
}

# The rest of the theorem: other models and features, and the part that τ, r and δ play.

models = {
    name: {
        derivative: label(
            ec.rate(
                "sqrt(log(n)/n)",
                name=name,
                order=order,
                n=(32, 8192),
                statistic="mean",
                replicates=1024,
                statement=f"In {description}, the {derivative} gap over the ball is O(√(log n/n)) at a fixed d.",
                source=f"{SOURCE}({part})",
                twins={"faster": "n**(-3/4)"},
            )(gaps.gap_in_case)
        )
        for part, order, derivative, label in PARTS
    }
    for name, (description, _) in gaps.CASES.items()
}

tau = {
    derivative: label(
        ec.rate(
            f"{'tau' if order == 1 else 'tau**2'}*sqrt(log(3*tau))",
            order=order,
            tau=(2.0, 64.0),
            statistic="mean",
            replicates=1024,
            statement=f"When the features of logistic classification are stretched by τ, and θ₀ and the ball "
            f"of radius 3 stay as they are, the {derivative} gap is O({'τ' if order == 1 else 'τ²'}√(log rτ)).",
            source=f"{SOURCE}({part})",
            twins={"lower_power": f"tau**({order} - 1/4)"},
        )(gaps.gap_with_stretched_features)
    )
    for part, order, derivative, label in PARTS
}

radius = ec.rate(
    "1",
    r=(4.0, 256.0),
    statistic="mean",
    replicates=1024,
    statement="With τ fixed the theorem lets the radius cost a factor √(log r). In Tukey regression in the plane, "
    "it costs nothing.",
    source=SOURCE,
    twins={"falling": "r**(-1/4)"},
)(gaps.gap_on_a_ball)

SURELY: dict[str, Any] = {"statistic": "1 - delta", "delta": (0.1, 1e-9)}

# In the rank-one model with uniform features in the plane, n E‖S − Σ‖² ≤ 3.6, and one row moves the gap by at most
# 6/n. So McDiarmid's inequality gives the constant.
in_delta = partial(ec.bound, "(sqrt(3.6) + sqrt(18*log(1/delta)))/sqrt(n)", n=[50, 400], **SURELY)

delta = in_delta(
    features="uniform",
    statement="With probability 1 − δ, down to δ = 10⁻⁹, the gap is at most (√3.6 + √(18 log(1/δ)))/√n, in the "
    "rank-one model with bounded features. With Student's tails it grows like a power of 1/δ.",
    source=SOURCE,
    twins={"no_delta": "sqrt(3.6/n)", "student": in_delta(features="student")(gaps.rank_one_gap)},
)(gaps.rank_one_gap)

delta_tukey = ec.rate(
    "sqrt(log(1/delta))",
    n=200,
    statement="With probability 1 − δ, down to δ = 10⁻⁹, the gap is O(√(log(1/δ))) in Tukey regression on a line.",
    source=f"{SOURCE}(a)",
    twins={"lower_power": in_log_of_delta(gaps.gap_on_a_coarse_grid, n=200)},
    **SURELY,
)(gaps.gap_on_a_coarse_grid)

printed = ec.erratum("misprint")(
    ec.bound(
        "sqrt(log(n)/n)",
        n=1,
        tau=1.0,
        statement="“if n ≥ Cp log p, we have ℙ(sup ‖∇R̂ₙ(θ) − ∇R(θ)‖₂ ≤ τ√(Cp log n/n)) ≥ 1 − δ” lacks the hypothesis "
        "n ≥ 2. At p = n = 1 the condition holds and the bound is zero, whatever C is. The gap is not.",
        source=SOURCE,
    )(gaps.gap_on_a_line)
)

corrected = ec.bound(
    "16/27*tau*sqrt(log(n)/n)",
    n=[2, 3, 8],
    tau=[0.1, 1.0, 10.0],
    statement="From n = 2 on the bound holds at p = 1, for features of standard deviation τ, with twice the largest "
    "slope of the loss as its constant.",
    source=SOURCE,
    twins={"no_tau": "16/27*sqrt(log(n)/n)", "faster": "16/27*tau*log(n)/n**2"},
)(gaps.gap_on_a_line)
