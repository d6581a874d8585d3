"""Mei, Bai and Montanari: sample gradients and Hessians converge uniformly, so landscapes carry over."""

TITLE = "Mei, Bai and Montanari, The Landscape of Empirical Risk for Non-convex Losses"

HEADLINE = ("theorem1.gradient", "theorem1.hessian", "theorem2.correspondence", "theorem2.distance")
