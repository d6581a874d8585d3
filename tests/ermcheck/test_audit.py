import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermcheck as ec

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
    assert hypothesis(found, "span").holds is False
    assert "twin" in found.findings.facts["Notes"] and "nothing" in found.findings.facts["Notes"]
    assert [fact for fact in found.findings.facts.values() if fact.startswith("Not measured")] == []


def test_a_kink_fails_the_smoothness_that_theorem_1_needs(frame):
    found = ec.audit("Piecewise(((y-u)^2/2, abs(y-u) < 1), (abs(y-u) - 1/2, True))", frame, jobs=1)
    smooth = hypothesis(found, "Lipschitz")
    assert smooth.holds is False
    assert "second derivative jumps" in smooth.finding
    assert any("Theorem 1" in theorem for theorem in smooth.theorems)


@pytest.mark.parametrize(
    ("loss", "options", "cause"),
    [
        ("__import__('os').getcwd()", {}, "not mathematics"),
        ("y**2", {}, "depends on u"),
        ("Piecewise((1, u > 2), (u**2, True))", {}, "jumps by 3 at u = 2"),
        ("sqrt(u)", {}, "is undefined"),
        ("exp(100*u)", {}, "is infinite, or over"),
        ("sigmoid-square", {}, "two classes"),
        ("tukey", {"radius": 0}, "radius"),
    ],
)
def test_a_bad_audit_is_refused_with_the_cause(frame, loss, options, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(loss, frame, jobs=1, **options)


def test_a_formula_on_two_classes_needs_their_coding(frame):
    with pytest.raises(ec.InputError, match="--labels"):
        ec.audit("log(1 + exp(-y*u))", frame.assign(y=np.where(frame.y > 0, "yes", "no")), jobs=1)


@needs_data
def test_australian_credit_has_its_known_minima(project):
    assert (
        project.run("audit", "--loss", "sigmoid-square", "--data", DATA / "australian.dat", "--target", "output") == 0
    )
    audit = json.loads((project.folder / "ermcheck-out" / "results.json").read_text())["audit"]
    assert (audit["rows"], audit["features"]) == (690, 14)
    assert audit["minimum_risk"] == pytest.approx(0.0911105, abs=1e-7)
    assert [row[0] for row in audit["tables"][0]["rows"]] == pytest.approx([0.0911105, 0.137571], abs=1e-6)


@needs_data
def test_with_an_intercept_the_best_point_is_on_the_boundary():
    found = ec.audit("sigmoid-square", DATA / "australian.libsvm", intercept=True, jobs=1)
    assert found.minima[0].on_boundary
    assert [point.value for point in found.minima[:2]] == pytest.approx([0.08972, 0.090451], abs=5e-6)


def test_a_target_out_of_the_balls_reach_is_named(frame):
    far = frame.assign(y=frame.y + 150)
    with pytest.raises(ec.InputError, match="rescale the target"):
        ec.audit("tukey", far, intercept=True, jobs=1)
    assert "raise the radius" in repr(ec.audit("(y - u)^2", far, intercept=True, jobs=1))
