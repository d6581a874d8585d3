"""Theorem 7: robust regression with an s-sparse θ₀, an ℓ₁ penalty λ ≳ √(log d/n) and bounded features.

    (a)  Once n ≳ s log d, every stationary point is within O(√(s log d/n + sλ²)) of θ₀.
    (b)  Once n ≳ s log² d, there is one local minimum.

That is Theorem 5 for another model, and the claims are the same. The loss is Tukey's and the noise is standard normal.
"""

from functools import partial

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018 import theorem5
from ermcheck.theory.mei2018.fits import guess, minimiser, penalty
from ermcheck.theory.mei2018.settings import PAPER, about_an_estimator, single_index

SOURCE = f"{PAPER}, Theorem 7"
SETTING = "ℓ₁-penalised regression with Tukey's loss"
SEARCH = theorem5.SEARCH
NOT_TESTED = f"Other losses, and noise that is not normal where d > n. {theorem5.LEFT_OUT}"

a = theorem5.small_error("tukey", SETTING, f"{SOURCE}(a)", more_rows=1, in_lambda="error")
b = theorem5.one_minimum("tukey", SETTING, f"{SOURCE}(b)")


@ec.measures("‖θ̂ − θ₀‖")
def error_with_peaks(rng: np.random.Generator, n: int, peak: float, estimator: str = "fit") -> float:
    model = single_index("tukey", 10, features="uniform")
    if estimator == "guess":
        return float(np.linalg.norm(guess(rng, 10) - model.theta0))
    x, y = model.sample(rng, n)
    risk = model.empirical((x, y + rng.choice([-peak, peak], n)))
    return float(np.linalg.norm(minimiser(risk, model.domain, penalty("tukey", n, 10), 1e-5) - model.theta0))


in_n = partial(ec.rate, "sqrt(log(n)/n)", n=(200, 12_800), replicates=2000, source=SOURCE)

printed = ec.erratum("misprint")(
    in_n(
        peak=3.5,
        statement="“Under Assumptions 6, 8 and 10” cites the assumption on classification, where it means Assumption "
        "9, and so asks nothing of the noise. With symmetric noise that has peaks at ±3.5, the error does not fall "
        "with n.",
    )(error_with_peaks)
)

corrected = about_an_estimator(
    partial(in_n, peak=0.5),
    error_with_peaks,
    {"faster": "n^-0.75"},
    statement="Under Assumption 9, which noise with peaks at ±0.5 meets, the error falls as the theorem says.",
)
