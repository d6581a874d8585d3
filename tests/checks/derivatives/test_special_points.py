"""Faults that random points miss, each beside a right derivative that looks like it."""

import numpy as np
import pytest
from numpy.linalg import norm

import ermcheck as ec

BALL, SQUARE = ec.Ball(3, 1), ec.Box(-2, [2, 2])


def l1(v):
    return np.abs(v).sum()


def rippled(v):
    return v @ v + 1e-8 * np.sin(1e6 * v).sum()


def rippled_gradient(v):
    return 2 * v + 1e-2 * np.cos(1e6 * v)


def bound(f, constant, grad=None):
    return ec.derivatives(f, grad, lambda v: constant * np.eye(2), SQUARE, ">=")


_RIGHT = {
    "a subgradient of 0": ec.derivatives(l1, np.sign, domain=BALL),
    "a subgradient at one end": ec.derivatives(l1, lambda v: np.where(v >= 0, 1.0, -1), domain=BALL),
    "no gradient at a kink": ec.derivatives(norm, lambda v: v / norm(v), domain=BALL),
    "many kinks meet": ec.derivatives(np.median, lambda v: np.eye(9)[np.argsort(v)[4]], domain=ec.Ball(9, 1)),
    "a slow limit": ec.derivatives(
        lambda v: l1(abs(v) ** 2.1), hess=lambda v: np.diag(2.31 * abs(v) ** 0.1), domain=SQUARE
    ),
    "singular at the wall": ec.derivatives(lambda v: v @ np.log(v), lambda v: np.log(v) + 1, domain=ec.Box(0, [1, 1])),
    "a ripple": ec.derivatives(rippled, rippled_gradient, domain=SQUARE),
    "a staircase": ec.derivatives(
        lambda v: (1e8 + np.tanh(v[0])) - 1e8, lambda v: np.cosh(v) ** -2, domain=ec.Ball(1, 20)
    ),
    "a concave kink under a bound": bound(lambda v: -l1(v - 0.3), 1),
    "value and gradient": ec.derivatives(lambda v: (v @ v, 2 * v), domain=BALL),
}
_WRONG = {
    "no subgradient": ec.derivatives(l1, lambda v: np.where(v == 0, 3, np.sign(v)), domain=BALL),
    "at a zero coordinate": ec.derivatives(np.prod, lambda v: np.nan_to_num(np.prod(v) / v), domain=BALL),
    "at the origin": ec.derivatives(lambda v: v @ v + v.sum(), lambda v: (2 * v + 1) * v.any(), domain=BALL),
    "NaN where f is smooth": ec.derivatives(lambda v: v @ v, lambda v: 2 * norm(v) * v / norm(v), domain=BALL),
    "a Hessian at zero": ec.derivatives(lambda v: v @ v, hess=lambda v: np.diag(2.0 * (v != 0)), domain=BALL),
    "one wall of 24": ec.derivatives(
        lambda v: v.sum() + min(v[7] + 0.995, 0), np.ones_like, domain=ec.Box(-1, np.ones(12))
    ),
    "the rim of a ball": ec.derivatives(lambda v: v @ v + max(norm(v) - 0.998, 0), lambda v: 2 * v, domain=BALL),
    "a narrow piece": ec.derivatives(lambda v: v.sum() - np.clip(v[1], 0.7, 0.7001), np.ones_like, domain=SQUARE),
    "the curvature of a narrow piece": ec.derivatives(
        lambda v: v[1].clip(0.7, 0.71) ** 2, hess=lambda v: np.zeros((2, 2)), domain=SQUARE
    ),
    "a ripple, 1e-4 off": ec.derivatives(rippled, lambda v: 1.0001 * rippled_gradient(v), domain=SQUARE),
    "a ripple left out": ec.derivatives(rippled, lambda v: 2 * v, domain=SQUARE),
    "the kink of a norm": bound(norm, 100),
    "the kink of a hinge": bound(lambda v: max(0, 1 - v.sum()), 50, lambda v: -np.ones(2) * (v.sum() < 1)),
    "value and half the gradient": ec.derivatives(lambda v: (v @ v, v), True, domain=BALL),
}


@pytest.mark.parametrize("name", _RIGHT)
def test_a_right_derivative_is_supported(name):
    assert _RIGHT[name].check(seed=5).verdict == "supported"


@pytest.mark.parametrize("name", _WRONG)
def test_a_wrong_derivative_is_refuted_and_its_witness_replays(name):
    result = _WRONG[name].check(seed=5)
    assert result.verdict == "refuted"
    assert _WRONG[name].check(seed=6, at=result.witness).verdict == "refuted"


def zero_hessian(v):
    return np.zeros((len(v), len(v)))


def huber(v):
    return np.where(abs(v) < 1, v**2 / 2, abs(v) - 0.5).sum()


def huber_hessian(v):
    return np.diag(1.0 * (abs(v) < 1))


@pytest.mark.parametrize(
    ("claim", "place"),
    [
        (ec.derivatives(l1, hess=zero_hessian, domain=ec.Ball(1, 1)), "at x = [0], where its slope changes by 2"),
        (ec.derivatives(lambda v: -l1(v - 0.3), lambda v: -np.sign(v - 0.3), zero_hessian, SQUARE), "0.3"),
        (ec.derivatives(norm, hess=lambda v: (np.eye(3) - np.outer(v, v) / (v @ v)) / norm(v), domain=BALL), "0, 0"),
        (ec.derivatives(lambda v: v @ v + 1e-3 * abs(v[0] - 0.7), None, lambda v: 2 * np.eye(2), SQUARE), "0.7"),
    ],
)
def test_a_hessian_across_a_jump_of_the_gradient_leads_with_that_jump(claim, place):
    result = claim.check(seed=5)
    assert result.verdict == "supported"
    assert "only away from kinks" in result.lead and place in result.lead


@pytest.mark.parametrize(
    "claim",
    [
        ec.derivatives(huber, hess=huber_hessian, domain=SQUARE),
        ec.derivatives(huber, lambda v: v.clip(-1, 1), huber_hessian, SQUARE),
        ec.derivatives(lambda v: np.maximum(v, 0).sum(), lambda v: 1.0 * (v > 0), domain=SQUARE),
        ec.derivatives(
            lambda v: np.hypot(v, 1e-3).sum(), hess=lambda v: np.diag(1e-6 / np.hypot(v, 1e-3) ** 3), domain=SQUARE
        ),
    ],
    ids=["Huber", "Huber with its gradient", "the gradient of ReLU", "a sharp but smooth bend"],
)
def test_support_has_no_caveat_if_only_the_claimed_derivative_jumps(claim):
    result = claim.check(seed=5)
    assert result.verdict == "supported" and "kink" not in result.summary


def test_one_member_with_a_kink_speaks_for_its_family():
    def build(rng, weight):
        return {"f": lambda v: v @ v + weight * l1(v), "hess": lambda v: 2 * np.eye(2), "domain": SQUARE}

    lead = ec.derivatives(build=build, weight=[0, 1]).check(seed=5).lead
    assert "weight = 1" in lead and "only away from kinks" in lead


def own_draw(rng):
    slope = np.random.default_rng().random(3)
    return {"f": lambda v: slope @ v, "grad": lambda v: slope, "domain": BALL}


@pytest.mark.parametrize(
    "claim",
    [
        ec.derivatives(lambda v: v @ v, lambda v: 2 * v * np.random.default_rng().uniform(0.9, 1.1), domain=BALL),
        ec.derivatives(build=own_draw),
    ],
)
def test_hidden_chance_is_an_error(claim):
    result = claim.check()
    assert result.verdict == "error" and "two calls" in result.summary
