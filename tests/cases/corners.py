"""Claims with known answers from many corners of statistics. Each true claim stands beside a false neighbour."""

import numpy as np
from scipy import special, stats

import ermcheck as ec

FALSE = {"expect": "refuted"}
N = (100, 100_000)


# Order statistics. The k-th of n uniforms is Beta(k, n + 1 - k).
def smallest_uniform(rng, n):
    return rng.beta(1, n)


minimum = ec.rate("1/n", relation="~", n=N)(smallest_uniform)
minimum_too_fast = ec.rate("n**(-1.1)", n=N, **FALSE)(smallest_uniform)


def quantile_error(rng, n, q):
    k = max(1, round(q * n))
    return abs(rng.beta(k, n + 1 - k) - q)


QUANTILE = {"n": (200, 200_000), "q": (0.3, 0.001), "where": "n*q >= 50"}
quantile = ec.rate("sqrt(q/n)", **QUANTILE)(quantile_error)
quantile_linear_in_q = ec.rate("q/sqrt(n)", **QUANTILE, **FALSE)(quantile_error)


def largest_exponential(rng, n):
    return -np.log(rng.beta(1, n))


exponential_maximum = ec.rate("log(n)", n=N)(largest_exponential)
exponential_maximum_root_log = ec.rate("sqrt(log(n))", n=N, **FALSE)(largest_exponential)


def largest_pareto(rng, n, alpha):
    return rng.beta(1, n) ** (-1 / alpha)


pareto_maximum = ec.rate("n**(1/alpha)", relation="~", n=N, alpha=ec.within(1.0, 4.0))(largest_pareto)
pareto_maximum_root_n = ec.rate("sqrt(n)", n=N, alpha=ec.within(1.5, 4.0), **FALSE)(largest_pareto)


# Random matrices.
def smallest_singular_value(rng, d):
    # Edelman: for a square complex Gaussian matrix, d times its square is exactly exponential.
    return np.sqrt(rng.exponential() / d)


least_singular = ec.rate("1/sqrt(d)", relation=">=", d=(4, 2000))(smallest_singular_value)
least_singular_bounded_below = ec.rate("1", relation=">=", d=(4, 2000), **FALSE)(smallest_singular_value)


def wigner_norm(rng, d):
    a = rng.standard_normal((d, d))
    return np.abs(np.linalg.eigvalsh(a + a.T)).max()


wigner = ec.rate("sqrt(d)", d=(4, 100))(wigner_norm)
wigner_cube_root = ec.rate("d**(1/3)", d=(4, 100), **FALSE)(wigner_norm)


# Kernel estimates. At the kink of the Laplace density the bias is of order h, not h².
def laplace_density_error(rng, n, h):
    return abs(rng.binomial(n, -np.expm1(-h)) / (2 * n * h) - 0.5)


KERNEL = {"n": (1000, 10**8), "h": (0.5, 0.005), "where": "n*h >= 100"}
kernel_at_a_kink = ec.rate("h + 1/sqrt(n*h)", **KERNEL)(laplace_density_error)
kernel_as_if_smooth = ec.rate("h**2 + 1/sqrt(n*h)", **KERNEL, **FALSE)(laplace_density_error)


# Random walks: lattice values, and exact zeros.
def walk_distance(rng, n):
    return abs(2 * rng.binomial(n, 0.5) - n)


walk = ec.rate("sqrt(n)", relation="~", n=(10, 10_000))(walk_distance)
walk_slower = ec.rate("n**0.4", n=(10, 10_000), **FALSE)(walk_distance)


def walk_overshoot(rng, n, drift):
    return max(2 * rng.binomial(n, (1 + drift) / 2) - n, 0)


drifting_walk = ec.rate("n*drift + sqrt(n)", n=N, drift=(0.5, 0.001))(walk_overshoot)
drifting_walk_no_noise = ec.rate("n*drift", n=N, drift=(0.5, 0.001), **FALSE)(walk_overshoot)


def coupons_needed(rng, n):
    return np.ceil(-n * np.log(rng.beta(1, n)))  # in the Poisson model of the collector


coupon_collector = ec.rate("n*log(n)", relation="~", n=(30, 30_000))(coupons_needed)
coupon_collector_linear = ec.rate("n", n=(30, 30_000), **FALSE)(coupons_needed)


def birthday_collisions(rng, n, m):
    return rng.poisson(n * (n - 1) / (2 * m))


BIRTHDAYS = {"statistic": "mean", "n": (20, 2000), "m": (100, 10_000), "where": "n**2 >= 4*m"}
collisions = ec.rate("n**2/m", **BIRTHDAYS)(birthday_collisions)
collisions_root = ec.rate("n**1.8/m", **BIRTHDAYS, **FALSE)(birthday_collisions)


# Stochastic approximation: Robbins and Monro with steps c/t. The start is forgotten like t^-c.
def robbins_monro_error(rng, t, c):
    log_kept = special.gammaln(t + 2 - c) - special.gammaln(t + 2) - special.gammaln(2 - c)
    variance = c**2 * (t ** (-2 * c) - 1 / t) / (1 - 2 * c)
    return abs(np.exp(log_kept) + np.sqrt(variance) * rng.standard_normal())


robbins_monro = ec.rate("1/sqrt(t)", t=N, c=[1.0, 1.5])(robbins_monro_error)
robbins_monro_small_steps = ec.rate("1/sqrt(t)", t=N, c=[1.0, 0.3], **FALSE)(robbins_monro_error)


def descent_steps(rng, kappa, eps):
    return np.ceil(np.log(eps / rng.uniform(1, 2)) / np.log1p(-1 / kappa))


gradient_descent = ec.rate("kappa*log(1/eps)", kappa=(4.0, 4000.0), eps=(1e-2, 1e-9))(descent_steps)
descent_as_if_accelerated = ec.rate("sqrt(kappa)*log(1/eps)", kappa=(4.0, 4000.0), eps=(1e-2, 1e-9), **FALSE)(
    descent_steps
)


# Three scales.
def regression_error(rng, n, d, sigma):
    return sigma * np.sqrt(rng.chisquare(d) / rng.chisquare(n - d + 1))


THREE = {"n": N, "d": (4, 400), "sigma": (1.0, 0.01), "where": "n >= 10*d"}
regression = ec.rate("sigma*sqrt(d/n)", **THREE)(regression_error)
regression_wrong_in_sigma = ec.rate("sigma**1.1*sqrt(d/n)", **THREE, **FALSE)(regression_error)


# A slow transient: the second term leads until n = 100.
def mean_with_transient(rng, n):
    return abs(rng.standard_normal()) / np.sqrt(n) + 10 / n


transient = ec.rate("1/sqrt(n)", n=(10, 10**6))(mean_with_transient)
transient_taken_for_the_rate = ec.rate("1/n", n=(10, 10**6), **FALSE)(mean_with_transient)


# The formula is still bending, so the ratio rises all the way; the claim is true all the same.
def gaussian_norm(rng, d):
    return np.sqrt(rng.chisquare(d))


norm_with_an_offset = ec.rate("sqrt(d) + 1", d=(10, 10**6))(gaussian_norm)


# Heavy tails: a mean of Cauchy variables is Cauchy.
def cauchy_mean(rng, n):
    return abs(rng.standard_cauchy())


cauchy_mean_bounded = ec.rate("1", n=N)(cauchy_mean)
cauchy_mean_converges = ec.rate("n**(-0.1)", n=N, **FALSE)(cauchy_mean)


# Concentration.
def coin_deviates(rng, n, t):
    return rng.binomial(n, 0.5) / n - 0.5 >= t


hoeffding = ec.bound("exp(-2*n*t**2)", n=(5, 500), t=(0.01, 0.4))(coin_deviates)
hoeffding_too_strong = ec.bound("exp(-6*n*t**2)", n=(5, 500), t=(0.01, 0.4), **FALSE)(coin_deviates)


def interval_covers(rng, n, quantile):
    return abs(rng.standard_t(n - 1)) <= (special.stdtrit(n - 1, 0.975) if quantile == "student" else 1.96)


student_interval = ec.bound("0.95", relation="==", n=(3, 300), quantile="student")(interval_covers)
normal_interval = ec.bound("0.95", relation=">=", n=(3, 300), quantile="normal", **FALSE)(interval_covers)


def james_stein_loss(rng, d, length):
    centre = np.full(d, length / np.sqrt(d))
    x = centre + rng.standard_normal(d)
    return np.sum(((1 - (d - 2) / (x @ x)) * x - centre) ** 2)


james_stein = ec.bound("d", d=(8, 60), length=(0.1, 30.0))(james_stein_loss)
james_stein_halves = ec.bound("d/2", d=(8, 60), length=(0.1, 30.0), **FALSE)(james_stein_loss)


def mills(t, power):
    return stats.norm.logsf(t), stats.norm.logpdf(t) - power * np.log(t)


mills_ratio = ec.forall("<=", t=(0.01, 30.0), power=1)(mills)
mills_ratio_too_strong = ec.forall("<=", t=(0.01, 30.0), power=1.001, **FALSE)(mills)
