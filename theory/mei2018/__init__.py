"""Mei, Bai and Montanari: sample gradients and Hessians converge uniformly, so landscapes carry over."""

TITLE = "Mei, Bai and Montanari, The Landscape of Empirical Risk for Non-convex Losses"

HEADLINE = ("theorem1.gradient", "theorem1.hessian", "theorem2.correspondence", "theorem2.distance")

UNMEASURED = {
    "Definition 1": "A definition. mei2018.theorem2.population estimates (ε, η) for two risks.",
    "Definition 2": "A definition. `sub_gaussian` computes its τ, for mei2018.assumption1 and mei2018.lemma1.",
    "Definition 3": "A definition. `moment_norm` computes its norm, for mei2018.lemma1 and mei2018.theorem9.",
    "Remark 1": "On units: mei2018.theorem1.tau checks that the gaps scale like τ and τ².",
    "Remark 2": "mei2018.assumption7 checks the links, and mei2018.figure6.b the sparse error with normal features.",
    "Remark 3": "It leaves open whether proximal gradient converges. mei2018.figure6.a sees it do so.",
    "Section 1": "Its summary of Theorem 5 has log n for log d, and s₀ log d where uniqueness needs s₀ log² d. The "
    "forms differ by a logarithm, too little to refute on a finite range. mei2018.theorem5 checks the theorem's own.",
    "Lemma 5": "A step of Theorem 2, on one neighbourhood. mei2018.theorem2.correspondence checks its conclusion.",
    "Lemma 7": "A step of Theorem 2, on the set where the gradient is small. See mei2018.theorem2.correspondence.",
    "Lemma 9": "Lemma 8 carried to the sample risk by Theorem 1. mei2018.theorem4.a and .c check its conclusions.",
    "Lemma 10": "It is Theorem 4(b): mei2018.theorem4.b.",
    "Lemma 11": "It verifies two assumptions: mei2018.assumption4 and mei2018.assumption5.",
    "Lemma 12": "A step of Theorem 5(a), which places the stationary points: mei2018.theorem5.a.",
    "Lemma 13": "A step of Theorem 5(b), which bounds a stationary point's support: mei2018.theorem5.b.",
    "Lemma 14": "Theorem 3(b) applied to uniqueness: mei2018.theorem3.b and mei2018.theorem5.b.",
    "Lemma 18": "It is Theorem 8(b): mei2018.theorem8.b.",
}
