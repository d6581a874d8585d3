"""The seam between calculus and machine code: means over rows of w, w·x and w·xxᵀ, for SymPy weights w."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import sympy

from ermcheck.models.kernels.rows import Rows
from ermcheck.models.risk import Array

Moments = tuple[Array, Array, Array]
_TILE = 16_384


class Kernel:
    def __init__(
        self,
        indices: Sequence[sympy.Symbol],
        shared: Sequence[sympy.Symbol],
        constants: Sequence[sympy.Symbol],
        weights: Sequence[Sequence[sympy.Expr]],
    ) -> None:
        self.indices, self.shared, self.constants, self.weights = indices, shared, constants, weights

    @cached_property
    def _function(self) -> Callable:
        from scipy.special import expit

        return sympy.lambdify(
            [*self.indices, *self.shared, *self.constants],
            [w for ws in self.weights for w in ws],
            [{"Sigmoid": expit, "LogAddExp": np.logaddexp}, "scipy", "numpy"],
            cse=True,
            dummify=True,
            docstring_limit=0,
        )

    def _weights(self, columns: list[Array], shape: tuple[int, ...]) -> list[Array]:
        with np.errstate(all="ignore"):
            flat = np.stack([np.broadcast_to(w, shape) for w in self._function(*columns)], axis=1).astype(float)
        return np.split(flat, np.cumsum([len(ws) for ws in self.weights[:2]]), axis=1)

    def means(self, rows: Rows, inputs: Array) -> Moments:
        (n, m), b, j = rows.features.shape, len(inputs), len(self.indices)
        out = [np.zeros((b, len(ws)) + (m,) * k) for k, ws in enumerate(self.weights)]
        step = max(16, _TILE // max(b, 1))
        for s in range(0, n, step):
            x = rows.features[s : s + step]
            columns = [inputs[:, k * m : (k + 1) * m] @ x.T for k in range(j)]
            w = self._weights(
                [*columns, *inputs[:, j * m :].T[:, :, None], *rows.constants[s : s + step].T], (b, len(x))
            )
            out[0] += w[0].sum(-1)
            out[1] += w[1] @ x
            out[2] += (w[2][:, :, None, :] * x.T) @ x
        return out[0] / n, out[1] / n, out[2] / n

    def each(self, rows: Rows, inputs: Array) -> Moments:
        x = rows.features
        m, j = x.shape[1], len(self.indices)
        columns = [np.vecdot(inputs[:, k * m : (k + 1) * m], x) for k in range(j)]
        w = self._weights([*columns, *inputs[:, j * m :].T, *rows.constants.T], (len(x),))
        return w[0], w[1][:, :, None] * x[:, None], np.einsum("nk,ni,nj->nkij", w[2], x, x)
