"""Batched gradients and Hessian-vector products."""

from functools import partial
from statistics import geometric_mean

import jax
import jax.numpy as jnp
import numpy as np
from speed_jax import RIVALS, Rival, tiled, tuned_jit, tuned_products, usual_risk
from speed_timing import Timing, duration, header, require_agreement, row, side_by_side, speedup

from ermcheck.models.losses import as_loss
from ermcheck.models.samples import SampleRisk

SIZES = [(1000, 5, 64), (10_000, 20, 64), (100_000, 50, 32), (10_000, 20, 1)]


def compare(rival: Rival, order: int, n: int, d: int, batch: int, rounds: int) -> dict[str, Timing]:
    rng = np.random.default_rng(0)
    x, y, (points, vectors) = rng.normal(size=(n, d)), rng.random(n), rng.normal(size=(2, batch, d)) / d**0.5
    risk, gradient = SampleRisk(as_loss(rival.expression), (x, y)), jax.grad(usual_risk(rival))

    def one(theta, v, x, y):
        return gradient(theta, x, y) if order == 1 else jax.jvp(lambda t: gradient(t, x, y), (theta,), (v,))[1]

    def tuned(p, v, data):
        return tuned_products(rival, (order,), p, v, data, n)[0]

    p, v = jnp.asarray(points), jnp.asarray(vectors)
    versions = {
        "ours": partial(risk.gradients, points) if order == 1 else partial(risk.hessian_products, points, vectors),
        "usual": partial(jax.jit(jax.vmap(one, (0, 0, None, None))), p, v, jnp.asarray(x), jnp.asarray(y)),
    }
    for tile in {n, min(n, 250), min(n, 500), min(n, 2000)}:
        versions[f"tiles of {tile}"] = partial(tuned_jit(tuned), p, v, tiled(x, y, tile))
    timings = side_by_side(versions, rounds)
    require_agreement(timings, 1e-10)
    timings["best"] = min((timings[name] for name in versions if name != "ours"), key=lambda timing: timing.best)
    # The matrix products with no loss between them, in tiles that stay in the cache.
    stacked, tiles = np.vstack([points, vectors][:order]), np.array_split(x, max(n // 500, 1))
    return timings | side_by_side({"products": lambda: sum((stacked @ t.T)[:batch] @ t for t in tiles)}, rounds)


def run(quick: bool) -> None:
    columns = "ours", "× usual JAX", "× best JAX", "× products alone", "first call: ours, best JAX"
    header("Kernels", "loss", "job", "n, d, batch", *columns)
    ratios = []
    for name, rival in RIVALS.items():
        for order, job in enumerate(["gradient", "Hessian-vector"], 1):
            for size in SIZES[:2] if quick else SIZES:
                t = compare(rival, order, *size, rounds=2 if quick else 5)
                speedups = [f"{speedup(t, other):.1f}" for other in ("usual", "best", "products")]
                firsts = f"{duration(t['ours'].first)}, {duration(t['best'].first)}"
                row(name, job, size, duration(t["ours"].best), *speedups, firsts)
                ratios += [speedup(t, "best")] * (size[2] > 1)
    print(f"\nBatches against the best JAX: geometric mean {geometric_mean(ratios):.2f}×, least {min(ratios):.2f}×")
