"""Claims whose truth hides in a small part of a range: a narrow peak under `worst`, or a band with a heavier tail.

The methods were developed on `DEVELOPED`. `HELD_OUT` was written at the same time, and run only when they were final.
"""

import numpy as np
from scipy import special

import ermcheck as ec

FALSE = {"expect": "refuted"}
SURELY = {"statistic": "1 - delta", "delta": (0.1, 1e-9)}
GAUSSIAN = "sqrt(2*log(1/delta))"
UNIT = ec.worst(0.0, 1.0)
SPECIAL = np.array([0.36, -0.48, 0.8])


def hodges(rng, n, theta):
    """The maximal risk is between 0.2/√n and 1/√n + 1/n."""
    mean = theta + rng.standard_normal() / n**0.5
    return ((mean if abs(mean - 0.37) > n**-0.25 else 0.37) - theta) ** 2


def regret(rng, n, theta, cut=0.37):
    """Of choosing the wrong side of the cut. Its maximum is max t Φ(−t) / √n = 0.16997/√n."""
    return abs(theta - cut) * ((theta + rng.standard_normal() / n**0.5 > cut) != (theta > cut))


def hard_threshold(rng, n, theta):
    """n times the maximal risk is 5.4 at n = 100, and 29 at n = 10¹⁰."""
    mean = theta + rng.standard_normal() / n**0.5
    return ((mean if n * (mean - 0.37) ** 2 > 2 * np.log(n) else 0.37) - theta) ** 2


def hodges_in_space(rng, n, theta):
    """At half the threshold from the centre, the risk is over 0.15/√n."""
    mean = theta + rng.standard_normal(3) / n**0.5
    error = (mean if (gap := mean - SPECIAL / 2) @ gap > n**-0.5 else SPECIAL / 2) - theta
    return error @ error


def standardised_student(rng, nu, delta):
    """Its 95% quantile is largest where it is nearly normal, and its far quantiles where it is not."""
    return rng.standard_t(nu) * (1 - 2 / nu) ** 0.5


def student_in_a_band(rng, a, delta):
    """Student's law with 12 degrees of freedom passes 6.44 with probability 1.6e-5, where 1e-9 is claimed."""
    return rng.standard_t(12) if 0.56 < a < 0.68 else rng.standard_normal()


def wider_in_a_band(rng, n, delta):
    return rng.standard_normal(n).sum() / n**0.5 * (1.2 if 11 <= n <= 14 else 1)


def outlier_in_a_band(rng, a, t):
    return rng.standard_normal() + 10 * (rng.random() < 1e-5 * (0.3 < a < 0.42)) > t


def jackpot(rng, n):
    """The mean is 1 + 10⁸ Φ(−5) = 29.7."""
    draws = rng.standard_normal(n)
    return draws[0] ** 2 + 1e8 * (draws.sum() > 5 * n**0.5)


DEVELOPED = {
    "hodges_from_below": ec.rate("1/sqrt(n)", "~", statistic="mean", n=(100, 10**10), theta=ec.worst(-5.0, 5.0))(
        hodges
    ),
    "regret_from_below": ec.bound("0.16/sqrt(n)", ">=", n=(100, 10**8), theta=UNIT)(regret),
    "regret_at_one_size": ec.bound("0.16/sqrt(n)", ">=", n=10**7, theta=UNIT)(regret),
    "regret_overstated": ec.bound("0.2/sqrt(n)", ">=", n=(100, 10**8), theta=UNIT, **FALSE)(regret),
    "hard_threshold": ec.bound("25/n", n=(100, 10**10), theta=UNIT, **FALSE)(hard_threshold),
    "hodges_in_space": ec.bound(
        "0.15/sqrt(n)", ">=", n=[10**k for k in range(2, 9)], theta=ec.worst(ec.spaces.ball(3))
    )(hodges_in_space),
    "standardised_student": ec.bound(GAUSSIAN, statistic="1 - delta", delta=[1e-6], nu=ec.worst(5.0, 1e4), **FALSE)(
        standardised_student
    ),
    "student_in_a_band": ec.bound(GAUSSIAN, a=(0.0, 1.0), statistic="1 - delta", delta=(1e-4, 1e-9), **FALSE)(
        student_in_a_band
    ),
    "wider_in_a_band": ec.bound(GAUSSIAN, n=(4, 40), **SURELY, **FALSE)(wider_in_a_band),
    "outlier_in_a_band": ec.bound("exp(-t^2/2)", a=(0.0, 1.0), t=(0.5, 6.0), **FALSE)(outlier_in_a_band),
    "jackpot": ec.bound("2", n=[30, 100], **FALSE)(jackpot),
}


def pretest(rng, sigma, theta):
    """The estimate is 2.2 within four standard errors of it. The maximal risk is 9.0 σ²."""
    seen = theta + sigma * rng.standard_normal()
    return ((seen if abs(seen - 2.2) > 4 * sigma else 2.2) - theta) ** 2


def wrong_arm(rng, n, p):
    """The regret against a known arm of mean 0.62. Its maximum tends to 0.17 √(0.62 · 0.38 / n) = 0.0825/√n."""
    return abs(p - 0.62) * ((rng.binomial(n, p) > 0.62 * n) != (p > 0.62))


def kink(rng, n, theta):
    """The bias of |mean − 0.81|, from an antithetic pair. It is largest at the kink, where it is 0.798/√n."""
    noise = rng.standard_normal() / n**0.5
    return max(abs(noise) - abs(theta - 0.81), 0)


def near_a_direction(rng, n, v):
    """A direction is rounded to a special one within n^(−1/4) of it. The maximal risk tends to 1/√n."""
    seen = v + rng.standard_normal(3) / n**0.5
    error = (seen if (gap := seen - SPECIAL) @ gap > n**-0.5 else SPECIAL) - v
    return error @ error


def contaminated(rng, share, delta):
    """With a share near 10⁻⁵, it passes 6.44 with probability 4e-7. With a large one, its bulk is widest."""
    width = 1 + 3 * np.exp(-1e4 * share) if rng.random() < share else 1
    return width * rng.standard_normal() + share


def laplace_in_a_band(rng, a, delta):
    """It passes 6.44 with probability 1.3e-6."""
    return rng.laplace(0, 0.5) if 0.08 < a < 0.19 else rng.standard_normal()


def correlated_in_a_band(rng, a, b, delta):
    """The standard deviation is up to 1.2."""
    draws = rng.standard_normal(9)
    return draws[1:].sum() / 8**0.5 + draws[0] * b * 0.66 * (0.66 < a < 0.8)


def skewed_in_a_band(rng, a, t):
    """A standardised gamma variable of shape 40 passes 6 with probability 7e-7, where 1.5e-8 is claimed."""
    shape = 40 if 2.2 < a < 2.9 else 1e6
    return (rng.gamma(shape) - shape) / shape**0.5 > t


def lighter_in_a_band(rng, a, delta):
    draw = rng.standard_normal()
    return min(draw, 4.5) if 0.8 < a < 0.92 else draw


def blow_up(rng, d):
    """The mean is 1 + 1000."""
    draws = rng.standard_normal(d)
    return abs(draws[0]) * (np.pi / 2) ** 0.5 + 1e10 * (draws @ draws > special.chdtri(d, 1e-7))


HELD_OUT = {
    "pretest": ec.bound("8*sigma^2", ">=", sigma=(1e-5, 0.3), theta=ec.worst(0.0, 5.0))(pretest),
    "wrong_arm": ec.rate("1/sqrt(n)", "~", statistic="mean", n=(50, 10**9), p=UNIT)(wrong_arm),
    "kink": ec.bound("min(1/sqrt(n), 3000/n)", n=(10, 10**9), theta=UNIT, **FALSE)(kink),
    "kink_overstated": ec.rate("n^(-0.4)", ">=", statistic="mean", n=(10, 10**9), theta=UNIT, **FALSE)(kink),
    "moving_cut": ec.bound("0.15/sqrt(n)", ">=", n=(100, 10**7), cut=[0.23, 0.71], theta=UNIT)(regret),
    "near_a_direction": ec.bound(
        "4/n + min(1/sqrt(n), 2e4/n)", n=[10**k for k in range(2, 11)], v=ec.worst(ec.spaces.sphere(3)), **FALSE
    )(near_a_direction),
    "contaminated": ec.bound(GAUSSIAN, statistic="1 - delta", delta=[1e-9], share=ec.worst(1e-6, 0.2), **FALSE)(
        contaminated
    ),
    "laplace_in_a_band": ec.bound(GAUSSIAN, a=(0.0, 1.0), **SURELY, **FALSE)(laplace_in_a_band),
    "correlated_in_a_band": ec.bound(GAUSSIAN, a=(0.0, 1.0), b=(0.8, 1.0), **SURELY, **FALSE)(correlated_in_a_band),
    "skewed_in_a_band": ec.bound("exp(-t^2/2)", a=(1.0, 10.0), t=(0.5, 6.0), **FALSE)(skewed_in_a_band),
    "lighter_in_a_band": ec.bound(
        "sqrt(log(1/delta)) + 0.8", ">=", a=(0.0, 1.0), statistic="1 - delta", delta=(1e-5, 1e-9), **FALSE
    )(lighter_in_a_band),
    "blow_up": ec.bound("1.5", d=(20, 60), **FALSE)(blow_up),
}
