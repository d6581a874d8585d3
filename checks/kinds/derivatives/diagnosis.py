"""A fault in words: the entry, the region, and whether it is a sign or a constant factor."""

import math

import numpy as np

from ermcheck.checks.kinds.derivatives.faults import Fault, Survey
from ermcheck.checks.kinds.derivatives.kinks import Kink
from ermcheck.checks.kinds.derivatives.pairs import Pair, Probe
from ermcheck.models.risk import Array

MAPPED = 64  # points at which the faulty entry is measured again, to find its region


def mismatch(pair: Pair, fault: Fault) -> str:
    point = fault.line.point
    entry, claimed, numerical = entry_in_words(pair, fault)
    against = (
        f"{pair.source.name} in high precision gives" if pair.is_precise else f"differences of {pair.source.name} give"
    )
    digits = _digits(claimed, numerical)
    verb = {0: "is wrong", 1: "lies below the curvature", -1: "lies above the curvature"}[pair.sign]
    return f"{entry} {verb}: at x = {show(point)} it is {claimed:.{digits}g}, but {against} {numerical:.{digits}g}."


def describe(surveyed: Survey, fault: Fault) -> str:
    pair = surveyed.pair
    sentences = [mismatch(pair, fault)]
    others = np.unique([probe.line.point for probe in surveyed.suspects[:16] + surveyed.probes[:MAPPED]], axis=0)
    lines = [pair.geometry.line(x, fault.line.weights) for x in others]
    mapped = [pair.probe(line) for line in lines if line.room]
    k = fault.component
    gaps = [(pair.excess(probe.claimed, probe.numerical)[k], surveyed.allowance(probe)[k]) for probe in mapped]
    wrong = [probe for probe, (gap, allowed) in zip(mapped, gaps, strict=True) if gap > 2 * allowed]
    # A point counts as right only if a fault of this relative size would have shown there.
    size = abs(fault.claimed - fault.numerical) / max(abs(fault.claimed), abs(fault.numerical))
    right = [
        probe
        for probe, (gap, allowed) in zip(mapped, gaps, strict=True)
        if gap <= allowed < size * (probe.terms[k] or abs(fault.claimed) or abs(fault.numerical)) / 4
    ]
    if len(others) > 1 and wrong:
        sentences.append(_region(fault, wrong, right))
    if not pair.sign and len(wrong) > 2:
        sentences.append(_pattern(surveyed, fault, wrong))
    return " ".join(filter(None, sentences))


def show(vector: Array) -> str:
    shown = [f"{value:.4g}" for value in vector[:6]]
    return f"[{', '.join(shown)}{', …' if len(vector) > 6 else ''}]"


def _digits(a: float, b: float) -> int:
    """Enough significant digits to tell two numbers apart."""
    return int(np.clip(3 - np.log10(abs(a - b) / max(abs(a), abs(b)) + 1e-17), 4, 16))


def entry_in_words(pair: Pair, fault: Fault) -> tuple[str, float, float]:
    """The entry's name, with its claimed and its numerical value."""
    name, weights = pair.claim.name, fault.line.weights
    support = np.flatnonzero(weights)
    i, j = support[0], support[-1]
    tangent = " on the tangent space" if fault.line.turn else ""
    if len(support) == 1:
        if pair.is_third:
            entry = f"{name}[{fault.component}, {i}, {i}]"
        elif len(pair.claim.shape) == 1:
            entry = f"{name}[{i}]"
        else:
            entry = f"{name}[{i if pair.is_quadratic else fault.component}, {i}]"
        unit = weights[i] ** (2 if pair.is_third or pair.is_quadratic else 1)
        return entry + tangent, fault.claimed / unit, fault.numerical / unit
    if len(support) == 2 and pair.order == 2 and not pair.sign:
        # Both diagonal entries passed on their own, so the whole mismatch is the pair's.
        hessian = fault.line.tangent(fault.line.tangent(pair.claim(fault.line.point[None])[0]).T)
        claimed = (hessian[i, j] + hessian[j, i]) / 2
        change = (fault.numerical - fault.claimed) / (2 * weights[i] * weights[j])
        return f"{name}[{i}, {j}]{tangent}", claimed, claimed + change
    length = float(np.linalg.norm(fault.line.direction))
    unit = length ** (2 if pair.is_third or pair.is_quadratic else 1)
    entry = name if pair.is_quadratic or not pair.source.shape else f"Row {fault.component} of {name}"
    return f"{entry} along {show(fault.line.direction / length)}", fault.claimed / unit, fault.numerical / unit


def _region(fault: Fault, wrong: list[Probe], right: list[Probe]) -> str:
    """The range of one coordinate, or of the norm, that best parts the wrong points from the right ones."""
    if len(right) <= len(wrong) / 20:
        return "It is wrong throughout the domain."
    points = np.array([fault.line.point] + [probe.line.point for probe in wrong + right])
    count = len(wrong) + 1
    measures: dict[str, Array] = {}
    for i in [*np.flatnonzero(fault.line.weights)[:2], *range(min(points.shape[1], 16))]:
        measures |= {f"x[{i}]": points[:, i], f"|x[{i}]|": np.abs(points[:, i])}
    if not fault.line.turn:
        measures["‖x‖"] = np.linalg.norm(points, axis=1)

    def intruders(name: str) -> int:
        bad, good = measures[name][:count], measures[name][count:]
        return int(np.sum((bad.min() <= good) & (good <= bad.max())))

    name = min(measures, key=intruders)
    low, high = measures[name][:count].min(), measures[name][:count].max()
    digits = min(_digits(low, high) - 1, 8) if low < high else 6
    span = f"{low:.{digits}g} ≤ {name} ≤ {high:.{digits}g}"
    if intruders(name):
        return f"It is wrong at {len(wrong)} of {len(wrong) + len(right)} points, all with {span}."
    return f"It is wrong at the points tried with {span}, and right at {len(right)} others."


def _pattern(surveyed: Survey, fault: Fault, wrong: list[Probe]) -> str:
    def factor(probes: list[Probe], k: int | slice) -> float | None:
        """The c with claimed = c × numerical at nearly all of these probes, if there is one."""
        claimed, numerical, allowed = (
            np.hstack(column)
            for column in zip(*((p.claimed[k], p.numerical[k], surveyed.allowance(p)[k]) for p in probes), strict=True)
        )
        clear = np.abs(numerical) > 10 * allowed
        if clear.sum() < 3:
            return None
        c = float(np.median(claimed[clear] / numerical[clear]))
        fits = np.abs(claimed - c * numerical) <= 2 * max(1, abs(c)) * allowed + 1e-3 * np.abs((c - 1) * numerical)
        explains = abs(fault.claimed - c * fault.numerical) <= abs(fault.claimed - fault.numerical) / 2
        return c if explains and fits.mean() > 0.9 else None

    whole = factor(surveyed.suspects, slice(None)) if len(fault.line.point) > 1 else None
    c = factor(wrong, fault.component) if whole is None else whole
    subject = "that entry" if whole is None else f"all of {surveyed.pair.claim.name}"
    if c is None:
        return ""
    if abs(c + 1) < 1e-4:
        return f"There, {subject} has the wrong sign."
    if abs(c) < 1e-12:
        return f"There, {subject} is left at zero."
    return f"There, {subject} is off by a constant factor: it is {c:.{_digits(c, 1) - 1}g} times the true value."


def describe_kink(kink: Kink) -> str:
    """Its place, to the digits that the zoom has settled, and the change in the slope of f."""
    length = np.linalg.norm(kink.line.direction)
    place = np.round(kink.point, -math.ceil(math.log10(4 * kink.spacing * length))) + 0.0
    slope = "its slope" if len(place) == 1 else f"its slope along {show(kink.line.direction / length)}"
    return f"at x = {show(place)}, where {slope} changes by {kink.jump / length:.4g}"
