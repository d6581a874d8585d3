"""Lemma 15: the population risk of robust regression has the landscape that Lemma 8 gives for classification."""

from ermcheck.theory.mei2018.lemma8 import population_landscape

hessian, gradient = population_landscape("tukey", lemma=15)
