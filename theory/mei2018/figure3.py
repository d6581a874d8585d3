"""Figure 3: in logistic classification, how often random starts agree, and how the error depends on n/d."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

import ermcheck as ec
from ermcheck.theory.mei2018 import theorem4
from ermcheck.theory.mei2018.fits import has_one_minimum, sandwich
from ermcheck.theory.mei2018.settings import PAPER, about_an_estimator, sample_risk, single_index, usually
from ermcheck.theory.mei2018.traces import normal_starts, spread

SOURCE = f"{PAPER}, Figure 3"


def successes(rng: np.random.Generator, ratio: float, d: int, instances: int = 1) -> dict[str, float]:
    """The shares of some instances, which descend together, that succeed in the paper's sense and in the strict one."""
    model = single_index("logistic", d, norm=3)
    risks = [sample_risk(model, rng, round(ratio * d * np.log(d))) for _ in range(instances)]
    starts = normal_starts(rng, 10 * instances, d).reshape(instances, 10, d)
    agree = spread(ec.descend(risks, model.domain, starts, step=1, tolerance=1e-7).points) <= 0.01
    return {"paper": agree.mean(), "strict": np.mean([has_one_minimum(risk, model.domain, rng) for risk in risks])}


@ec.measures(paper="P(ten small starts agree)", strict="P(one local minimum, in the interior)")
def success(rng: np.random.Generator, ratio: float, d: int) -> dict[str, bool]:
    return {sense: bool(share) for sense, share in successes(rng, ratio, d).items()}


def success_curves(cells: Sequence[ec.Cell]) -> ec.Figure:
    curves = []
    for sense in "paper", "strict":
        for curve in ec.mean_curves(cells, "ratio", ["d"], sense):
            line = ec.Curve(f"{sense}, {curve.label}", curve.x, curve.y, group=curve.label)
            curves.append(replace(line, style="dashed") if sense == "strict" else line)
    count = len(cells[0].values["paper"]) * cells[0].at["instances"]
    caption = (
        f"Shares of {count} instances. Paper: ten starts from N(0, I/d) agree to 0.01 after 10⁴ steps of size 1. "
        "Strict: starts all over the ball reach one minimum, and it is interior."
    )
    return ec.Figure("Figure 3(a): success", "n/(d log d)", "probability", curves, log_x=True, caption=caption)


@ec.measures("‖θ̂ − θ₀‖")
def error(rng: np.random.Generator, ratio: int, d: int) -> float:
    return theorem4.error(rng, "logistic", ratio * d, d)


@ec.measures("‖θ̂ − θ₀‖²")
def squared_error(rng: np.random.Generator, ratio: int, d: int, estimator: str = "fit") -> float:
    n = ratio * d
    return theorem4.squared_error(rng, "logistic", n * d, d, estimator)["sandwich"] * sandwich("logistic", d) / n


def error_curves(cells: Sequence[ec.Cell]) -> ec.Figure:
    curves = ec.mean_curves(cells, "ratio", ["d"])
    limit = ec.Curve("sandwich formula", curves[0].x, CONSTANT / np.sqrt(curves[0].x), style="dashed")
    return ec.Figure("Figure 3(b): the error", "n/d", "‖θ̂ − θ₀‖", [*curves, limit], log_x=True, log_y=True)


CONSTANT = round(np.sqrt(sandwich("logistic", 20) / 20), 3)

a = usually(
    ratio=4,
    d=20,
    output="paper",
    statement="With ‖θ₀‖ = 3 and r = 9, ten small random starts come to agree as n passes d log d: rarely at a quarter "
    "of it, and nearly always at four times it. The text does not list d; we chose 10, 20 and, in the paper profile, "
    "40.",
    source=f"{SOURCE}(a)",
    twins={"below_the_threshold": usually(ratio=0.25, d=20, output="paper", replicates=16)(success)},
    figure=ec.Sweep(
        successes,
        {"ratio": [0.5, 0.85, 2, 4, 8, 14], "d": [10, 20], "instances": 10},
        1,
        success_curves,
        paper={"ratio": [0.25, 0.5, 0.7, 0.85, 1.25, 2, 4, 6, 8, 14], "d": [10, 20, 40], "replicates": 10},
    ),
)(success)

strict = usually(
    ratio=4,
    d=20,
    output="strict",
    expect="refuted",
    statement="At n = 4d log d, where small starts nearly always agree, starts all over the ball also reach one "
    "interior minimum. They seldom do: the paper's success does not mean a unique minimum, and Theorem 4(a) needs a "
    "larger constant than the figure suggests.",
    source=f"{SOURCE}(a)",
)(success)

b = about_an_estimator(
    partial(ec.limit, f"{CONSTANT}^2/ratio", ratio=(5, 1000), d=[20, 40], tolerance=0.1, replicates=128),
    squared_error,
    {"faster": f"{CONSTANT}^2/ratio^1.2"},
    statement=f"With ‖θ₀‖ = 1, as n/d grows the errors in different dimensions collapse onto {CONSTANT}√(d/n), to 10% "
    "in mean square. That is the sandwich formula's constant at d = 20. It is a limit: at n = 10d the error is well "
    "above it.",
    source=f"{SOURCE}(b)",
    figure=ec.Sweep(
        error,
        {"ratio": [5, 10, 20, 50, 100, 200], "d": [10, 20, 40]},
        20,
        error_curves,
        paper={"d": [10, 20, 40, 80], "replicates": 100},
    ),
)
