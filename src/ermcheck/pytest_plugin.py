"""Collects module-level claims as tests."""
