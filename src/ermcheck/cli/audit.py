"""`ermcheck audit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ermcheck.cli.options import OUT, Jobs, Out, explained_exits
from ermcheck.models.errors import InputError

_LOSSES = (
    "squared, logistic, huber, poisson, hinge, pinball:0.9, softmax, tukey, sigmoid-square, probit-square, or a "
    "formula in u = ⟨θ,x⟩ and y."
)


def audit(
    loss: Annotated[str, typer.Option(help=_LOSSES)],
    data: Annotated[Path | None, typer.Option(metavar="FILE", help="A table; without one, synthetic data.")] = None,
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column that holds y.")] = None,
    features: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Use only these columns.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Leave these columns out.")] = None,
    drop_missing: Annotated[bool, typer.Option("--drop-missing", help="Leave out rows with a missing value.")] = False,
    labels: Annotated[str | None, typer.Option(metavar="0,1", help="How a formula codes two classes.")] = None,
    radius: Annotated[float | None, typer.Option(help="Of the ball of coefficients; else from the data.")] = None,
    intercept: Annotated[bool | None, typer.Option(help="Fit an intercept; standardised features get one.")] = None,
    standardise: Annotated[bool, typer.Option(help="Give each feature mean 0 and variance 1.")] = True,
    scale: Annotated[float | None, typer.Option(help="Of huber's or tukey's residuals; else estimated.")] = None,
    l1: Annotated[float, typer.Option(metavar="PENALTY", help="Add this times ‖θ‖₁.")] = 0.0,
    l2: Annotated[float, typer.Option(metavar="PENALTY", help="Add this times ‖θ‖².")] = 0.0,
    rows: Annotated[int | None, typer.Option(help="Of synthetic data; else 2000.")] = None,
    dimension: Annotated[int | None, typer.Option(help="Of synthetic data; else 5.")] = None,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    jobs: Jobs = None,
    out: Out = OUT,
) -> None:
    """Fit your loss to your data, and run the papers' checks on it. It exits 0 once it has run."""
    _show_step(f"Reading {data}" if data else "Drawing synthetic data")  # before the imports, which take seconds
    with explained_exits():
        from ermcheck.auditing.audit import audit
        from ermcheck.cli.display import say
        from ermcheck.runs.output import REPORT

        try:
            codes = None if labels is None else [float(code) for code in labels.split(",")]
        except ValueError:
            raise InputError(f"cannot read --labels {labels}; write 0,1 or -1,1") from None
        found = audit(
            loss,
            data,
            target,
            features=features or (),
            drop=drop or (),
            drop_missing=drop_missing,
            labels=codes,
            radius=radius,
            intercept=intercept,
            standardise=standardise,
            scale=scale,
            l1=l1,
            l2=l2,
            rows=rows,
            dimension=dimension,
            seed=seed,
            jobs=jobs,
            out=out,
            progress=_show_step,
        )
        say(f"\n{found}\nReport: {out / REPORT}")


def _show_step(step: str) -> None:
    print(f"{step} ...", file=sys.stderr, flush=True)
