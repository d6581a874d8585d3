import numpy as np
import pytest

from ermcheck.theory.mei2018 import close_centres
from ermcheck.theory.mei2018.settings import mixture
from ermcheck.theory.mei2018.theorem8 import fitted_centres, inverse_information


def test_the_fit_to_counts_is_the_fit_to_the_rows_that_they_count():
    rng, model = np.random.default_rng(0), mixture(1, 0.5)
    shares = close_centres.sample_shares(rng, 1, 20_000, 0.5)
    rows = close_centres.GRID.repeat(np.round(shares[0] * 20_000).astype(int))[:, None]
    descended = fitted_centres(model.empirical(rows), model.domain, rng, tolerance=1e-9)
    assert np.sort(close_centres.fitted_centres(shares)[0]) == pytest.approx(np.sort(descended), abs=1e-6)


@pytest.mark.parametrize("D", [0.3, 0.02])
def test_the_mean_squared_error_is_that_of_the_inverse_fisher_information(D):
    centres = close_centres.fitted_centres(close_centres.sample_shares(np.random.default_rng(0), 4000, 10**12, D))
    assert 10**12 * np.mean(np.sum((centres - [D, -D]) ** 2, axis=1)) == pytest.approx(
        inverse_information(1, D).trace(), rel=0.08
    )
