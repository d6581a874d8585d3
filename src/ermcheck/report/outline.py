"""What a report says, in any format: the answer, the surprises, and each claim's numbers in words."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Record = Mapping[str, Any]

# Every verdict has a sign and a word, so that none rests on colour.
SIGNS = {"supported": "✓", "refuted": "✗", "inconclusive": "?", "error": "!", "skipped": "–"}
_URGENCY = ["refuted", "supported", "error", "inconclusive", "skipped"]
_TRIALS = {"derivatives": "Points tried", "forall": "Examples"}
_JUDGES_FIGURES = ("Measured against claimed", "Ratio to the formula")


def number(value: Any, digits: int = 3) -> str:
    if value is None:
        return "–"
    if not isinstance(value, float):
        return f"{value:,}" if type(value) is int else str(value)
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e7 else f"{value + 0.0:.{digits}g}"


def interval(estimate: Record | None) -> str:
    if not estimate:
        return ""
    return f"{number(estimate['value'])} ({number(estimate['low'])} to {number(estimate['high'])})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def facts(claim: Record) -> list[tuple[str, str]]:
    """The rows of a claim's table, without those that do not apply."""
    ranges = "; ".join(f"{name}: {span}" for name, span in claim.get("ranges", {}).items())
    tightness = {True: "tight", False: "loose", None: ""}[claim.get("tight")]
    rarest, tolerance, witness = claim.get("rarest_failure"), claim.get("tolerance"), claim.get("witness")
    rows = [
        ("Range", ranges),
        ("Where", claim.get("where")),
        ("Constant", interval(claim.get("constant"))),
        *(
            (f"Exponent in {name}", f"{interval(exponent['measured'])}; claimed {number(exponent['claimed'])}")
            for name, exponent in claim.get("exponents", {}).items()
        ),
        ("Fit", tightness),
        ("Nearest rival", claim.get("rival")),
        ("Tolerance", tolerance and number(tolerance)),
        ("Rarest visible failure", rarest and f"{100 * rarest:.3g}%"),
        ("Method", claim.get("exhaustive") and "interval bounds, not search"),
        ("Witness", witness and ", ".join(f"{name} = {_short(value)}" for name, value in witness.items())),
        (_TRIALS.get(claim.get("kind", ""), "Replicates"), number(claim.get("replicates") or "")),
    ]
    return [(label, text) for label, text in rows if text]


def _short(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:8]))}{', …' * (len(value) > 8)}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else number(value, 6)


@dataclass(frozen=True)
class Outline:
    """A results document, arranged for a reader."""

    document: Record

    @property
    def claims(self) -> Sequence[Record]:
        return self.document["claims"]

    @property
    def audit(self) -> Record | None:
        return self.document.get("audit")

    @cached_property
    def counts(self) -> dict[str, int]:
        tally = Counter(claim["verdict"] for claim in self.claims)
        return {verdict: tally[verdict] for verdict in SIGNS if tally[verdict]}

    @cached_property
    def papers(self) -> dict[str, list[Record]]:
        papers: dict[str, list[Record]] = {}
        for claim in self.claims:
            papers.setdefault(claim.get("paper") or "Claims", []).append(claim)
        # Those with something to look at come first.
        return dict(sorted(papers.items(), key=lambda paper: not any(claim.get("figures") for claim in paper[1])))

    def is_surprise(self, claim: Record) -> bool:
        """An audit expects nothing, so nothing in it surprises."""
        return not self.audit and claim["verdict"] not in (claim["expected"], "skipped")

    @cached_property
    def surprises(self) -> list[Record]:
        return sorted(filter(self.is_surprise, self.claims), key=lambda claim: _URGENCY.index(claim["verdict"]))

    @property
    def baseline(self) -> Record:
        return self.document.get("baseline") or {}

    @property
    def answer(self) -> str:
        """Does the theory hold?"""
        if self.audit:
            return f"Audit of {counted(self.audit['rows'], 'row')} and {counted(self.audit['features'], 'feature')}"
        checked = len(self.claims) - self.counts.get("skipped", 0)
        kinds = Counter(claim["verdict"] for claim in self.surprises)
        of = f"of {counted(checked, 'claim')}"
        if opposite := kinds["refuted"] + kinds["supported"]:
            return f"{opposite} {of} did not come out as expected"
        if self.baseline.get("moved"):
            return f"{len({change['id'] for change in self.baseline['moved']})} {of} moved since the baseline"
        if kinds["error"]:
            return f"{kinds['error']} {of} could not be checked"
        if kinds["inconclusive"]:
            return f"No claim failed, but {kinds['inconclusive']} of {checked} stayed inconclusive"
        if checked > 1:
            return f"All {checked} claims came out as expected"
        return "The claim came out as expected" if checked else "No claim was checked"

    @property
    def sentences(self) -> list[str]:
        """What follows the answer."""
        if self.audit:
            return list(self.audit.get("summary", []))
        twins = [twin["verdict"] for claim in self.claims for twin in claim.get("twins", [])]
        known = sum(claim["verdict"] == claim["expected"] == "refuted" for claim in self.claims)
        sentences = [
            known and f"{counted(known, 'claim')} known to be false {'was' if known == 1 else 'were'} refuted.",
            twins and f"False twins, which test each check's power: {twins.count('refuted')} of {len(twins)} refuted.",
            "A verdict is evidence about its stated range, not proof.",
        ]
        return [" ".join(sentence for sentence in sentences if isinstance(sentence, str))]

    @cached_property
    def errata(self) -> dict[str, dict[str, Record]]:
        """For each slip, its claims as `printed` and as `corrected`."""
        errata: dict[str, dict[str, Record]] = {}
        for claim in self.claims:
            stem, _, version = claim["id"].rpartition(".")
            if version in ("printed", "corrected"):
                errata.setdefault(stem, {})[version] = claim
        return errata

    @cached_property
    def gallery(self) -> list[tuple[Record, Record]]:
        """Landscapes and the papers' own figures, each with its claim."""
        pairs = [(claim, figure) for claim in self.claims for figure in claim.get("figures", [])]
        return [(claim, figure) for claim, figure in pairs if figure["title"] not in _JUDGES_FIGURES]

    @property
    def provenance(self) -> list[tuple[str, str]]:
        document = self.document
        rows = [
            ("Seed", str(document["seed"])),
            ("Profile", document.get("profile")),
            ("Created", document.get("created")),
            ("Commit", document.get("commit")),
            ("Time", document.get("seconds") and f"{number(float(document['seconds']))} s"),
            ("Versions", ", ".join(f"{name} {version}" for name, version in document.get("versions", {}).items())),
        ]
        return [(label, text) for label, text in rows if text]
