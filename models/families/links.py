"""The logistic and probit links, each as a mixture of normal distribution functions."""

import numpy as np
import sympy


def sigmoid(t: sympy.Expr) -> sympy.Expr:
    return 1 / (1 + sympy.exp(-t))


def normal_cdf(t: sympy.Expr) -> sympy.Expr:
    return sympy.erfc(-t / sympy.sqrt(2)) / 2


# σ(t) = Σ weight · Φ(t/√variance), so that Gaussian means of σ have closed forms. A least-squares fit.
LOGISTIC_WEIGHTS = np.array(
    [
        0.003246343272134,
        0.051517477033972,
        0.195077912673858,
        0.315569823632818,
        0.274149576158423,
        0.131076880695470,
        0.027912418727972,
        0.001449567805354,
    ]
)
LOGISTIC_VARIANCES = (
    np.array(
        [
            1.365340806296348,
            1.059523971016916,
            0.830791313765644,
            0.650732166639391,
            0.508135425366489,
            0.396313345166341,
            0.308904252267995,
            0.238212616409306,
        ]
    )
    ** -2
)
