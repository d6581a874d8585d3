"""The whole hearing of a claim: health checks, its judge, its twins, its figure and its baseline."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ermcheck.checks.claims.claim import Claim, Profile
from ermcheck.checks.claims.description import description, read_space
from ermcheck.checks.claims.space import Space
from ermcheck.checks.claims.sweeps import Sweep
from ermcheck.checks.execution.tasks import Failure, Measurement
from ermcheck.checks.judges.bound_findings import judge_bound
from ermcheck.checks.judges.direct import judge_derivatives, judge_forall
from ermcheck.checks.judges.experiments import draw_figure, run_sweep
from ermcheck.checks.judges.health import fixed_draw, require_repeatable, rounding_residue
from ermcheck.checks.judges.rate_findings import judge_rate
from ermcheck.checks.judges.regression import compare_with_baseline
from ermcheck.checks.judges.rounds import Evidence, Judge
from ermcheck.checks.results import Configuration, Reading, Result, Verdict

_TIME_REMEDY = "Allow more time, or cap the claim's replicates."
# A message that opens with one of these gets a capital; any other opens with a name from the claim.
_OPENERS = ("the", "a", "at", "it", "its", "cannot", "say", "unknown")


class Court:
    """Hears the claims of one run."""

    def __init__(
        self,
        claims: Mapping[str, Claim],
        seed: int,
        profile: Profile,
        at: Configuration | None,
        baselines: Mapping[str, Sequence[Reading]],
    ) -> None:
        self._claims, self._seed, self._profile, self._at, self._baselines = claims, seed, profile, at, baselines
        self._measurements: dict[str, Measurement] = {}
        # Keys are given out now, in the order of the claims, so that a resumed run gives the same ones.
        self._keys: dict[int, str] = {}
        for name, claim in claims.items():
            twins = list(claim.twins.values()) if isinstance(claim.twins, Mapping) else []
            functions = [
                claim.function,
                *(getattr(t, "function", None) for t in twins),
                getattr(claim.figure, "measure", None),
            ]
            for number, function in enumerate(functions):
                self._keys.setdefault(id(function), f"{name}/{number}")

    def hear(self, name: str) -> Judge[Result]:
        claim = self._claims[name].under(self._profile)
        result = yield from self._judge(name, claim, brief=False)
        if result.verdict in (Verdict.ERROR, Verdict.SKIPPED) or result.remedy == _TIME_REMEDY or self._at is not None:
            return result
        twins = []
        for label, twin in claim.twin_claims().items():
            twins.append((yield from self._judge(f"{name}.{label}", twin.under(self._profile), brief=True)))
        result = _with_twins(result, twins)
        try:
            return replace(result, figures=[*(yield from self._figures(name, claim.figure)), *result.figures])
        except Exception as error:
            return _failed(result, error, "Its figure failed: ")

    def _judge(self, name: str, claim: Claim, brief: bool) -> Judge[Result]:
        fields: dict[str, Any] = {
            "id": name,
            "kind": claim.kind,
            "statement": str(claim.statement),
            "source": str(claim.source),
        }
        try:
            space = read_space(claim)
            fields["expected"] = Verdict(claim.expect)
            fields |= description(claim, space)
            evidence = Evidence(claim, space, self._measurement(name, claim.function, space))
            result = yield from self._find(name, evidence, brief)
            if name in self._baselines and claim.kind in ("rate", "bound"):
                baseline, claims = self._baselines[name], len(self._baselines)
                moved = yield from compare_with_baseline(replace(evidence, sites={}), baseline, claims)
                result = replace(result, moved=moved)
        except Exception as error:
            result = _failed(Result(Verdict.ERROR, ""), error)
        witness = result.witness if result.is_replayable else None
        return replace(result, **fields, replay="" if brief else self._replay(name, witness))

    def _find(self, name: str, evidence: Evidence, brief: bool) -> Judge[Result]:
        kind = evidence.claim.kind
        if kind in ("forall", "derivatives"):
            return (yield from (judge_forall if kind == "forall" else judge_derivatives)(evidence, self._at, name))
        at = None if self._at is None else evidence.space.complete(self._at)
        result = yield from (judge_rate if kind == "rate" else judge_bound)(evidence, at, brief)
        yield from require_repeatable(evidence)
        if result.verdict != Verdict.ERROR and (doubt := fixed_draw(evidence) or rounding_residue(evidence)):
            result = Result(Verdict.INCONCLUSIVE, *doubt)
        return replace(result, replicates=evidence.replicates, readings=() if brief else result.readings)

    def _figures(self, name: str, figure: Any) -> Judge[Sequence[Any]]:
        if figure is None:
            return []
        if isinstance(figure, Sweep):
            return (yield from run_sweep(figure, self._profile, partial(self._measurement, f"{name}/figure")))
        return (yield from draw_figure(Measurement(name, figure, {}, self._seed)))

    def _measurement(self, name: str, function: Callable[..., Any], space: Space) -> Measurement:
        objects = {
            scale: choices.values
            for scale, choices in space.choices.items()
            if any(label is not value for label, value in choices.values.items())
        }
        # Two claims may give one function different objects under the same label, so those share nothing.
        key = self._keys[id(function)] + (f"/{name}" if objects else "")
        return self._measurements.setdefault(key, Measurement(key, function, objects, self._seed))

    def _replay(self, name: str, witness: Configuration | None) -> str:
        options = [f"seed={self._seed}"]
        options += [f"at={dict(witness)!r}"] if witness else []
        options += [f"profile={self._profile!r}"] if self._profile != "default" else []
        return f"{name}.check({', '.join(options)})"


def _with_twins(result: Result, twins: Sequence[Result]) -> Result:
    result = replace(result, twins=twins)
    if (broken := next((twin for twin in twins if twin.verdict == Verdict.ERROR), None)) is not None:
        return replace(result, verdict=Verdict.ERROR, summary=f"The twin {broken.id} failed. {broken.summary}")
    survivor = next((twin for twin in twins if twin.verdict != Verdict.REFUTED), None)
    if survivor is None or result.verdict != Verdict.SUPPORTED:
        return result
    summary = f"The claim passed, but its false twin {survivor.id} was not refuted, so the check had no power."
    remedy = survivor.remedy or "Widen the range until the twin fails, or check that the twin is false."
    return replace(result, verdict=Verdict.INCONCLUSIVE, summary=f"{summary} {survivor.summary}", remedy=remedy)


def _failed(result: Result, error: Exception, lead: str = "") -> Result:
    failure = Failure.from_error(error)
    message = failure.message.rstrip(".")
    message = message if message.split(" ")[0] not in _OPENERS or lead else message[0].upper() + message[1:]
    remedy = _TIME_REMEDY if failure.verdict == Verdict.INCONCLUSIVE else ""
    return replace(result, verdict=failure.verdict, summary=f"{lead}{message}.", remedy=remedy)
