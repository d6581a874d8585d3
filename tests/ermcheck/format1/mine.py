"""The claims behind the stored results and replicates beside this file."""

import ermcheck as ec

mean = ec.rate("n**-0.25", n=(100, 10_000), replicates=64)(lambda rng, n: rng.uniform(1, 2) / n**0.5)
square = ec.forall("<=", x=(0.0, 2.0), expect="refuted")(lambda x: (x * x, x))
