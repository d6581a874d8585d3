"""A results document as files for a paper: figures, their numbers, a LaTeX table and a Markdown summary."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ermcheck.report.outline import Outline, Record
from ermcheck.report.pdf import to_pdf
from ermcheck.report.scene import lay_out
from ermcheck.report.summaries import latex_table, markdown_summary
from ermcheck.report.svg import to_svg


def exports(document: Record) -> Iterator[tuple[str, str | bytes]]:
    """The name and content of `summary.md`, `verdicts.tex`, each of `figures/` and each of an audit's `tables/`."""
    outline = Outline(document)
    yield "summary.md", markdown_summary(outline)
    yield "verdicts.tex", latex_table(outline)
    audit, taken = outline.audit or {}, set[str]()
    for owner in [{**audit, "id": "audit"}, *outline.claims]:
        for figure in owner.get("figures", []):
            stem, scene = _file_name(owner["id"], taken), lay_out(figure, titled=True)
            yield f"figures/{stem}.svg", to_svg(scene)
            yield f"figures/{stem}.pdf", to_pdf(scene)
            yield f"figures/{stem}.csv", _csv(_figure_rows(figure))
    for table in audit.get("tables", []):
        yield f"tables/{_file_name(table['title'], taken)}.csv", _csv([table["columns"], *table["rows"]])


def _file_name(text: str, taken: set[str]) -> str:
    """A numbered name that is safe on any file system and in \\includegraphics, and differs from the others."""
    stem = re.sub(r"[^a-z0-9_]+", "-", text.lower())[:100].strip("-") or "claim"
    name = next(name for count in itertools.count(1) if (name := f"{stem}-{count}") not in taken)
    taken.add(name)
    return name


def _figure_rows(figure: Record) -> Iterator[Sequence[Any]]:
    surface = figure.get("surface")
    yield ["curve", figure["x_label"], figure["y_label"], "low", "high", *(["height"] if surface else [])]
    for curve in figure["curves"]:
        label = curve["label"] or f"{curve.get('group') or ''} ({curve['style']})".strip()
        for row in itertools.zip_longest(curve["x"], curve["y"], curve.get("low") or [], curve.get("high") or []):
            yield [label, *row, *([None] if surface else [])]
    if surface:
        for y, heights in zip(surface["y"], surface["z"], strict=True):
            yield from ([surface["label"], x, y, None, None, z] for x, z in zip(surface["x"], heights, strict=True))


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(map(_inert, row) for row in rows)
    return file.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    is_formula = isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"[-+][\d.eE+-]+", cell)
    return f"'{cell}" if is_formula else cell
