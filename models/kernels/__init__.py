"""Batched kernels generated from a SymPy loss."""
