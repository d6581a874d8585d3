"""A generator of random rates whose truth is known.

A claim has one to three scales, each over three decades. Its quantity is the formula, times a transient in each
scale that is under 12% all through the last decade, times noise, and perhaps times a fault in one scale.
The noise of half the claims is drawn anew at each configuration, as when a sample size sets the number of draws.
In the rest, the same random numbers give the same noise everywhere, or most of it.
The rule was developed on the transients in `DEVELOPED`, and measured on those in `HELD_OUT`.
Wrong verdicts on the latter led to the guards on rebounds and on sums of flat scales,
and to the conditions on a rising end.
"""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

DECADE = math.log(10)
LARGEST_TRANSIENT = 0.12

# A transient is a factor, as a function of t: the log distance from the start of the last decade.
Transient = Callable[[float], float]
Noise = Callable[[np.random.Generator, int], np.ndarray]


def none(rng: np.random.Generator, size: float) -> Transient:
    return lambda t: 1.0


def falling_power(rng: np.random.Generator, size: float) -> Transient:
    power = rng.uniform(0.3, 1.2)
    return lambda t: 1 + size * math.exp(-power * t)


def rising_power(rng: np.random.Generator, size: float) -> Transient:
    power = rng.uniform(0.3, 1.2)
    return lambda t: 1 / (1 + size * math.exp(-power * t))


def kink(rng: np.random.Generator, size: float) -> Transient:
    slope, corner = rng.uniform(0.2, 1), rng.uniform(-2 * DECADE, 0)
    return lambda t: math.exp(min(0, slope * (t - corner)))


def sine(rng: np.random.Generator, size: float) -> Transient:
    frequency, phase = rng.uniform(1, 6), rng.uniform(0, 2 * math.pi)
    return lambda t: 1 + size * math.sin(frequency * t + phase)


def damped_sine(rng: np.random.Generator, size: float) -> Transient:
    frequency, phase, power = rng.uniform(1, 6), rng.uniform(0, 2 * math.pi), rng.uniform(0.15, 0.6)
    return lambda t: math.exp(min(0.9 * size * math.exp(-power * t), 0.6) * math.sin(frequency * t + phase))


def saturating(rng: np.random.Generator, size: float) -> Transient:
    power = rng.uniform(0.3, 1)
    return lambda t: -math.expm1(math.log(size) * math.exp(power * t))


def two_terms_in_quadrature(rng: np.random.Generator, size: float) -> Transient:
    slow, fast, share = rng.uniform(0.3, 0.7), rng.uniform(0.8, 1.5), rng.random()
    return lambda t: math.sqrt(1 + 2 * size * (share * math.exp(-slow * t) + (1 - share) * math.exp(-fast * t)))


def sigmoid_step(rng: np.random.Generator, size: float) -> Transient:
    height, width = rng.choice([-0.7, 2.0]) * rng.uniform(0.3, 1), rng.uniform(0.3, 1)
    middle = width * special.logit(min(size / abs(height), 0.5)) - rng.uniform(0, 1)
    return lambda t: 1 + height * special.expit((middle - t) / width)


def bump(rng: np.random.Generator, size: float) -> Transient:
    height, width = rng.uniform(-0.5, 1), rng.uniform(0.5, 1.2)
    middle = -width * math.sqrt(2 * math.log(max(abs(height) / size, 1))) - rng.uniform(0, 1)
    return lambda t: 1 + height * math.exp(-(((t - middle) / width) ** 2) / 2)


def triangle_wave(rng: np.random.Generator, size: float) -> Transient:
    period, phase = rng.uniform(0.7, 4), rng.random()
    return lambda t: 1 + size * (4 * abs((t / period + phase) % 1 - 0.5) - 1)


def power_with_a_ripple(rng: np.random.Generator, size: float) -> Transient:
    power, frequency, sign = rng.uniform(0.4, 0.8), rng.uniform(1.5, 5), rng.choice([-1, 1])
    return lambda t: (1 + size * math.exp(-power * t) * (0.6 + 0.4 * math.cos(frequency * t))) ** sign


def hyperbolic_tangent(rng: np.random.Generator, size: float) -> Transient:
    power, sign = rng.uniform(0.2, 0.6), rng.choice([-1, 1])
    return lambda t: math.tanh(math.atanh(1 / (1 + size)) * math.exp(power * t)) ** sign


def logarithm_over_a_power(rng: np.random.Generator, size: float) -> Transient:
    power, sign = rng.uniform(0.5, 1), rng.choice([-1, 1])
    return lambda t: (1 + size * (1 + t / 7) * math.exp(-power * t)) ** sign


def overshoot(rng: np.random.Generator, size: float) -> Transient:
    slow, fast, sign = rng.uniform(0.3, 0.6), rng.uniform(0.7, 1), rng.choice([-1, 1])
    return lambda t: ((1 + size * math.exp(-slow * t)) / (1 + size / 2 * math.exp(-fast * t))) ** sign


def two_sines(rng: np.random.Generator, size: float) -> Transient:
    frequencies, phases = rng.uniform(1, 8, 2), rng.uniform(0, 2 * math.pi, 2)
    return lambda t: 1 + size * float(np.sin(frequencies * t + phases).mean())


def rounding_up(rng: np.random.Generator, size: float) -> Transient:
    """As when the square root of a scale is rounded up to a whole number."""
    return lambda t: math.ceil(root := math.exp(t / 2) / size) / root


def arctangent(rng: np.random.Generator, size: float) -> Transient:
    power, sign = rng.uniform(0.3, 1), rng.choice([-1, 1])
    return lambda t: (2 / math.pi * math.atan(math.tan(math.pi / 2 / (1 + size)) * math.exp(power * t))) ** sign


def shifted_scale(rng: np.random.Generator, size: float) -> Transient:
    """As when a formula has n where the truth has n + c."""
    power = rng.choice([-1, -0.5, 0.5, 1])
    return lambda t: (1 + ((1 + size) ** (1 / abs(power)) - 1) * math.exp(-t)) ** power


def exponential_burn_in(rng: np.random.Generator, size: float) -> Transient:
    height, power = rng.uniform(0.5, 4), rng.uniform(0.4, 1)
    return lambda t: 1 + height * math.exp(math.log(size / height) * math.exp(power * t))


def sawtooth(rng: np.random.Generator, size: float) -> Transient:
    """As when a method doubles a parameter from time to time."""
    period, phase = math.log(rng.choice([2, 3, 4])), rng.random()
    return lambda t: 1 + size * (2 * ((t / period + phase) % 1) - 1)


def chirp(rng: np.random.Generator, size: float) -> Transient:
    frequency, phase, power = rng.uniform(1.5, 4), rng.uniform(0, 2 * math.pi), rng.uniform(0.1, 0.3)
    return lambda t: 1 + size * math.sin(frequency * math.exp(power * t) / power + phase) / (1 + math.exp(t) / 10)


def three_powers(rng: np.random.Generator, size: float) -> Transient:
    shares, sign = rng.dirichlet(np.ones(3)), rng.choice([-1, 1])
    return lambda t: (1 + size * float(shares @ np.exp(-np.array([1 / 3, 1 / 2, 1]) * t))) ** sign


def logarithm_of_a_term(rng: np.random.Generator, size: float) -> Transient:
    power, sign = rng.uniform(0.4, 1), rng.choice([-1, 1])
    return lambda t: (1 + math.log1p(math.expm1(size) * math.exp(-power * t))) ** sign


def error_function(rng: np.random.Generator, size: float) -> Transient:
    power = rng.uniform(0.15, 0.5)
    return lambda t: math.erf(special.erfinv(1 - size) * math.exp(power * t))


def two_kinks(rng: np.random.Generator, size: float) -> Transient:
    slopes, corners = rng.uniform(-0.4, 0.4, 2), rng.uniform(-2 * DECADE, -0.3, 2)
    return lambda t: math.exp(float(slopes @ np.minimum(0, t - corners)))


def exponential_of_a_term(rng: np.random.Generator, size: float) -> Transient:
    power, sign = rng.uniform(0.3, 0.7), rng.choice([-1, 1])
    return lambda t: math.exp(sign * math.log1p(size) * math.exp(-power * t))


def scallops(rng: np.random.Generator, size: float) -> Transient:
    frequency, phase = rng.uniform(0.8, 4), rng.uniform(0, math.pi)
    return lambda t: 1 + size * abs(math.sin(frequency * t + phase))


def fading_square_wave(rng: np.random.Generator, size: float) -> Transient:
    frequency, phase, power = rng.uniform(1.5, 6), rng.uniform(0, 2 * math.pi), rng.uniform(0.1, 0.3)
    return lambda t: 1 + size * math.exp(-power * t) * math.tanh(4 * math.sin(frequency * t + phase))


@dataclass(frozen=True)
class Families:
    transients: tuple[Callable[[np.random.Generator, float], Transient], ...]
    noises: tuple[Noise, ...]
    blends: tuple[tuple[str, float], ...]  # a sum of two terms: how it is written, and the p of its true form


DEVELOPED = Families(
    (
        *(none, falling_power, rising_power, kink, sine, damped_sine),
        *(saturating, two_terms_in_quadrature, sigmoid_step, bump, triangle_wave, power_with_a_ripple),
        *(none, hyperbolic_tangent, logarithm_over_a_power, overshoot, two_sines, rounding_up),
        *(arctangent, shifted_scale, exponential_burn_in, sawtooth, chirp, three_powers),
    ),
    (
        lambda rng, count: np.abs(rng.standard_normal(count)),
        lambda rng, count: rng.exponential(size=count),
        lambda rng, count: rng.uniform(0.8, 1.2, count),
        lambda rng, count: rng.lognormal(0, 0.5, count),
        lambda rng, count: np.abs(rng.standard_t(3, count)),
        lambda rng, count: 1 + rng.pareto(2.5, count),
        lambda rng, count: rng.gamma(3, size=count),
        lambda rng, count: rng.rayleigh(size=count),
        lambda rng, count: 1 + np.abs(rng.laplace(size=count)),
        lambda rng, count: rng.wald(1, 4, count),
    ),
    (("{} + {}", 1), ("max({}, {})", 1), ("{} + {}", 2), ("max({}, {})", 3), ("{} + {}", 20), ("max({}, {})", 20)),
)
HELD_OUT = Families(
    (none, logarithm_of_a_term, error_function, two_kinks, exponential_of_a_term, scallops, fading_square_wave),
    (
        lambda rng, count: rng.weibull(1.5, count),
        lambda rng, count: np.sqrt(rng.chisquare(5, count)),
        lambda rng, count: rng.beta(2, 5, count),
        lambda rng, count: np.abs(rng.gumbel(2, 1, count)),
        lambda rng, count: np.abs(rng.logistic(size=count)),
    ),
    (("{} + {}", 1.3), ("{} + {}", 4), ("max({}, {})", 2), ("max({}, {})", 8)),
)

# A fault is a factor that grows with x: the scale itself, or its reciprocal if it goes to zero.
FAULTS: dict[str, Callable[[float], float]] = {
    "true": lambda x: 1,
    "x^0.05": lambda x: x**0.05,
    "x^0.1": lambda x: x**0.1,
    "log x": math.log,
}
_RANGES = {"n": [(100, 100_000), (30, 30_000)], "d": [(10, 10_000), (20, 20_000)], "eps": [(0.1, 1e-4)]}


@dataclass(frozen=True)
class RandomRate:
    formula: str
    relation: str
    ranges: dict[str, tuple[float, float]]
    draw: Callable[..., np.ndarray]  # (rng, count, **scales)
    description: str


def random_rate(families: Families, fault: str, seed: int) -> RandomRate:
    rng = np.random.default_rng([seed, list(FAULTS).index(fault)])

    def pick(options: Sequence[Any]) -> Any:
        return options[rng.integers(len(options))]

    names = list(_RANGES)[: rng.choice([1, 2, 3], p=[0.45, 0.4, 0.15])]
    ranges = {name: pick(_RANGES[name]) for name in names}
    makers = {name: pick(families.transients) for name in names}
    transients = {name: make(rng, rng.uniform(0.01, LARGEST_TRANSIENT)) for name, make in makers.items()}
    noise, faulty, relation = pick(families.noises), pick(names), pick(["<=", "<=", "<=", ">=", "~"])
    sign = -1 if relation == ">=" or (relation == "~" and rng.random() < 0.5) else 1
    powers = [{name: pick([-1, -0.5, 0.5, 1]) for name in names}]
    written, p = pick(families.blends)
    if len(names) > 1 and rng.random() < 0.3:
        powers.append(
            {name: pick([other for other in (-1, -0.5, 0, 0.5) if other != powers[0][name]]) for name in names}
        )
    # Each term is 1 in the middle of the ranges, so that each leads somewhere.
    middle = {name: math.sqrt(start * end) for name, (start, end) in ranges.items()}
    texts = ["*".join(f"({name}/{middle[name]:.6g})^({power})" for name, power in each.items()) for each in powers]
    constants = np.exp(rng.uniform(-1.15, 1.15, len(powers)))
    unshared = pick([0, 0.05, 1, 1])  # the share of the replicates that are drawn anew at each configuration

    def draw(generator: np.random.Generator, count: int, **at: float) -> np.ndarray:
        logs = np.log(constants) + [sum(p * math.log(at[k] / middle[k]) for k, p in each.items()) for each in powers]
        size = math.exp(np.logaddexp.reduce(p * logs) / p)
        for name, (start, _) in ranges.items():
            size *= transients[name](abs(math.log(at[name] / start)) - 2 * DECADE)
        own = np.random.default_rng([generator.integers(2**63), zlib.crc32(repr(at).encode())]) if unshared else None
        chance = noise(own if own and unshared == 1 else generator, count)
        if own and unshared < 1:
            chance = np.where(own.random(count) < unshared, noise(own, count), chance)
        return size * FAULTS[fault](max(at[faulty], 1 / at[faulty])) ** sign * chance

    formula = written.format(*texts) if texts[1:] else texts[0]
    description = f"{relation} {' '.join(make.__name__ for make in makers.values())}{' with terms' * len(texts[1:])}"
    description += f", {unshared:.0%} unshared"
    return RandomRate(formula, relation, ranges, draw, description)
