"""Theorem 3: with d far above n, the directional gradient and the restricted Hessian still converge uniformly.

    (a)  sup |⟨∇R̂(θ) − ∇R(θ), θ − θ₀⟩| / ‖θ − θ₀‖₁      ≲ √(log(nd)/n)       over the ball,
    (b)  sup |⟨v, (∇²R̂(θ) − ∇²R(θ)) v⟩|                  ≲ √(s log(nd)/n)     over s-sparse θ and unit v.

Assumption 4 asks for bounded features, which leave R without a closed form. A second sample stands in for it: by
symmetrisation, the mean of a supremum between two samples is one to two times that between a sample and R.
"""

from functools import partial

import numpy as np
from scipy.special import expit

import ermcheck as ec
from ermcheck.theory.mei2018.settings import PAPER, in_log_of_delta, on_a_line, sample_risk, single_index

SOURCE = f"{PAPER}, Theorem 3"
SETTING = "Logistic classification, uniform features; a second sample stands in for the population."
SEARCH = (
    "(a): the four steepest axes at θ₀ are scanned, and the best points climb six steps; that finds 97% of what the "
    "default search does. (b): with s = 1, every pair of axes at 13 radii, or at 7 as δ varies. Otherwise the default "
    "search, of 256 starts and 60 steps."
)
NOT_TESTED = (
    "Part (b) with s > 1 and d above 128, where a search that can be afforded misses much of the supremum. The "
    "constants T* and L* are not varied. δ is varied only in (b), where the theorem names its part, and at d = 2. The "
    "twins drop s and log d, as an exponent of 0.25 could not be refuted on these short ranges."
)


def two_samples(rng: np.random.Generator, n: int, d: int) -> list[ec.risks.EmpiricalRisk]:
    model = single_index("logistic", d, features="uniform")
    return [sample_risk(model, rng, n) for _ in range(2)]


@ec.measures("sup |⟨∇R̂ − ∇R, θ − θ₀⟩|/‖θ − θ₀‖₁")
def directional(rng: np.random.Generator, n: int, d: int = 0, log_d: float = 0) -> float:
    d = d or round(np.exp(log_d))
    first, second = two_samples(rng, n, d)
    return ec.directional_gap(first, second, ec.Ball(d, 3), np.eye(1, d)[0], starts=4, steps=6).value


RESTRICTED = "sup |⟨v, (∇²R̂ − ∇²R)v⟩| over sparse θ and v"


@ec.measures(RESTRICTED)
def restricted(rng: np.random.Generator, n: int, d: int, s: int) -> float:
    first, second = two_samples(rng, n, d)
    return ec.restricted_gap(first, second, ec.Ball(d, 3), s, seed=rng).value


def axes_gap(x: ec.Array, y: ec.Array, radii: int) -> float:
    """For s = 1, with no search: θ = t eⱼ and v = eₖ, for every j and k. Each half of the rows is one sample."""
    fitted = expit(np.linspace(-3, 3, radii, dtype=x.dtype)[:, None, None] * x.T)
    slope = fitted * (1 - fitted)
    curvatures = 2 * slope * (slope - (y - fitted) * (1 - 2 * fitted))
    squares = x**2 * np.repeat(np.array([2, -2], x.dtype), len(x) // 2)[:, None] / len(x)
    return max(float(np.abs(curvature @ squares).max()) for curvature in curvatures)


@ec.measures(RESTRICTED)
def restricted_to_axes(rng: np.random.Generator, n: int, log_d: float) -> float:
    x, y = single_index("logistic", round(np.exp(log_d)), features="uniform").sample(rng, 2 * n)
    return axes_gap(x.astype(np.float32), y.astype(np.float32), radii=13)


@ec.measures(RESTRICTED)
def restricted_in_the_plane(rng: np.random.Generator, n: int, **level: float) -> float:
    """The same at d = 2 and seven radii, which is cheap enough for the many calls that a small δ takes."""
    x = ec.families.LAWS["uniform"](rng, (2 * n, 2))
    return axes_gap(x, rng.random(2 * n) < expit(x[:, 0]), radii=7)


rate = partial(ec.rate, tolerance=0.12, replicates=1024)

# The constants of the maximal inequality for a difference of two means: 2 sup|ℓ′|, and 2√3 sup|ℓ″| with E z⁴ ≤ 3.
GRADIENT, HESSIAN = "16/27", "0.534"

a = {
    "rate": rate(
        "sqrt(log(n*d)/n)",
        n=(4, 256),
        d=256,
        statement=f"The directional gradient gap, over the ℓ₁ distance, falls like √(log(nd)/n). {SETTING}",
        source=f"{SOURCE}(a)",
        twins={"faster": "n^-0.75"},
        paper={"n": (4, 1024), "d": 2000},
    )(directional),
    "in_d": rate(
        "sqrt(log_d)",
        n=50,
        log_d=(1.5, 8.0),
        statistic="mean",
        statement=f"The directional gradient gap grows like √(log d), as d goes from 4 to 60n. {SETTING}",
        source=f"{SOURCE}(a)",
        twins={"no_log_d": "1"},
    )(directional),
    "far_above_n": ec.bound(
        f"{GRADIENT}*sqrt(log(n*d)/n)",
        n=[25, 100],
        d=[100, 1000, 10_000],
        replicates=32,
        statement="For d up to 10⁴, the directional gradient gap is at most 2 sup|ℓ′| √(log(nd)/n), the size of the "
        f"largest of nd such means. The logarithm is needed. {SETTING}",
        source=f"{SOURCE}(a)",
        twins={"no_logarithm": ec.bound(f"{GRADIENT}/sqrt(n)", n=25, d=1000)(directional)},
        paper={"n": [25, 100, 400], "replicates": 64},
    )(directional),
}

b = {
    "rate": rate(
        "sqrt(s*log(n*d)/n)",
        n=(16, 1024),
        d=64,
        s=2,
        statement=f"The restricted Hessian gap falls like √(s log(nd)/n). {SETTING}",
        source=f"{SOURCE}(b)",
        twins={"faster": "n^-0.75"},
    )(restricted),
    "in_s": rate(
        "sqrt(s)",
        n=100,
        d=32,
        s=(1, 12),
        statement=f"The restricted Hessian gap grows like √s. {SETTING}",
        source=f"{SOURCE}(b)",
        twins={"no_s": on_a_line(restricted, "1", n=100, d=32, s=(2, 12))},
    )(restricted),
    "in_d": rate(
        "sqrt(log_d)",
        n=100,
        log_d=(1.5, 7.0),
        statement=f"With s = 1, the restricted Hessian gap grows like √(log d), as d goes from 4 to 11n. {SETTING}",
        source=f"{SOURCE}(b)",
        twins={"no_log_d": "1"},
    )(restricted_to_axes),
    "in_delta": ec.rate(
        "sqrt(log(1/delta))",
        n=50,
        statistic="1 - delta",
        delta=(0.1, 1e-6),
        statement="With s = 1 and probability 1 − δ, down to δ = 10⁻⁶, the restricted Hessian gap is O(√(log(1/δ))). "
        f"{SETTING}",
        source=f"{SOURCE}(b)",
        twins={"lower_power": in_log_of_delta(restricted_in_the_plane, n=50)},
    )(restricted_in_the_plane),
    "far_above_n": ec.bound(
        f"{HESSIAN}*sqrt(s*log(n*d)/n)",
        n=50,
        d=128,
        s=[2, 6],
        replicates=32,
        statement="With d above n, the restricted Hessian gap is at most 2√3 sup|ℓ″| √(s log(nd)/n), the size of the "
        f"largest of (nd)ˢ such means. The factor s log(nd) is needed. {SETTING}",
        source=f"{SOURCE}(b)",
        twins={"one_point": f"{HESSIAN}/sqrt(n)"},
        paper={"n": 120, "d": [128, 1000]},
    )(restricted),
}


QUOTIENT = "|⟨∇R̂(θ) − ∇R(θ), θ − θ₀⟩|/‖θ − θ₀‖₁"


@ec.measures(QUOTIENT)
def quotient(theta: ec.Array, seed: int, share: float = 1) -> tuple[float, float]:
    model = single_index("logistic", 3)
    offset, gap = theta - model.theta0, sample_risk(model, seed, 10).gradient(theta) - model.population.gradient(theta)
    return float(abs(gap @ offset)) / max(np.abs(offset).sum(), 1e-300), share * np.abs(gap).max()


@ec.measures(QUOTIENT)
def quotient_near_theta0(seed: int) -> tuple[float, ...]:
    """Its limits along two axes, to six decimals."""
    return tuple(round(quotient(np.eye(3)[0] + 1e-9 * axis, seed)[0], 6) for axis in np.eye(3)[:2])


anywhere = partial(ec.forall, seed=[0, 1, 2], source=f"{SOURCE}(a)")

printed = ec.erratum("misprint")(
    anywhere(
        "==",
        statement="“θ ∈ B₂ᵖ(r) ∖ {0}” under the supremum of part (a) leaves out the wrong point. The quotient is 0/0 "
        "at θ₀, and has no limit there: it tends to different values along different axes.",
    )(quotient_near_theta0)
)

bounded = partial(anywhere, "<=", theta=ec.spaces.ball(3, 3), examples=400)

corrected = bounded(
    share=1,
    statement="With θ₀ left out instead, the quotient is defined, at 0 too, and is at most ‖∇R̂(θ) − ∇R(θ)‖∞.",
    twins={"a_tenth_less": bounded(share=0.9)(quotient)},
)(quotient)
