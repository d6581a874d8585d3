"""The two figures of a rate: measured against claimed, and their ratio."""

import numpy as np

from ermcheck.checks.claims.scales import describe
from ermcheck.checks.figures import Curve, Figure
from ermcheck.checks.judges.rates import RateJudge

_PATHS_DRAWN = 4


def rate_figures(judge: RateJudge) -> list[Figure]:
    order = {"refuted": 0, "stuck": 1}
    trials = sorted(judge.trials, key=lambda trial: order.get(trial.state, 2))
    trials = [t for t in trials if t.ratio is trials[0].ratio and all(site.count for site in t.sites)]
    # One path for each direction first, so that a few curves show every way to the limit.
    firsts = {repr(trial.path.speeds): trial for trial in reversed(trials)}
    shown = [*dict.fromkeys([*trials[:1], *firsts.values(), *trials])][:_PATHS_DRAWN]
    if not shown:
        return []
    names = {trial.path.fastest for trial in shown}
    x_label = shown[0].path.fastest if len(names) == 1 else "growth of the path's fastest scale"
    measured, ratios = [], []
    for trial in shown:
        x = [site.at[x_label] for site in trial.sites] if len(names) == 1 else np.exp(trial.path.distances)
        y, error, claimed = np.array(
            [(r.estimate, r.error, r.claimed) for r in map(trial.ratio.reading, trial.sites)]
        ).T
        spread = np.exp(1.96 * np.divide(error, y, out=np.zeros_like(y), where=y > 0))
        y = np.where(y > 0, y, np.nan)
        first, last = (judge.space.varying(trial.sites[i].at) for i in (0, -1))
        label = ", ".join(
            describe({name: value}) + ("" if value == last[name] else f" → {last[name]:,}")
            for name, value in first.items()
        )
        measured += [
            Curve(label, x, y, y / spread, y * spread, group=label),
            Curve("", x, claimed * np.nan_to_num(y[3] / claimed[3], nan=1), style="dashed", group=label),
        ]
        ratios.append(Curve(label, x, y / claimed, y / claimed / spread, y / claimed * spread))
    ratio = shown[0].ratio
    caption = f"Dashed: {ratio.formula.text}, matched at the middle of each path. Bands are 95% intervals."
    return [
        Figure("Measured against claimed", x_label, str(ratio.side.band), measured, None, True, True, caption),
        Figure("Ratio to the formula", x_label, "measured / claimed", ratios, None, True, True),
    ]
