"""An earlier run's results, as the standard that a new run is held to."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ermcheck.checks.results import Reading
from ermcheck.results_file import Document, read_document


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._claims = {claim["id"]: claim for claim in read_document(path)["claims"]}

    def _earlier(self, name: str) -> Document | None:
        """A claim's record, followed through a change in its file's name."""
        if name in self._claims:
            return self._claims[name]
        namesakes = [old for id_, old in self._claims.items() if id_.partition(".")[2] == name.partition(".")[2]]
        # While the old file is still here, the namesake is another claim.
        files = [str(old.get("paper")) for old in namesakes]
        is_moved = len(files) == 1 and files[0].endswith(".py") and not any(Path().glob(f"**/{files[0]}"))
        return namesakes[0] if is_moved else None

    def readings(self, names: Iterable[str]) -> dict[str, list[Reading]]:
        earlier = {name: (self._earlier(name) or {}).get("readings", ()) for name in names}
        return {
            name: [Reading(**reading) for reading in readings if None not in reading.values()]
            for name, readings in earlier.items()
            if readings
        }

    def changes(self, claim: Document) -> list[str]:
        """What has moved in one claim, given as its record."""
        before, after = (self._earlier(claim["id"]) or claim)["verdict"], claim["verdict"]
        # Data that is missing on one machine says nothing about the code.
        differs = before != after and "skipped" not in (before, after)
        return [f"its verdict went from {before} to {after}"] * differs + claim["moved"]

    def compare(self, claims: Sequence[Document]) -> Document:
        earlier = {claim["id"]: self._earlier(claim["id"]) for claim in claims}
        followed = {old["id"] for old in earlier.values() if old}
        return {
            "moved": [{"id": claim["id"], "message": change} for claim in claims for change in self.changes(claim)],
            "new": [name for name, old in earlier.items() if not old],
            "vanished": [name for name in self._claims if name not in followed],
        }
