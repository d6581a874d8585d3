"""Censuses and suprema proved by interval arithmetic."""
