import pytest
import sympy as sp

from ermcheck.models.errors import InputError
from ermcheck.models.formulas import numeric, parse, variable

n, d = variable("n"), variable("d")


@pytest.mark.parametrize("name", ["gamma", "beta", "N", "S", "E", "pi"])
def test_a_name_that_sympy_knows_is_a_scale(name):
    assert parse(f"2*{name}", [name]) == 2 * variable(name)


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("2*n^2 + 1", 2 * n**2 + 1),
        ("n**(-1/2)", 1 / sp.sqrt(n)),
        ("lambda*n", variable("lambda_") * n),
        ("1 < d <= n and not n > 9", sp.And(sp.Lt(1, d), d <= n, n <= 9)),
        ("Piecewise((n, n > 1), (d, True))", sp.Piecewise((n, n > 1), (d, True))),
    ],
)
def test_text_means_what_a_mathematician_would_read(text, expression):
    assert parse(text, ["n", "d", "lambda_"]) == expression


def test_a_sympy_symbol_is_matched_by_its_name():
    assert parse(sp.Symbol("n", positive=True) ** 2, ["n"]).diff(n) == 2 * n


def test_a_constant_formula_broadcasts():
    assert numeric(parse("3", ["n"]), ["n"])([1, 2]).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sqrt(n", "never closed"),
        ("sqr(n)", "did you mean sqrt"),
        ("n.real", "not mathematics"),
        ("[n for n in n]", "not mathematics"),
        ("'n'", "not mathematics"),
        ("n, d", "list of formulas"),
        ("(n, d) * 999", "list"),
        ("1/0", "divides by zero"),
        ("9**9**9", "too large"),
        ("((2*n)**999)**999", "too large"),
        ("exp(exp(exp(9)))", "too large"),
        ("factorial(10**9)", "too large"),
        ("n+" * 2000 + "n", "limit"),
        ("sin(" * 100 + "n" + ")" * 100, "nested"),
    ],
)
def test_what_is_not_a_formula_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, ["n", "d"])


def test_python_code_is_never_run(tmp_path):
    with pytest.raises(InputError):
        parse(f"open({str(tmp_path / 'made')!r}, 'w')", ["n"])
    assert not list(tmp_path.iterdir())
