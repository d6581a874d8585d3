"""Theorem 6: in robust regression with ‖θ₀‖ ≤ r/3, once n ≳ d log d, with high probability

    (a)  the sample risk has one local minimum θ̂ in the ball,
    (b)  gradient descent from within 2r/3 of θ₀ reaches it exponentially fast, at a rate free of n and d,
    (c)  ‖θ̂ − θ₀‖ ≲ √(d log n/n).

The loss is Tukey's, and the features and the noise are standard normal. The measurements are those of Theorem 4.
"""

from ermcheck.theory.mei2018.theorem4 import fast_descent, one_minimum, small_error

a = one_minimum("tukey", theorem=6)
b = fast_descent("tukey", theorem=6)
c = small_error("tukey", theorem=6)
