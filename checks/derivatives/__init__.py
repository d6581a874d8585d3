"""Claimed derivatives against numerical ones."""
