"""An earlier run's results, as the standard that a new run is held to."""

from collections.abc import Sequence
from pathlib import Path

from ermcheck.checks.results import Reading
from ermcheck.results_file import Document, read_document


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._claims = {claim["id"]: claim for claim in read_document(path)["claims"]}
        self.readings = {
            name: [Reading(**reading) for reading in claim["readings"] if None not in reading.values()]
            for name, claim in self._claims.items()
            if claim.get("readings")
        }

    def changes(self, claim: Document) -> list[str]:
        """What has moved in one claim, given as its record."""
        before, after = self._claims.get(claim["id"], claim)["verdict"], claim["verdict"]
        # Data that is missing on one machine says nothing about the code.
        differs = before != after and "skipped" not in (before, after)
        return [f"its verdict went from {before} to {after}"] * differs + claim["moved"]

    def compare(self, claims: Sequence[Document]) -> Document:
        ids = [claim["id"] for claim in claims]
        return {
            "moved": [{"id": claim["id"], "message": change} for claim in claims for change in self.changes(claim)],
            "new": [name for name in ids if name not in self._claims],
            "vanished": [name for name in self._claims if name not in ids],
        }
