import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermcheck as ec
from ermcheck.models.tables import as_table

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data is not beside the checkout")


def hypothesis(found, word):
    [match] = [each for each in found.findings.hypotheses if word in each.name]
    return match


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.standard_normal(300), "b": rng.standard_normal(300)})
    return table.assign(y=table.a - 2 * table.b + rng.standard_normal(300))


def test_least_squares_matches_its_closed_forms_even_with_redundant_columns(frame):
    x, y = frame[["a", "b"]].to_numpy(), frame.y.to_numpy()
    found = ec.audit("(y - u)^2/2", frame.assign(twin=frame.a, nothing=0.0), "y", standardise=False, jobs=1)
    theta = np.linalg.lstsq(x, y)[0]
    residuals, leverage = y - x @ theta, np.diag(x @ np.linalg.pinv(x))
    assert found.minimum_risk == pytest.approx(np.mean(residuals**2) / 2)
    assert found.minima[0].location == pytest.approx([theta[0] / 2, theta[1], theta[0] / 2, 0], abs=1e-6)
    stability = np.mean((residuals / (1 - leverage)) ** 2 - residuals**2) / 2
    assert f"Δ = {stability:.6g}" in found.findings.facts["Stability"]
    assert hypothesis(found, "rank").holds is False
    assert "nothing" in hypothesis(found, "rank").finding and "--drop" in hypothesis(found, "rank").remedy
    assert "twin" in found.findings.facts["Notes"] and "nothing" in found.findings.facts["Notes"]
    assert [fact for fact in found.findings.facts.values() if fact.startswith("Not measured")] == []


def test_a_kink_fails_the_smoothness_that_theorem_1_needs(frame):
    found = ec.audit("Piecewise((y - u, y > u), (u - y, True))", frame[:80], jobs=1)
    assert "nan" not in repr(found) and "Δ = 0." in found.findings.facts["Stability"]
    assert "settles at" in repr(found) and "from 10 of 10" in repr(found)
    smooth = hypothesis(found, "Lipschitz")
    assert smooth.holds is False
    assert "first derivative jumps by 2" in smooth.finding
    assert any("Theorem 1" in theorem for theorem in smooth.theorems)


@pytest.mark.parametrize(
    ("loss", "options", "cause"),
    [
        ("__import__('os').getcwd()", {}, "not mathematics"),
        ("y**2", {}, "depends on u"),
        ("Piecewise((1, u > 2), (u**2, True))", {}, "jumps by 3 at u = 2"),
        ("sqrt(u)", {"intercept": False}, "is undefined"),
        ("exp(100*u)", {"radius": 10, "intercept": False}, "is infinite, or over"),
        ("sigmoid-square", {}, "two classes"),
        ("tukey", {"radius": 0}, "radius"),
    ],
)
def test_a_bad_audit_is_refused_with_the_cause(frame, loss, options, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(loss, frame, jobs=1, **options)


_MODEL = ec.Model(lambda theta, x, y: (x @ theta - y) ** 2, lambda rng, n: (_X, _Y), ec.Ball(2, 5))
_X, _Y = np.arange(12.0).reshape(6, 2) ** 2, np.arange(6.0)


@pytest.mark.parametrize(
    ("loss", "data", "options"),
    [
        (_MODEL, (_X, _Y), {"target": "y"}),
        (_MODEL, (_X, _Y), {"features": [1], "drop_missing": True}),
        (_MODEL, _X, {"drop": 1}),
        (_MODEL, (_X, _Y), {"radius": 3}),
        (_MODEL, (_X, _Y), {"rows": 2000}),
        (_MODEL, None, {"dimension": 3}),
        ("squared", None, {"target": "y"}),
        ("squared", (_X, _Y), {"target": "x1"}),
        ("squared", (_X, _Y), {"rows": 4, "dimension": 1}),
        ("squared", as_table((_X, _Y)), {"target": "x1"}),
    ],
)
def test_an_option_that_cannot_apply_is_refused_by_name(loss, data, options):
    with pytest.raises(ec.InputError, match=f"leave out {' and '.join(options)}$"):
        ec.audit(loss, data, jobs=1, **options)


def test_a_formula_on_two_classes_needs_their_coding(frame):
    with pytest.raises(ec.InputError, match="--labels"):
        ec.audit("log(1 + exp(-y*u))", frame.assign(y=np.where(frame.y > 0, "yes", "no")), jobs=1)


@needs_data
def test_australian_credit_has_its_known_minima(project):
    options = "--target", "output", "--no-intercept", "--radius", "10", "--jobs", "1"
    assert project.run("audit", "--loss", "sigmoid-square", "--data", DATA / "australian.dat", *options) == 0
    audit = json.loads((project.folder / "ermcheck-out" / "results.json").read_text())["audit"]
    assert (audit["rows"], audit["features"]) == (690, 14)
    assert audit["minimum_risk"] == pytest.approx(0.0911105, abs=1e-7)
    assert [row[0] for row in audit["tables"][0]["rows"]] == pytest.approx([0.0911105, 0.137571], abs=1e-6)
    assert "Δ = 0.0110057" in audit["facts"]["Stability"] and "--no-intercept" in audit["command"]
    failed = [each for each in audit["hypotheses"] if each["holds"] is False]
    assert all(each["remedy"] for each in failed) and any(
        "line 502 (d13 = 100001" in each["finding"] for each in failed
    )
    page = (project.folder / "ermcheck-out" / "report.html").read_text(encoding="utf-8")
    assert (
        page.index("The least risk") < page.index("<td>d13") < page.index("<h2>Hypotheses") < page.index("australian")
    )


def test_a_target_out_of_the_balls_reach_is_named(frame):
    with pytest.raises(ec.InputError, match="rescale the target"):
        ec.audit("tukey", frame.assign(y=frame.y + 150), intercept=False, radius=10, jobs=1)


def test_a_model_is_audited_on_its_own_domain(frame):
    x = frame[["a", "b"]].to_numpy() * [2, 1]
    found = ec.audit(ec.PCA([0.6, 0.4]), x, jobs=1)
    assert found.minimum_risk == pytest.approx(-np.linalg.eigvalsh(x.T @ x / len(x))[-1] / 2)
    assert len(found.minima) == 2 and hypothesis(found, "global").holds
    assert [fact for fact in found.findings.facts.values() if fact.startswith("Not measured")] == []
