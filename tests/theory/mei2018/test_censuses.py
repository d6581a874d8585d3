import numpy as np

from ermcheck.theory.mei2018 import censuses


def test_an_incomplete_census_helps_neither_a_claim_nor_the_refutation_of_its_twin(monkeypatch):
    assert censuses.one_interior_minimum(np.random.default_rng(0), 500) == {"proved": True, "possible": True}
    assert censuses.two_exchanged_minima(np.random.default_rng(0), 1) == {"proved": False, "possible": False}
    monkeypatch.setattr(censuses, "BUDGET", 10)
    assert censuses.one_interior_minimum(np.random.default_rng(0), 500) == {"proved": False, "possible": True}
    assert censuses.two_exchanged_minima(np.random.default_rng(0), 1) == {"proved": False, "possible": True}
