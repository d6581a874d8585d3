"""The report: one HTML file that needs nothing else."""

from ermcheck.report.outline import Outline, Record
from ermcheck.report.rendering import html_templates


def render_page(document: Record) -> str:
    outline = Outline(document)
    # Links use numbers, since an id may be any text.
    anchors = {claim["id"]: f"claim-{position}" for position, claim in enumerate(outline.claims, 1)}
    names = {id(figure): f"figure-{position}" for position, (_, figure) in enumerate(outline.gallery, 1)}
    template = html_templates().get_template("page.html")
    return template.render(outline=outline, anchors=anchors, figure_name=lambda figure: names.get(id(figure), ""))
