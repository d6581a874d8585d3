"""Paint a scene as SVG."""

import re

import numpy as np
from markupsafe import Markup, escape

from ermcheck.report.scene import FONT_SIZE, INKS, WIDTH, Label, Scene, Shape

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_svg(scene: Scene, name: str = "", same_as: str = "") -> Markup:
    """One element, for a page or a file. A page shows a scene twice by giving it a `name`, then `same_as`."""
    parts = [f'<use href="#{same_as}"/>'] if same_as else [*map(_path, scene.shapes), *map(_text, scene.labels)]
    identity = f' id="{name}"' if name else ""
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{scene.height:g}" '
        f'viewBox="0 0 {WIDTH} {scene.height:g}" role="img" aria-label="{escape(scene.description)}">'
        f'<g{identity} font-family="system-ui, Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" '
        f'stroke-linejoin="round">{"".join(parts)}</g></svg>'
    )
    return Markup(_NOT_XML.sub("\ufffd", svg))


def _path(shape: Shape) -> str:
    moves = []
    for run in shape.runs:
        # Steps between rounded points are short to write, and their errors do not add up.
        steps = np.diff((10 * run).round(), axis=0, prepend=0) / 10 + 0.0
        start, *rest = (f"{x:g} {y:g}" for x, y in steps.tolist())
        moves.append(f"M{start}l{' '.join(rest)}".replace(" -", "-") if rest else "")
    # The class lets a style sheet replace the colour.
    if shape.width:
        paint = f'class="stroke-{shape.ink}" fill="none" stroke="{INKS[shape.ink]}" stroke-width="{shape.width}"'
    else:
        paint = f'class="fill-{shape.ink}" fill="{INKS[shape.ink]}"'
    paint += ' stroke-dasharray="5 3"' * shape.dashed + f' opacity="{shape.opacity}"' * (shape.opacity < 1)
    return f'<path {paint} d="{"".join(moves)}"/>' if any(moves) else ""


def _text(label: Label) -> str:
    x, y = f"{label.x:.1f}", f"{label.y:.1f}"
    place = f'transform="translate({x} {y}) rotate(-90)"' if label.upright else f'x="{x}" y="{y}"'
    paint = f'class="fill-{label.ink}" fill="{INKS[label.ink]}"'
    return f'<text {place} text-anchor="{label.anchor}" {paint}>{escape(label.text)}</text>'
