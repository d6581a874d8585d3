"""One result, as Jupyter shows it."""

from ermcheck.report.outline import Record
from ermcheck.report.rendering import html_templates


def render_result(claim: Record) -> str:
    """An HTML fragment with the result's table and plots. Its styles reach nothing outside it."""
    return html_templates().get_template("result.html").render(claim=claim)
