"""The tensor power method: a search for the minima of ICA's sample risk that is not told where the columns are.

It is far quicker here than `ec.local_minima`. Points are columns, and a leading axis may hold several samples.
"""

import numpy as np

import ermcheck as ec


def _step(rows: ec.Array, points: ec.Array, shift: ec.Array | float) -> ec.Array:
    scores = rows @ points
    return np.asarray(shift * points - rows.swapaxes(-1, -2) @ (scores * scores * scores) / rows.shape[-2])


def _settle(rows: ec.Array, points: ec.Array, projector: ec.Array, shift: float = 3) -> tuple[ec.Array, ec.Array]:
    """Of the minima that these points reach in the projector's range: the lowest, and the others."""
    for _ in range(50):
        before, points = points, projector @ _step(rows, points, shift)
        points /= np.linalg.norm(points, axis=-2, keepdims=True)
        if np.abs(points - before).max() < 1e-7:
            break
    order = np.square(np.square(rows @ points)).sum(axis=-2, keepdims=True).argsort()
    ranked = np.take_along_axis(points, order, axis=-1)
    return ranked[..., 0], ranked[..., 1:]


def _single(array: ec.Array) -> np.ndarray:
    """Single precision is twice as fast, and a small sample's fit is far rougher than its rounding."""
    return array.astype(np.float32)


def minimise(rng: np.random.Generator, rows: ec.Array) -> ec.Array:
    """The lowest point reached from 5d random starts. The larger shift keeps a small sample from overshooting."""
    n, d = rows.shape
    shift = 3 * np.linalg.eigvalsh(rows.T @ rows / n)[-1]
    starts = ec.Sphere(d).sample(rng, 5 * d).T
    return _settle(_single(rows), _single(starts), _single(np.eye(d)), float(shift))[0].astype(float)


def deflate(rng: np.random.Generator, rows: ec.Array, count: int) -> ec.Array:
    """Minimise each large sample's risk, then again orthogonally to what has been found, `count` times in all.

    The d random starts are kept orthogonal for their first steps, so that each goes to a minimum of its own.
    """
    size, _, d = rows.shape
    points, projector, found = rng.standard_normal((size, d, d)), np.eye(d), []
    for _ in range(10):
        points = _step(rows, np.linalg.qr(points)[0], 3)
    points = np.linalg.qr(points)[0]
    for _ in range(count):
        lowest, points = _settle(rows, points, projector)
        projector = projector - lowest[:, :, None] * lowest[:, None, :]
        found.append(lowest)
    return np.stack(found, axis=1)
