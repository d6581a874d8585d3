"""The excess error rate of scikit-learn's linear discriminant. Run with `ermcheck run`, or pytest.

The classes are N(±μ, I) with ‖μ‖ = 1, so the error rate of any linear rule has a closed form.
"""

import numpy as np
from scipy.special import ndtr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import ermcheck as ec

BAYES_ERROR = ndtr(-1)


@ec.rate(
    "d/n",
    n=(100, 3000),
    d=10,
    twins={"faster": "d/n**1.2"},
    statement="The error rate of linear discriminant analysis exceeds the Bayes error by O(d/n).",
)
def excess_error(rng, n, d):
    labels = np.resize([-1, 1], n)
    x = rng.standard_normal((n, d))
    x[:, 0] += labels
    rule = LinearDiscriminantAnalysis(solver="lsqr").fit(x, labels)
    weights, offset = rule.coef_[0], rule.intercept_[0]
    margins = np.array([weights[0] + offset, weights[0] - offset]) / np.linalg.norm(weights)
    return ndtr(-margins).mean() - BAYES_ERROR
