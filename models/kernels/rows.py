"""Data as the kernels read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermcheck.models.risk import Array

MAX_COPY = 2**26  # numbers; a larger table is packed a piece at a time, on every pass


@dataclass(frozen=True, eq=False)
class Rows:
    features: Array  # (n, m): the vector x of each row
    constants: Array  # (n, q): its other numbers

    def pieces(self) -> Iterator[tuple[Array, int]]:
        """The rows as tiles, with how many there are in each piece."""
        n, m = self.features.shape
        if n * m <= MAX_COPY:
            yield self.tiles, n
            return
        step = 2**16 // m // 64 * 64 + 64
        for start in range(0, n, step):
            piece = Rows(self.features[start : start + step], self.constants[start : start + step])
            yield piece.tiles, len(piece.features)

    @cached_property
    def tiles(self) -> Array:
        """(1, tiles, m + q, rows in a tile), padded with zeros."""
        from ermcheck.models.kernels.compiler import TILE

        (n, m), q = self.features.shape, self.constants.shape[1]
        full, rest = divmod(n, TILE)
        tiles = aligned((1, full + bool(rest), m + q, TILE))
        tiles[0, full:] = 0
        for table, target in ((self.features, tiles[0, :, :m]), (self.constants, tiles[0, :, m:])):
            target[:full] = table[: n - rest].reshape(full, TILE, table.shape[1]).mT
            target[full:, :, :rest] = table[n - rest :].T
        return tiles


def aligned(shape: tuple[int, ...]) -> Array:
    """An empty array that starts on a cache line: a vector that straddles two takes twice as long to load."""
    size = int(np.prod(shape))
    room = np.empty(size + 8)
    return room[-room.ctypes.data % 64 // 8 :][:size].reshape(shape)
