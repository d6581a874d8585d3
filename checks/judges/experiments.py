"""Running the experiment behind a claim's `figure=`."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ermcheck.checks.claims.claim import Profile
from ermcheck.checks.claims.space import Space
from ermcheck.checks.claims.sweeps import Cell, Sweep
from ermcheck.checks.execution.seeds import stream
from ermcheck.checks.execution.tasks import Call, Draw, Measurement
from ermcheck.checks.figures import Curve, Figure, Surface
from ermcheck.checks.judges.rounds import Judge
from ermcheck.checks.plain import plain
from ermcheck.models.errors import InputError


def run_sweep(
    sweep: Sweep, profile: Profile, measurement_of: Callable[[Callable[..., Any], Space], Measurement]
) -> Judge[Sequence[Figure]]:
    grid = {**sweep.grid, "replicates": sweep.replicates, **(sweep.paper if profile == "paper" else {})}
    replicates = grid.pop("replicates")
    space = Space(grid)
    if space.ranges:
        raise InputError(f"a sweep's grid holds lists and constants, but {next(iter(space.ranges))} is a range")
    measurement = measurement_of(sweep.measure, space)
    labels = itertools.product(*(scale.values for scale in space.choices.values()))
    points = [dict(zip(space.choices, point, strict=True)) for point in labels]
    replies = yield [Draw(measurement, at, replicates) for at in points]
    return _listed(sweep.draw([Cell(at, values) for at, values in zip(points, replies, strict=True)]))


def draw_figure(measurement: Measurement) -> Judge[Sequence[Figure]]:
    [answer] = yield [Call(partial(_draw, measurement), f"{measurement.key}/figure")]
    return [
        Figure(
            **figure
            | {
                "curves": [Curve(**curve) for curve in figure["curves"]],
                "surface": figure["surface"] and Surface(**figure["surface"]),
            }
        )
        for figure in answer
    ]


def _draw(measurement: Measurement) -> Any:
    return plain(_listed(measurement.function(stream(measurement.stream_name({})))))


def _listed(figures: Figure | Sequence[Figure]) -> list[Figure]:
    return [figures] if isinstance(figures, Figure) else list(figures)
