"""`audit`, and what it returns."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import sympy

from ermcheck.auditing.design import Settings
from ermcheck.auditing.examination import examine
from ermcheck.auditing.findings import Findings
from ermcheck.auditing.landscape import describe_fit
from ermcheck.auditing.losses import read_loss
from ermcheck.auditing.options import refuse, refuse_unused_columns
from ermcheck.auditing.preparation import command, prepare_model, prepare_table, synthetic_data
from ermcheck.auditing.text import as_text
from ermcheck.checks.claims.results import Result
from ermcheck.checks.solvers.census import Census
from ermcheck.models.errors import InputError
from ermcheck.models.model import Model
from ermcheck.models.tables import as_table
from ermcheck.models.tables.table import Selection
from ermcheck.report.outline import counted
from ermcheck.results_file.audit import AuditSection, Hypothesis
from ermcheck.runs.runner import Runner

_ROWS, _DIMENSION = 2000, 5  # of synthetic data


@dataclass(frozen=True, repr=False)
class Audit:
    """What `audit` found. Its repr is what the command prints.

    Parameters
    ----------
    rows, features
        The size of the table.
    minimum_risk
        The least risk found, with the penalties if there are any.
    coefficients
        Those of the best fit by name, for the columns in their own units.
    minima
        The local minima, for the standardised columns, with the intercept last. Empty under ℓ₁.
    findings
        The summary, the hypotheses, and the report's facts, tables and figures.
    closed_forms
        The loss and its derivatives, by name.
    results
        The verdicts of the claims that were checked by resampling.

    Examples
    --------
    >>> found = ec.audit("squared", rows=100, dimension=1, jobs=1)
    >>> found.rows, list(found.coefficients), len(found.minima)
    (100, ['x1', 'intercept'], 1)
    """

    rows: int
    features: int
    minimum_risk: float
    coefficients: Mapping[str, float]
    minima: Census
    findings: AuditSection
    closed_forms: Mapping[str, sympy.Expr]
    results: Sequence[Result]

    def __repr__(self) -> str:
        return as_text(self.findings)


def audit(
    loss: str | sympy.Expr | Model,
    data: Any = None,
    target: str | int | None = None,
    *,
    features: Sequence[str | int] = (),
    drop: Sequence[str | int] = (),
    drop_missing: bool = False,
    labels: Sequence[float] | None = None,
    radius: float | None = None,
    intercept: bool | None = None,
    standardise: bool = True,
    scale: float | None = None,
    l1: float = 0.0,
    l2: float = 0.0,
    rows: int | None = None,
    dimension: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: str | Path | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Audit:
    """Fit a loss to a table, and ask whether the papers' guarantees hold for it there.

    Parameters
    ----------
    loss
        A name such as "logistic" or "pinball:0.9", a formula in u = ⟨θ,x⟩ and y, or a Model. A Model keeps its own
        domain, and its data is used as it is.
    data, target
        A file, a pair (x, y) or a data frame, and the column that holds y.
    features, drop, drop_missing
        As for `read_table`.
    labels
        The numbers that stand for two classes in a formula.
    radius
        Of the ball of coefficients. By default three times the norm of the fit.
    intercept, standardise
        Whether to fit an intercept, and to give each feature mean 0 and variance 1. By default they go together.
    scale
        Of the residuals, for "huber" and "tukey". By default it is estimated along with the fit.
    l1, l2
        The weights of the penalties ‖θ‖₁ and ‖θ‖². Neither holds the intercept.
    rows, dimension
        The size of the table that is drawn if there is no data: by default 2,000 rows and 5 features.
    seed, jobs, out
        As for `run`. With `out`, the results and the report go there.
    progress
        Is called with the name of each step as it starts.

    Examples
    --------
    >>> x = np.linspace(0, 1, 50) ** 2
    >>> found = ec.audit("squared", {"dose": x, "y": 3 * x + 1}, jobs=1)
    >>> {name: round(value, 6) for name, value in found.coefficients.items()}
    {'dose': 3.0, 'intercept': 1.0}
    """
    if not all(number is None or 0 < number < math.inf for number in (radius, scale)):
        raise InputError("the radius and the scale must be positive")
    if not (0 <= l1 < math.inf and 0 <= l2 < math.inf and seed >= 0):
        raise InputError("the penalties and the seed must be zero or more")
    selection = Selection(target, features, drop, drop_missing)
    refuse_unused_columns(selection, data, isinstance(loss, Model))
    if data is not None:
        refuse({"rows": rows, "dimension": dimension}, "the data has its own size, and all of it is used")
    if isinstance(loss, Model):
        unused = {"radius": radius, "intercept": intercept or None, "scale": scale, "labels": labels}
        refuse(unused | {"dimension": dimension}, "a Model has its own domain and loss")
    rows, dimension = _ROWS if rows is None else rows, _DIMENSION if dimension is None else dimension
    settings = Settings(standardise if intercept is None else intercept, standardise, radius, scale, l1, l2, seed)
    repeat = ""
    with Runner(seed=seed, jobs=jobs, out=out) as runner:
        if isinstance(loss, Model):
            progress("Fitting")
            prepared = prepare_model(loss, data, selection, rows, settings)
        else:
            named = read_loss(loss)
            if scale and not named.is_robust:
                raise InputError(f"only huber and tukey have a residual scale, and {named.name} has none")
            codes = None if labels is None else ",".join(f"{code:g}" for code in labels)
            options: dict[str, object] = {"labels": codes, "radius": radius, "scale": scale}
            options |= {"intercept": intercept, "standardise": None if standardise else False}
            options |= {"l1": l1 or None, "l2": l2 or None, "seed": seed or None}
            options |= {"rows": rows, "dimension": dimension} if data is None else {}
            repeat = command(named.name, data, options, selection)
            source = f"{Path(data).name}: " if isinstance(data, str | os.PathLike) else "synthetic: " * (data is None)
            data = synthetic_data(named, labels is not None, rows, dimension, seed) if data is None else data
            table = as_table(data, selection)
            progress(f"Fitting {len(table.x):,} rows of {counted(len(table.features), 'feature')}")
            prepared = prepare_table(named, table, labels, settings, source)
        fit, subject = prepared.fit, prepared.subject
        rest, results = examine(fit, subject, prepared.smooth, runner, progress)
        opening = describe_fit(fit, subject)
        opening += Findings([_tally([*opening.hypotheses, *prepared.findings.hypotheses, *rest.hypotheses])])
        forms = {name: _with_short_numbers(form) for name, form in prepared.closed_forms.items()}
        found, listing = opening + prepared.findings + rest, subject.listing(fit.best.location)
        size = fit.study.rows, prepared.features, fit.best.value
        section = AuditSection(
            *size,
            found.summary,
            found.facts,
            found.hypotheses,
            [*found.tables, listing],
            found.figures,
            {name: sympy.latex(form) for name, form in forms.items()},
            opening=len(opening.summary),
            coefficients=listing,
            command=repeat,
        )
        if out:
            progress("Writing the report")
        runner.finish(results, audit=section)
    minima = replace(fit.minima, points=[] if l1 else list(map(subject.shown, fit.minima)), flats=())
    return Audit(*size, subject.coefficients(fit.best.location), minima, section, forms, results)


def _with_short_numbers(form: sympy.Expr) -> sympy.Expr:
    return form.xreplace({r: sympy.Float(r, 4) for r in form.atoms(sympy.Rational) if r.q > 100})


def _tally(hypotheses: Sequence[Hypothesis]) -> str:
    held, failed, unknown = (sum(each.holds is answer for each in hypotheses) for answer in (True, False, None))
    undecided = f", and {unknown} could not be decided" * bool(unknown)
    if not failed:
        return f"Of the papers' {len(hypotheses)} hypotheses, {held} hold here{undecided}."
    return f"Of the papers' {len(hypotheses)} hypotheses, {failed} {'fail' if failed > 1 else 'fails'} here{undecided}."
