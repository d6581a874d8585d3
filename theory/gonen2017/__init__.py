"""Gonen and Shalev-Shwartz: fast rates for strict saddle problems, by way of stability."""

TITLE = "Gonen and Shalev-Shwartz, Fast Rates for Empirical Risk Minimization of Strict Saddle Problems"

HEADLINE = ("theorem21.rate", "theorem21.bound")

UNMEASURED = {
    "Definition 6": "A definition: it is what `stability` computes, and gonen2017.theorem10 and .theorem21 measure.",
    "Remark 9": "It relaxes a definition and states no bound. `strict_saddle(..., slack=ε/2)` tests the relaxed form.",
}
