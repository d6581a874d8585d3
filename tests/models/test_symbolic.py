import pickle

import numpy as np
import pytest
import sympy as sp
from scipy.special import expit

from ermcheck.models.errors import InputError
from ermcheck.models.symbolic import SymbolicRisk

x, y = sp.symbols("x y")


def test_derivatives_match_closed_forms_after_pickling():
    risk = SymbolicRisk(x**3 * y + y, [x, y])
    risk.hessian([0, 0])
    risk = pickle.loads(pickle.dumps(risk))
    assert risk.value([2, 3]) == 27
    assert risk.gradient([2, 3]).tolist() == [36, 9]
    assert risk.hessian([[2, 3], [0, 0]]).tolist() == [[[36, 12], [12, 0]], [[0, 0], [0, 0]]]
    assert risk.third_products(np.array([[2.0, 3.0]]), np.array([[1.0, 2.0]])).tolist() == [[66, 12]]


def test_variables_are_matched_by_name_whatever_their_assumptions():
    assert SymbolicRisk(sp.Symbol("x", positive=True) ** 2, [x]).gradient([-3]).tolist() == [-6]


def test_exponentials_stay_right_where_they_overflow():
    u = np.array([-1e4, -710, -400, 0.3, 400, 710, 1e4])
    sigmoid = SymbolicRisk(1 / (1 + sp.exp(-x)), x)
    np.testing.assert_allclose(sigmoid.gradient(u[:, None])[:, 0], expit(u) * expit(-u), atol=1e-15)
    assert np.isfinite(sigmoid.third_products(u[:, None], np.ones((7, 1)))).all()
    np.testing.assert_allclose(SymbolicRisk(sp.log(1 + sp.exp(x)), x).value(u[:, None]), np.logaddexp(0, u), atol=1e-15)
    assert SymbolicRisk(sp.exp(x) / sp.sqrt(1 + sp.exp(2 * x)), x).value([400]) == pytest.approx(1)


def test_kinks_and_branches_that_are_not_taken_do_no_harm():
    risk = SymbolicRisk(sp.Piecewise((sp.log(x), x > 1), (x - 1, True)) + sp.Abs(y) + sp.Max(y, 0) ** 2, [x, y])
    assert risk.gradient([[-1, -2], [2, 3]]).tolist() == [[1, -1], [0.5, 7]]
    assert risk.hessian([2, 3]).tolist() == [[-0.25, 0], [0, 2]]


@pytest.mark.parametrize(
    ("expression", "variables", "cause"),
    [
        (x + y, [x], "uses y"),
        ("x + 1", [x], "SymPy expression"),
        (x, [x, x], "different names"),
        (x, [], "symbols"),
        (sp.Function("f")(x), [x], "no definition"),
        (sp.Piecewise((0, x < 2), (x, True)), [x], "jumps by 2 at x = 2"),
        (sp.sign(x - y), [x, y], "jumps"),
        (sp.floor(x), [x], "jumps"),
    ],
)
def test_a_bad_expression_is_refused_with_its_cause(expression, variables, cause):
    with pytest.raises(InputError, match=cause):
        SymbolicRisk(expression, variables)
