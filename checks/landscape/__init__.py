"""Measurements of a risk: suprema, critical points, descent and stability."""
