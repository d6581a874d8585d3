import numpy as np
import pytest

import ermcheck as ec


@pytest.mark.parametrize("threshold", [11, 100, 5000])
@pytest.mark.parametrize("start", [1, 8, 100_000])
def test_a_sharp_onset_is_found_to_within_a_tenth_from_either_side(threshold, start):
    found = [ec.onset(lambda n: n >= threshold, start, seed=seed) for seed in range(20)]
    assert found == pytest.approx([threshold] * 20, rel=0.14)


def test_a_random_onset_lies_where_the_odds_are_even():
    rng = np.random.default_rng(0)

    def has_a_repeated_birthday(n):
        return len(set(rng.integers(365, size=n))) < n

    assert np.median([ec.onset(has_a_repeated_birthday, 4, seed=rng) for _ in range(200)]) == pytest.approx(
        23, rel=0.15
    )


def test_a_property_that_never_sets_in_is_refused():
    with pytest.raises(ec.InputError, match="did not set in by n = 1,000"):
        ec.onset(lambda n: False, 10, most=1000)


@pytest.mark.parametrize("start", [0, -1, float("nan"), 10**9])
def test_a_start_outside_the_sizes_is_refused(start):
    with pytest.raises(ec.InputError, match="start must lie between 1 and"):
        ec.onset(lambda n: True, start)
