"""Paint a scene as PDF."""

import io
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from ermcheck.report.scene import FONT_SIZE, INKS, WIDTH, Scene

POINTS = 0.75  # per unit of the scene, as for a pixel of the SVG
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
# Journals refuse Type 3 fonts, and a label is never markup.
SETTINGS: Any = {"pdf.fonttype": 42, "text.usetex": False, "text.parse_math": False, "savefig.bbox": None}


def to_pdf(scene: Scene) -> bytes:
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box is drawn in its place
        figure = Figure(figsize=(WIDTH * POINTS / 72, scene.height * POINTS / 72))
        place = Affine2D().scale(1 / WIDTH, -1 / scene.height).translate(0, 1) + figure.transFigure
        for shape in scene.shapes:
            patch = PathPatch(
                Path.make_compound_path(*map(Path, shape.runs)),
                transform=place,
                color=INKS[shape.ink],
                fill=not shape.width,
                linewidth=shape.width * POINTS,
                linestyle=(0, (4, 2.5)) if shape.dashed else "solid",
                joinstyle="round",
                alpha=shape.opacity,
            )
            figure.add_artist(patch)
        for label in scene.labels:
            figure.text(
                label.x,
                label.y,
                label.text,
                transform=place,
                color=INKS[label.ink],
                fontsize=0.92 * FONT_SIZE * POINTS,  # DejaVu Sans runs wide
                horizontalalignment=ALIGNMENTS[label.anchor],
                rotation=90 * label.upright,
                rotation_mode="anchor",
            )
        file = io.BytesIO()
        figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()
