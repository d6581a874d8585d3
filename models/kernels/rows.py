"""Data as the kernels read it."""

from dataclasses import dataclass

from ermcheck.models.risk import Array


@dataclass(frozen=True, eq=False)
class Rows:
    features: Array  # (n, m): the vector x of each row
    constants: Array  # (n, q): its other numbers
