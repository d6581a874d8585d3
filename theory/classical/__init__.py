"""Textbook theorems."""

TITLE = "Classical theorems"
