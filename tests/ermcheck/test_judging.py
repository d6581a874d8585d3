import numpy as np
import pandas as pd
import pytest

import ermcheck as ec


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    grid = [(n, d, seed) for n in 1000 * 2 ** np.arange(7) for d in (20, 40, 80, 160, 320) for seed in range(400)]
    frame = pd.DataFrame(grid, columns=["n", "d", "seed"])
    return frame.assign(value=np.sqrt(rng.chisquare(frame.d) / frame.n))


@pytest.mark.parametrize(
    ("formula", "verdict"), [("sqrt(d/n)", "supported"), ("1/sqrt(n)", "refuted"), ("sqrt(d)/n^0.6", "refuted")]
)
def test_a_table_gets_the_verdict_that_a_live_claim_gets(table, formula, verdict):
    live = ec.rate(formula, n=(1000, 64_000), d=(20, 320))(lambda rng, n, d: np.sqrt(rng.chisquare(d) / n))
    result = ec.judge(table, formula)
    assert result.verdict == live.check().verdict == verdict
    assert [figure.title for figure in result.figures] == [figure.title for figure in live.check().figures]


def test_a_table_can_be_held_to_a_bound(table):
    assert [ec.judge(table, f"{c}*sqrt(d/n)", kind="bound").verdict for c in (1, 0.9)] == ["supported", "refuted"]


def test_scattered_values_of_a_scale_that_goes_to_zero_are_pooled():
    rng = np.random.default_rng(1)
    h = np.exp(rng.uniform(-7, 0, 5000))
    columns = {"h": h, "value": h * rng.uniform(1, 2, 5000)}
    assert [ec.judge(columns, formula).verdict for formula in ("h", "h^1.2")] == ["supported", "refuted"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda frame: frame.rename(columns={"value": "error"}), "no column 'value'"),
        (lambda frame: frame.rename(columns={"seed": "job"}), "only 1 rows"),
        (lambda frame: frame.assign(value=frame.value.mask(frame.index == 9)), "row 9"),
        (lambda frame: frame[(frame.n < 5000) & (frame.d < 100)], "no straight path"),
    ],
)
def test_a_table_that_cannot_be_judged_says_why(table, change, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.judge(change(table), "sqrt(d/n)")


def test_the_command_judges_a_file_with_decimal_commas(table, project):
    table.to_csv(project.folder / "runs.csv", sep=";", decimal=",", index=False)
    assert project.run("judge", "runs.csv", "--rate", "1/sqrt(n)") == 1
    assert project.claims()["value"]["verdict"] == "refuted"
