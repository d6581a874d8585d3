import numpy as np
import pytest
import sympy
from sympy import Piecewise, exp

from ermcheck.models.callables import CallableLoss
from ermcheck.models.domains import Ball
from ermcheck.models.errors import InputError
from ermcheck.models.model import Model
from ermcheck.models.vectors import theta, u, vectors, x, y

a, b, c = vectors("a b c")
w, z = sympy.symbols("w z")


def labelled(rng, n):
    return rng.normal(size=(n, 2)), rng.choice([-1.0, 1.0], n)


def test_blocks_norms_and_coordinates_follow_the_chain_rule():
    def loss(dot, a, b, x):
        return (y - w * sympy.tanh(dot(a, x)) - dot(b, x) ** 2) ** 2 + sympy.sin(
            w * dot(a, b) + dot(a, a) * dot(x, x) + dot(b, x)
        )

    model = Model(loss(lambda p, q: p @ q, a, b, x), labelled, Ball(5, 3), parameters=[a, b, w])
    p, row = [*sympy.symbols("p:4"), w], sympy.symbols("x:2")
    written_out = loss(np.dot, p[:2], p[2:4], row)
    gradient = sympy.Array(written_out).diff(sympy.Array(p))
    exact = sympy.lambdify(
        [p, row, y], [written_out, gradient.tolist(), gradient.diff(sympy.Array(p)).tolist()], cse=True
    )
    rng = np.random.default_rng(0)
    data, (points, directions) = model.sample(rng, 4), rng.normal(size=(2, 4, 5))
    risk = model.empirical(data)

    paired = zip(*map(exact, points, *data), strict=True)
    for ours, truth in zip((risk.example_values, risk.example_gradients, risk.example_hessians), paired, strict=True):
        np.testing.assert_allclose(ours(points), truth, rtol=1e-11, atol=1e-12)
    for point, v in zip(points, directions, strict=True):
        # A complex step differentiates the exact Hessian once more, with no cancellation.
        rows = zip(*(exact(point + 1e-30j * v, *example) for example in zip(*data, strict=True)), strict=True)
        value, gradient, hessian = (np.mean(part, axis=0) for part in rows)
        np.testing.assert_allclose(risk.value(point), value.real)
        np.testing.assert_allclose(risk.gradient(point), gradient.real)
        np.testing.assert_allclose(risk.hessian(point), hessian.real, atol=1e-12)
        products = risk.successive_products(point[None], v[None], 2)
        np.testing.assert_allclose(np.vstack(products), [hessian.real @ v, 1e30 * hessian.imag @ v])


def test_raw_coordinates_take_scalar_data_and_a_closed_form_population():
    well = (w**2 - 1) ** 2
    model = Model(well + z * w, lambda rng, n: rng.normal(size=n), Ball(1, 2), well, parameters=[w], data=[z])
    assert model.empirical(np.array([1.0, 2.0])).gradient([2.0]) == pytest.approx([24 + 1.5])
    assert model.population.hessian([2.0]).item() == pytest.approx(44)


def test_a_population_may_be_a_formula_in_the_norm():
    model = Model(u**2, labelled, Ball(2, 1), theta @ theta)
    np.testing.assert_allclose(model.population.gradient([1, 3]), [2, 6])


def test_symbols_are_matched_by_name():
    plain_u, plain_y = sympy.symbols("u y")
    model = Model((plain_y - plain_u) ** 4, labelled, Ball(2, 1))
    assert sympy.expand(model.derivative(plain_u, u) - 12 * (y - u) ** 2) == 0
    assert model.closed_forms()["∂³loss/∂u∂u∂u"].equals(24 * (u - y))


def test_a_softmax_over_three_blocks_is_finite_far_out():
    share = exp(a @ x) / (exp(a @ x) + exp(b @ x) + exp(c @ x))
    risk = Model((y - share) ** 2, labelled, Ball(3, 1), parameters=[a, b, c]).empirical(([1.0], [1.0]))
    np.testing.assert_allclose(risk.gradient([1e4, 1e4, -1e4]), [-0.25, 0.25, 0], atol=1e-11)


@pytest.mark.parametrize(
    ("loss", "place"),
    [
        (Piecewise((u**2, u < 2), (5, True)), "by 1 at u = 2"),
        (Piecewise((u**2, u**2 < 1e-4), (1e-3, True)), r"by 0.0009 at u = -?0.01"),
        (sympy.Heaviside(-y * u), "by 1 at u = 0, y = "),
        (abs(u - 300) / (u - 300), "by 2 at u = 300"),
        (sympy.floor(u), "each step of floor"),
    ],
)
def test_a_jump_is_refused_with_its_place(loss, place):
    with pytest.raises(InputError, match=place):
        Model(loss, labelled, Ball(2, 1))


@pytest.mark.parametrize(
    "loss",
    [
        Piecewise(((y - u) ** 2 / 2, abs(y - u) < 1), (abs(y - u) - 0.5, True)),
        Piecewise(((y - u) ** 2, y * u < 1), (0, True)),  # continuous because y = ±1
        Piecewise((u**2, y > 0), (u**2 + 1, True)),
        sympy.sqrt(abs(u)),
    ],
)
def test_a_kink_is_no_jump(loss):
    assert Model(loss, labelled, Ball(2, 1)).loss.expression.has(u)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: Model(u * z, labelled, Ball(2, 1)), "uses z"),
        (lambda: Model(a @ x, labelled, Ball(2, 1)), "uses a"),
        (lambda: Model(y**2, labelled, Ball(2, 1)), "does not depend"),
        (lambda: Model(u**2, None, Ball(2, 1)), "sampler"),
        (lambda: Model(u**2, labelled, Ball(3, 1)).population, "dimension 3"),
        (lambda: Model(u * y, labelled, Ball(2, 1)).empirical(np.ones((4, 2))), r"reads \(x, y\)"),
        (lambda: Model(u * y, labelled, Ball(2, 1)).empirical((np.ones((4, 2)), np.ones(3))), "number of rows"),
        (lambda: Model(u, labelled, Ball(2, 1)).empirical(np.ones((4, 2))).gradients(np.ones((1, 3))), "shape"),
        (lambda: Model(sympy.Function("f")(u), labelled, Ball(2, 1)).derivative(u), "no derivative"),
        (
            lambda: Model(lambda t, x: (x @ t).sum(), labelled, Ball(2, 1)).empirical(np.ones((4, 2))).value([0, 0]),
            "each row",
        ),
    ],
)
def test_a_bad_model_is_explained(use, message):
    with pytest.raises(InputError, match=message):
        use()


@pytest.mark.parametrize("library", ["numpy", "numpy with a gradient", "jax.numpy", "torch"])
def test_a_callable_loss_agrees_with_the_same_loss_in_sympy(library):
    tanh = pytest.importorskip(library.split()[0]).tanh

    def loss(theta, x, y):
        return (y - tanh(x @ theta)) ** 2

    def gradient(theta, x, y):
        return (2 * (tanh(x @ theta) - y) / np.cosh(x @ theta) ** 2)[:, None] * x

    rng = np.random.default_rng(0)
    data, (points, directions) = labelled(rng, 5), rng.normal(size=(2, 5, 2))
    ours = Model(CallableLoss(loss, gradient) if "gradient" in library else loss, labelled, Ball(2, 3)).empirical(data)
    truth = Model((y - sympy.tanh(u)) ** 2, labelled, Ball(2, 3)).empirical(data)
    for method in ("values", "gradients", "hessians", "example_gradients"):
        np.testing.assert_allclose(getattr(ours, method)(points), getattr(truth, method)(points), atol=1e-8)
    for method in ("hessian_products", "third_products"):
        results = [getattr(risk, method)(points, directions) for risk in (ours, truth)]
        np.testing.assert_allclose(*results, atol=1e-5)
