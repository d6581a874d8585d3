"""The two models in raw coordinates: the double well, and the tilted wells."""

from ermcheck.models.families.wells import double_well, tilted_wells
from ermcheck.theory.calculus.risks import population_derivatives, sample_derivatives

sample = {
    "double": sample_derivatives(lambda rng: double_well(), double_well().closed_forms(order=1)),
    "tilted": sample_derivatives(lambda rng: tilted_wells()),
}
population = population_derivatives(lambda rng: double_well())
