"""Mei, Bai and Montanari, The Landscape of Empirical Risk for Non-convex Losses."""
