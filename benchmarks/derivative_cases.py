"""Derivatives with known answers. Each case is built from a relative error, and is right when that is zero."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ermcheck.models.domains import Ball, Box, Domain, Sphere


@dataclass(frozen=True)
class Case:
    f: Callable
    grad: Callable | None
    hess: Callable | None
    domain: Domain
    smallest: float = 1e-6  # the smallest error that the precision of f lets a checker see


def sines(height=1.0, width=1.0, offset=0.0, radius=3.0):
    return lambda e: Case(
        lambda v: offset + height * np.sum(np.sin(v / width)),
        lambda v: (1 + e) * height / width * np.cos(v / width),
        None,
        Ball(2, radius * width),
    )


def huber_piece(e):
    def grad(v):
        return np.where(np.abs(v) <= 1, v, (1 + e * (v > 0)) * np.sign(v))

    return Case(lambda v: np.sum(np.where(np.abs(v) <= 1, v * v / 2, np.abs(v) - 0.5)), grad, None, Ball(3, 4))


def hampel_piece(e):
    def f(z):
        t = abs(z[0])
        return t * t / 2 if t <= 2 else 2 * t - 2 if t <= 4 else 10 - (8 - t) ** 2 / 4 if t <= 8 else 10.0

    def hess(z):
        return np.array([[1.0 if abs(z[0]) <= 2 else -0.5 * (1 + e) if 4 < abs(z[0]) <= 8 else 0.0]])

    return Case(f, None, hess, Ball(1, 50))


def narrow_piece(e):
    def f(z):
        t = z[0] - 7
        return 0.0 if t < 0 else t * t / 0.4 if t < 0.2 else t - 0.1

    return Case(f, lambda z: np.clip((z - 7) / 0.2, 0, 1) * (1 + e * (z < 7.2)), None, Ball(1, 20))


def series_near_zero(e):
    def grad(v):
        return np.exp(v) * np.where(np.abs(v) < 1e-2, 1 + e, 1)

    return Case(lambda v: np.expm1(v[0]), grad, None, Ball(1, 5))


def one_of_500(e):
    factors = np.where(np.arange(500) == 317, 1 + e, 1)
    return Case(lambda v: np.logaddexp(0, v).sum(), lambda v: factors * expit(v), None, Ball(500, 20))


def one_hessian_entry(e, with_gradient=False):
    a = np.random.default_rng(0).standard_normal((40, 20)) / 4

    def hess(v):
        p = expit(a @ v)
        hessian = a.T * (p * (1 - p)) @ a
        hessian[[3, 11], [11, 3]] *= 1 + e
        return hessian

    grad = (lambda v: a.T @ expit(a @ v)) if with_gradient else None
    return Case(lambda v: np.logaddexp(0, a @ v).sum(), grad, hess, Ball(20, 3))


def relu_network(e):
    rng = np.random.default_rng(0)
    w, b, a = rng.standard_normal((200, 4)), rng.standard_normal(200), rng.standard_normal(200)
    return Case(lambda v: a @ np.maximum(w @ v + b, 0), lambda v: (1 + e) * (a * (w @ v + b > 0)) @ w, None, Ball(4, 2))


def ripple(e):
    def grad(v):
        return (1 + e) * (np.cos(v) + np.cos(1e4 * v))

    return Case(lambda v: np.sin(v[0]) + 1e-4 * np.sin(1e4 * v[0]), grad, None, Ball(1, 2))


def entropy(e):
    return Case(lambda v: v @ np.log(v), None, lambda v: np.diag((1 + e) / v), Box([0, 0], [1, 1]))


def saturating(e):
    def grad(v):
        return (1 + e) * (1 - np.tanh(v) ** 2) - expit(-v)

    return Case(lambda v: np.tanh(v[0]) + np.log(1 + np.exp(-v[0])), grad, None, Ball(1, 200))


def mixed_units(e):
    widths = np.array([1e-6, 1, 1e6])

    def grad(v):
        return np.cos(v / widths) / widths * [1, 1, 1 + e]

    return Case(lambda v: np.sin(v / widths).sum(), grad, None, Box(-2 * widths, 2 * widths))


def far_from_zero(e):
    return Case(lambda v: np.sin(v).sum(), lambda v: (1 + e) * np.cos(v), None, Box([1e6, 1e6], [1e6 + 3, 1e6 + 3]))


def offset_hessian(e):
    return Case(lambda v: 1e5 + np.sin(v).sum(), None, lambda v: -(1 + e) * np.diag(np.sin(v)), Ball(2, 3))


def single_precision(e):
    def grad(v):
        return np.float32(1 + e) * (1 - np.tanh(v.astype(np.float32)) ** 2)

    return Case(lambda v: np.tanh(v.astype(np.float32)).sum(), grad, None, Ball(3, 2), smallest=1e-3)


def mixed_precision(e):
    def f(v):
        return float(np.tanh(v.astype(np.float32)).sum()) + 0.05 * v @ v

    return Case(f, lambda v: (1 + e) / np.cosh(v) ** 2 + 0.1 * v, None, Ball(2, 12), smallest=1e-3)


def narrow_bump(e):
    def f(v):
        return np.exp(-1e4 * (v[0] - 0.7) ** 2)

    return Case(f, lambda v: -(1 + e) * 2e4 * (v - 0.7) * f(v), None, Ball(1, 3))


def small_beside_large(e):
    return Case(lambda v: np.exp(v[0]), lambda v: np.exp(v) * (1 + e * (v < -3)), None, Ball(1, 40))


def rounded_output(e):
    return Case(lambda v: round(np.tanh(v[0]), 6), lambda v: (1 + e) / np.cosh(v) ** 2, None, Ball(1, 12), 1e-2)


def widened_gradient(e):
    a = np.random.default_rng(0).standard_normal((200, 5))

    def grad(v):
        single = a.astype(np.float32)
        return (0.3 + 0.3 * e) * (expit(single @ v.astype(np.float32)) @ single).astype(float)

    return Case(lambda v: 0.3 * np.logaddexp(0, a @ v).sum(), grad, None, Ball(5, 3), smallest=1e-3)


def sphere_curvature(e):
    """At e = 1 the curvature term takes ⟨x, ∇f⟩ from the projected gradient, where it vanishes."""

    def hess(x):
        projector = np.eye(4) - np.outer(x, x)
        return projector @ np.diag(12 * x**2) @ projector - (1 - e) * 4 * np.sum(x**4) * projector

    return Case(lambda x: np.sum(x**4), lambda x: 4 * x**3 - 4 * np.sum(x**4) * x, hess, Sphere(4))


CASES = {
    "smooth": sines(),
    "values of 1e-8": sines(height=1e-8),
    "values of 1e8": sines(height=1e8),
    "width 1e-6": sines(width=1e-6),
    "width 1e6": sines(width=1e6),
    "offset 1e7": sines(offset=1e7),
    "300 periods": sines(radius=1000),
    "one piece of Huber": huber_piece,
    "one piece of Hampel": hampel_piece,
    "a piece of 0.5%": narrow_piece,
    "a series near zero": series_near_zero,
    "one entry of 500": one_of_500,
    "one Hessian entry of 400": one_hessian_entry,
    "the same, with a gradient": lambda e: one_hessian_entry(e, with_gradient=True),
    "ReLU network": relu_network,
    "ripple": ripple,
    "entropy up to its boundary": entropy,
    "saturation": saturating,
    "mixed units": mixed_units,
    "far from zero": far_from_zero,
    "Hessian under offset 1e5": offset_hessian,
    "single precision": single_precision,
    "mixed precision": mixed_precision,
    "narrow bump": narrow_bump,
    "small beside large": small_beside_large,
    "output rounded to six places": rounded_output,
    "only the gradient in single precision": widened_gradient,
    "curvature on the sphere": sphere_curvature,
}
