"""The judge of rates: which paths to try, and where to spend replicates until they are settled."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from ermcheck.checks.claims.space import Formula
from ermcheck.checks.judges.draws import draw_fractions
from ermcheck.checks.judges.paths import SHORTEST, Path, Region
from ermcheck.checks.judges.precision import too_vague
from ermcheck.checks.judges.ratios import Ratio
from ermcheck.checks.judges.reviews import TAIL_REPLICATES, fewest_replicates, may_be_crossing_over, review, wild_share
from ermcheck.checks.judges.rounds import Evidence, Judge, Site
from ermcheck.checks.judges.statistics import MIDDLE_BAND, TAIL_BAND, UPPER_BAND, Band, Side
from ermcheck.checks.judges.trials import Trial
from ermcheck.checks.results import Configuration
from ermcheck.models.errors import InputError

MAX_LIMITS = 5
MAX_CHOICES = 64
_DRAWN_PATHS = 2


def sides(relation: str, statistic: str | float | None) -> list[Side]:
    if statistic is None:
        upper, lower = UPPER_BAND, MIDDLE_BAND
    elif statistic == "mean":
        upper = lower = Band(0, 1)
    elif isinstance(statistic, float) and 0 < statistic < 1:
        reach = min(0.05, statistic / 2, (1 - statistic) / 2)
        upper = lower = Band(statistic - reach, statistic + reach)
    else:
        raise InputError(f"statistic={statistic!r} is neither 'mean' nor a quantile between 0 and 1")
    return {"<=": [Side(1, upper)], ">=": [Side(-1, lower)], "~": [Side(1, upper), Side(-1, lower)]}[relation]


class RateJudge:
    caution = 1.0  # scales the standard errors that each test asks for

    def __init__(self, evidence: Evidence, formula: Formula) -> None:
        self.evidence, self.space, claim = evidence, evidence.space, evidence.claim
        self.ratios = [Ratio(formula, side, self.caution) for side in sides(claim.relation, claim.statistic)]
        self.trials: list[Trial] = []
        self.saw_tails = False
        limits = {name: scale for name, scale in self.space.ranges.items() if scale.is_limit}
        if not 0 < len(limits) <= MAX_LIMITS:
            raise InputError(
                f"a rate needs 1 to {MAX_LIMITS} ranges such as n=(100, 10_000), and has {len(limits)}"
                + ("" if limits else "; a list holds choices, which have no limit")
            )
        for name, scale in limits.items():
            if not scale.is_positive:
                raise InputError(f"{name} runs from {scale}, but a rate is judged in log scale: both ends must be > 0")
        self.limits = {name: s for name, s in limits.items() if abs(math.log(s.end / s.start)) >= SHORTEST}
        self.too_short = [name for name in limits if name not in self.limits]
        self._regions: dict[str, Region] = {}

    @property
    def refutation(self) -> Trial | None:
        return next((trial for trial in self.trials if trial.state == "refuted"), None)

    def judge(self) -> Judge[None]:
        self._plan()
        yield from self._settle()
        for step in (self._climb, self._seek_plateau, self._look_at_tails, self._sharpen_constant, self._reconsider):
            if self.trials and not self.refutation:
                yield from step()

    def judge_paths_to(self, at: Configuration, directions: Iterable[tuple[float, ...]] | None = None) -> Judge[None]:
        """Look only for a refutation, on the paths that end at one configuration."""
        yield from self.evidence.fill([self.evidence.site(at)], 64)
        if self.limits:
            region = self._region(at)
            self._add(region, region.paths_to(at, directions or map(tuple, region.directions)))
            yield from self._settle(refute_only=True)
            if self.trials and not self.refutation:
                yield from self._look_at_tails()

    def _held(self, at: Configuration) -> Configuration:
        return {name: at[name] for name in self.space.scales if name not in self.limits}

    def _region(self, at: Configuration) -> Region:
        held = self._held(at)
        if repr(held) not in self._regions:
            self._regions[repr(held)] = Region(self.space, self.limits, held)
        return self._regions[repr(held)]

    def _plan(self) -> None:
        if not self.limits:
            return
        space, name = self.space, self.evidence.plan_name
        labels = [list(scale.values) for scale in space.choices.values()]
        if (count := math.prod(map(len, labels))) > MAX_CHOICES:
            raise InputError(f"the lists of choices make {count:,} combinations; the limit is {MAX_CHOICES}")
        free = {label: scale for label, scale in space.ranges.items() if label not in self.limits}
        # The scales that are no limit take both ends of their ranges, and values that Hypothesis draws.
        settings = [*draw_fractions(6 if free else 0, len(free), f"{name} held")] or [np.empty(0)]
        if free:
            settings[1:3] = [np.ones(len(free)), np.zeros(len(free))]
        drawn = draw_fractions(_DRAWN_PATHS * (len(self.limits) > 1), len(self.limits) + 1, f"{name} paths")
        for combination in itertools.product(*labels):
            regions = [
                self._region(
                    dict(zip(space.choices, combination, strict=True))
                    | {label: scale.at(x) for (label, scale), x in zip(free.items(), setting.tolist(), strict=True)}
                )
                for setting in settings
            ]
            plans = [(region, self._paths(region, drawn)) for region in regions if len(region.anchors)]
            plans = [(region, paths) for region, paths in plans if paths]
            for turn in range(max(len(plans), *(len(paths) for _, paths in plans)) if plans else 0):
                region, paths = plans[turn % len(plans)]
                self._add(region, [paths[turn % len(paths)]])
            # A fault may need both one end of such a range and one direction. A costly claim cannot afford each pair.
            for region in regions[1:3] if self.evidence.claim.replicates is None else ():
                if len(region.anchors):
                    self._add(region, [path for path in region.main_paths() if path.is_extreme])
        if not any(len(region.anchors) for region in self._regions.values()):
            raise space.no_room()

    @staticmethod
    def _paths(region: Region, drawn: np.ndarray) -> list[Path]:
        paths = region.main_paths()
        return paths and paths + [path for fractions in drawn for path in region.drawn_path(fractions)]

    def _add(self, region: Region, paths: Iterable[Path], ratios: Sequence[Ratio] = ()) -> None:
        for path, ratio in itertools.product(paths, ratios or self.ratios):
            sites = [self.evidence.site(rung) for rung in path.rungs]
            for site in sites:
                ratio.claimed(site)
            if not any(trial.sites == sites and trial.ratio is ratio for trial in self.trials):
                self.trials.append(Trial(path, region, sites, ratio))

    def _settle(self, refute_only: bool = False) -> Judge[None]:
        evidence, cap = self.evidence, self.evidence.cap
        while True:
            # The far ends go first: they take longest, and are the likeliest not to fit in memory.
            yield from evidence.grow({s: fewest_replicates(t.ratio, cap) for t in self.trials for s in t.sites[::-1]})
            before, lonely, wanted = [trial.state for trial in self.trials], [], dict[Site, int]()
            for trial in (trial for trial in self.trials if trial.state in ("open", "stuck")):
                peers = [other for other in self.trials if other.region is trial.region and other.ratio is trial.ratio]
                trial.state, sites = review(trial, peers, evidence, refute_only)
                if trial.state == "refuted":
                    return
                wanted |= {site: max(2 * site.count, fewest_replicates(trial.ratio, cap)) for site in sites}
                if len(peers) <= 2 <= len(self.limits) and not refute_only and may_be_crossing_over(trial, evidence):
                    lonely.append(trial.region)
            # A crossover is judged against the paths that share its held scales.
            for region in lonely:
                self._add(region, region.main_paths())
            if not (yield from evidence.grow(wanted)) and before == [trial.state for trial in self.trials]:
                return

    def _climb(self) -> Judge[None]:
        """A ridge can cross every path so far. Try the paths that end on the highest ratio seen."""
        if len(self.limits) == 1:
            return
        for ratio in self.ratios:
            places = {site: trial.region for trial in self.trials if trial.ratio is ratio for site in trial.sites}
            peak = max(places, key=ratio.surely_above)
            region = places[peak]
            near = [ratio.log(site)[0] for site in places if places[site] is region and region.is_near(site.at)]
            if near and ratio.surely_above(peak) > max(near) + 0.1:
                self._add(region, region.paths_to(peak.at, region.extremes), [ratio])
        yield from self._settle()

    def _seek_plateau(self) -> Judge[None]:
        """A path that is stuck may be climbing to a level that no other path has shown. Look where it is highest."""
        stuck = {(trial.region, trial.ratio) for trial in self.trials if trial.state == "stuck"}
        count = len(self.trials)
        for trial in self.trials[:count] if len(self.limits) > 1 else ():
            if (trial.region, trial.ratio) in stuck:
                stuck.remove((trial.region, trial.ratio))
                sites = [self.evidence.site(at) for at in trial.region.near_half()]
                yield from self.evidence.fill(sites, 16 * fewest_replicates(trial.ratio, self.evidence.cap))
                for site in sorted(sites, key=trial.ratio.surely_above)[-2:]:
                    self._add(trial.region, trial.region.paths_through(site.at), [trial.ratio])
        yield from self._settle()
        # They were only witnesses, so one that is stuck itself does not count against the claim.
        self.trials[count:] = [trial for trial in self.trials[count:] if trial.state != "stuck"]

    def _look_at_tails(self) -> Judge[None]:
        """A failure of a few percent lies above the main band. The tail band may refute, and never blocks."""
        band = self.ratios[0].side.band
        if not (band == UPPER_BAND or band.is_mean) or self.evidence.cap < TAIL_REPLICATES:
            return
        trials = [trial for trial in self.trials if trial.ratio is self.ratios[0]]
        far_sites = list(dict.fromkeys(site for trial in trials for site in trial.sites[3:]))
        yield from self.evidence.fill(far_sites, math.ceil(TAIL_REPLICATES / len(far_sites)))
        if band.is_mean:
            return
        self.saw_tails = True
        shares = {trial: np.mean([wild_share(site) for site in trial.sites[4:]]) for trial in trials}
        tail, count = Ratio(self.ratios[0].formula, Side(1, TAIL_BAND)), len(self.trials)
        for trial in sorted(trials, key=lambda trial: -shares[trial])[:3]:
            if shares[trial] > 0.008:
                self._add(trial.region, [trial.path], [tail])
        settled, self.trials = self.trials[:count], self.trials[count:]
        yield from self._settle(refute_only=True)
        self.trials = settled + [trial for trial in self.trials if trial.state == "refuted"]

    def _reconsider(self) -> Judge[None]:
        """Replicates that came after a path was settled may speak against it."""
        for trial in self.trials:
            slope, error = trial.ratio.of(trial.far)
            is_doubtful = trial.loses_rare_mass or any(map(trial.ratio.is_unreliable, trial.sites[3:]))
            if trial.state == "flat" and (is_doubtful or trial.flat_slope < slope < math.inf or 0.3 < error < math.inf):
                trial.state = "open"
        yield from self._settle()

    def _sharpen_constant(self) -> Judge[None]:
        """Leave a constant that is worth quoting, and enough replicates for a later run to be compared with."""
        ratio = self.ratios[0]
        while logs := {s: ratio.log(s) for s in self.evidence.sites.values() if s.count and not ratio.is_zero(s)}:
            best, best_error = max(logs.values(), key=lambda log: log[0] - 3 * log[1])
            vague = [site for site, (y, error) in logs.items() if y + 2 * error > best + 2 * best_error + 0.15]
            vague += too_vague(self.space, {site: error**-2 for site, (_, error) in logs.items()})
            if not (yield from self.evidence.grow({site: 2 * site.count for site in vague})):
                return
