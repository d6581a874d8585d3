"""A network with two tanh neurons learns from a teacher of the same shape. Run with `ermcheck run`, or pytest."""

import numpy as np
import sympy

import ermcheck as ec

a, b, x = ec.vectors("a b x")  # θ is a followed by b
y = sympy.Symbol("y")
TEACHER = np.array([[1.0, 0.0], [0.0, 1.0]])


def sample(rng, n):
    inputs = rng.standard_normal((n, 2))
    return inputs, np.tanh(inputs @ TEACHER.T).sum(axis=1) + 0.1 * rng.standard_normal(n)


loss = (y - sympy.tanh(a @ x) - sympy.tanh(b @ x)) ** 2 / 2
network = ec.Model(loss, sample, ec.Ball(4, 3), parameters=[a, b])

risk = network.empirical(sample(np.random.default_rng(0), 100))
calculus = ec.derivatives(risk.value, risk.gradient, risk.hessian, domain=network.domain)


@ec.rate("sqrt(log(n)/n)", n=(100, 10_000), replicates=512, twins={"faster": "1/n"})
def distance_to_the_teacher(rng, n):
    ends = ec.descend(network.empirical(sample(rng, n)), network.domain, network.domain.sample(rng, 3), tolerance=1e-6)
    student = ends.points[ends.values.argmin()].reshape(2, 2)
    # The two neurons may trade places.
    return min(np.linalg.norm(student - TEACHER), np.linalg.norm(student[::-1] - TEACHER))


@ec.forall("==", examples=8, seed=(0, 10**6))
def two_global_minima(seed):
    minima = ec.local_minima(network.empirical(sample(np.random.default_rng(seed), 500)), network.domain)
    return sum(point.value < minima[0].value + 1e-9 for point in minima), 2
