"""A figure laid out as shapes and labels. SVG and PDF only have to paint them.

A plotting library takes a tenth of a second for a panel, and every run draws dozens.
"""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ermcheck.models.risk import Array
from ermcheck.report.axes import Axis

WIDTH, PLOT_HEIGHT, FONT_SIZE, LEADING = 400, 220, 11.5, 16
LETTER = 0.58 * FONT_SIZE  # a generous mean width
LEVELS = 14

# Colours on white paper. The page's style sheet has their dark counterparts.
SERIES = ["#1f6cb0", "#c9570c", "#13875f", "#a8479a", "#8a7400", "#2597b8", "#c23b4b", "#5d6673"]
INKS = {"text": "#262b33", "faint": "#5d6673", "grid": "#e4e6ea"} | {f"s{i}": ink for i, ink in enumerate(SERIES)}
# Series differ in their markers too, for readers and printers without colour.
MARKERS = [
    radius * np.column_stack([np.sin(angles), -np.cos(angles)])
    for corners, turn, radius in [(8, 0, 2.8), (4, 0.5, 3.5), (3, 0, 3.9), (4, 0, 3.6), (3, 0.5, 3.9)]
    for angles in [2 * np.pi * (np.arange(corners) + turn) / corners]
]


@dataclass(frozen=True)
class Shape:
    """Runs of points (k, 2), measured from the top left corner: stroked if there is a width, else filled."""

    runs: list[Array]
    ink: str
    width: float = 0.0
    opacity: float = 1.0
    dashed: bool = False


@dataclass(frozen=True)
class Label:
    """Text whose baseline passes through (x, y)."""

    text: str
    x: float
    y: float
    anchor: str = "middle"  # or start, or end
    ink: str = "text"
    upright: bool = False  # reads from the bottom up


@dataclass
class Scene:
    description: str
    height: float = 0.0
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


def numbers(values: Any) -> Array:
    """A list from the results file as an array, with NaN for null."""
    return np.array([] if values is None else values, dtype=float)


def lay_out(figure: Mapping[str, Any], titled: bool = False) -> Scene:
    """The scene for one figure of a results file. On a page, the title stands outside it."""
    layout = _Layout(figure, titled)
    layout.draw_axes()
    if figure.get("surface"):
        layout.draw_surface(figure["surface"])
    for curve in figure["curves"]:
        layout.draw_curve(curve)
    layout.draw_legend()
    return layout.scene


class _Layout:
    def __init__(self, figure: Mapping[str, Any], titled: bool) -> None:
        self.figure = figure
        self.scene = Scene(f"{figure['title']}: {figure['y_label']} against {figure['x_label']}")
        self.x, self.y = self._axis("x", ["x"]), self._axis("y", ["y", "low", "high"])
        self.y_ticks = self.y.ticks()
        self.y_title = textwrap.wrap(figure["y_label"], int(PLOT_HEIGHT / LETTER) + 2, max_lines=2, placeholder="…")
        if titled:
            self._write(figure["title"], WIDTH / 2)
        self.top = self.scene.height + 10
        self.bottom = self.top + PLOT_HEIGHT
        self.left = 14 * len(self.y_title) + 14 + LETTER * max((len(text) for _, text in self.y_ticks), default=0)
        self.right = WIDTH - 18.0
        self.series: dict[Any, int] = {}
        self.notes: list[str] = []

    def _axis(self, name: str, keys: list[str]) -> Axis:
        surface = self.figure.get("surface")
        values = [numbers(curve.get(key)) for curve in self.figure["curves"] for key in keys]
        values.append(numbers(surface and surface[name]))
        return Axis.around(np.concatenate(values), self.figure[f"log_{name}"], 0 if surface else 0.05)

    def _place(self, x: Array, y: Array) -> Array:
        across = self.left + (self.right - self.left) * self.x.fractions(x)
        return np.column_stack([across, self.bottom - PLOT_HEIGHT * self.y.fractions(y)])

    def _write(self, text: str, x: float, anchor: str = "middle", ink: str = "text") -> None:
        """Add lines of text at the foot of the scene."""
        room = WIDTH - x if anchor == "start" else 2 * min(x, WIDTH - x)
        for line in textwrap.wrap(text, int(room / LETTER), max_lines=3, placeholder="…"):
            self.scene.height += LEADING
            self.scene.labels.append(Label(line, x, self.scene.height - 4, anchor, ink))

    def draw_axes(self) -> None:
        rules, labels = [], self.scene.labels
        for fraction, text in self.x.ticks():
            x = self.left + fraction * (self.right - self.left)
            rules.append([[x, self.top], [x, self.bottom + 3]])
            labels.append(Label(text, min(x, WIDTH - len(text) * LETTER / 2), self.bottom + 16, ink="faint"))
        for fraction, text in self.y_ticks:
            y = self.bottom - fraction * PLOT_HEIGHT
            rules.append([[self.left - 3, y], [self.right, y]])
            labels.append(Label(text, self.left - 6, y + 4, "end", "faint"))
        corner = np.array([[self.left, self.top], [self.left, self.bottom], [self.right, self.bottom]])
        self.scene.shapes += [Shape(list(np.array(rules)), "grid", 0.8), Shape([corner], "faint", 0.8)]
        for row, line in enumerate(self.y_title):
            labels.append(Label(line, 12 + 14 * row, self.top + PLOT_HEIGHT / 2, upright=True))
        self.scene.height = self.bottom + 21
        self._write(self.figure["x_label"], (self.left + self.right) / 2)

    def draw_surface(self, surface: Mapping[str, Any]) -> None:
        """Translucent sheets, one over all that lies above each level. Quantile levels resolve shallow valleys."""
        from contourpy import contour_generator

        z = np.ma.masked_invalid(numbers(surface["z"]))
        if z.ndim != 2 or min(z.shape) < 2 or not z.count():
            return
        contours = contour_generator(numbers(surface["x"]), numbers(surface["y"]), z, fill_type="OuterOffset")
        for level in np.unique(np.quantile(z.compressed(), (np.arange(1, LEVELS + 1) / (LEVELS + 1)) ** 1.5)):
            polygons = zip(*contours.filled(level, np.inf), strict=True)
            rings = [ring for points, offsets in polygons for ring in np.split(points, offsets[1:-1])]
            rings = [run for ring in rings for run in _runs(self._place(*ring.T), 2.0)]
            self.scene.shapes += [Shape(rings, "faint", opacity=0.045), Shape(rings, "faint", 0.5, opacity=0.45)]
        self.notes.append(f"{surface['label']}: shading deepens from {z.min():.3g} to {z.max():.3g}")

    def _style(self, curve: Mapping[str, Any]) -> tuple[str, Array]:
        number = self.series.setdefault(curve.get("group") or id(curve), len(self.series))
        return f"s{number % len(SERIES)}", MARKERS[number % len(MARKERS)]

    def draw_curve(self, curve: Mapping[str, Any]) -> None:
        x, (ink, _) = numbers(curve["x"]), self._style(curve)
        points = self._place(x, numbers(curve["y"]))
        if curve.get("low") is not None and curve.get("high") is not None:
            low, high = self._place(x, numbers(curve["low"])), self._place(x, numbers(curve["high"]))
            low[numbers(curve["low"]) <= (0 if self.y.log else -np.inf), 1] = self.bottom
            spans = _runs(np.hstack([low, high]), 0 if curve["style"] == "points" else 0.5)
            if curve["style"] == "points":
                self.scene.shapes.append(Shape([row.reshape(2, 2) for run in spans for row in run], ink, 1, 0.5))
            else:
                self.scene.shapes.append(Shape([np.vstack([run[:, :2], run[::-1, 2:]]) for run in spans], ink, 0, 0.17))
        self._stroke(curve, _runs(points, 0.5), np.unique(points[np.isfinite(points).all(axis=1)].round(), axis=0))

    def _stroke(self, curve: Mapping[str, Any], runs: list[Array], points: Array) -> None:
        (ink, marker), style = self._style(curve), curve["style"]
        if style != "points":
            self.scene.shapes.append(Shape(runs, ink, 1.2 if style == "dashed" else 1.7, dashed=style == "dashed"))
        if style == "points" or len(curve["x"]) <= (16 if style == "line" else 1):
            size = 1.3 if style == "points" and len(curve["x"]) <= 16 else 1 if len(curve["x"]) <= 100 else 0.6
            self.scene.shapes.append(Shape(list(points[:, None] + size * marker), ink))

    def draw_legend(self) -> None:
        x = float(WIDTH)
        self.scene.height += 4
        for curve in self.figure["curves"]:
            if label := curve["label"]:
                width = 26 + LETTER * len(label)
                if x + width > WIDTH:
                    x = 8.0
                else:
                    self.scene.height -= LEADING
                key = np.array([[x, self.scene.height + 8], [x + 20, self.scene.height + 8]])
                self._stroke(curve, [key], key.mean(axis=0, keepdims=True))
                self._write(label, x + 26, "start")
                x += width + 10
        for note in self.notes:
            self._write(note, 8, "start", "faint")
        self.scene.height += 4


def _runs(points: Array, cell: float) -> list[Array]:
    """The stretches between gaps, without the points that fall in the same small cell as the one before."""
    finite = np.isfinite(points).all(axis=1)
    edges = np.flatnonzero(np.diff(finite, prepend=False, append=False))
    runs = [points[start:stop] for start, stop in edges.reshape(-1, 2)]
    if not cell:
        return runs
    return [run[np.r_[True, np.diff(run // cell, axis=0).any(axis=1)]] for run in runs]
