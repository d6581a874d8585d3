"""Claims as pytest items."""

import json
import os
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from ermcheck.baseline import Baseline
from ermcheck.catalogue import Entry, claims_in, papers
from ermcheck.checks.execution.run import Run
from ermcheck.checks.results import Result, Verdict
from ermcheck.executors import Workers
from ermcheck.models.errors import InputError
from ermcheck.output import REPORT, OutputFolder
from ermcheck.replay import with_command
from ermcheck.results_file import Document, make_document, record

_PLUGIN = "ermcheck-session"


class ClaimSession:
    """The options of one pytest run, and the records of its claims."""

    def __init__(self, config: pytest.Config) -> None:
        self._option = config.option
        self._records: list[Document] = []
        self._began = time.perf_counter()
        self._held = ExitStack()
        config.add_cleanup(self._held.close)
        baseline, report = self._option.ermcheck_baseline, self._option.ermcheck_report
        try:
            self.baseline = baseline and Baseline(baseline)
            # Under xdist the records come back to the controller, which alone writes.
            writes = report and not hasattr(config, "workerinput")
            self._folder = self._held.enter_context(OutputFolder(report, baseline)) if writes else None
        except InputError as error:
            raise pytest.UsageError(f"ermcheck: {error}") from None

    @cached_property
    def _executor(self) -> Workers | None:
        jobs = self._option.ermcheck_jobs
        return self._held.enter_context(Workers(jobs)) if jobs != 1 else None

    def check(self, name: str, entry: Entry) -> Result:
        seed, profile = self._option.ermcheck_seed, self._option.ermcheck_profile
        readings = self.baseline.readings([name]) if self.baseline else None
        run = Run({name: entry.claim}, seed=seed, profile=profile, executor=self._executor, baselines=readings)
        return with_command(run.results()[0], entry.target, seed, profile)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if text := getattr(report, "ermcheck_record", None):
            self._records.append(json.loads(text))

    def pytest_sessionfinish(self) -> None:
        if self._folder and self._records:
            records = sorted(self._records, key=lambda claim: claim["id"])
            seed, profile = self._option.ermcheck_seed, self._option.ermcheck_profile
            comparison = self.baseline and self.baseline.compare(records)
            seconds = time.perf_counter() - self._began
            self._folder.finish(make_document(records, seed, profile, seconds, baseline=comparison))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        report = yield
        if isinstance(item, ClaimItem) and call.when == "call" and item.record:
            report.ermcheck_record = json.dumps(item.record)
        return report

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.baseline:
            comparison = self.baseline.compare(self._records)
            for kind in filter(comparison.get, ("new", "vanished")):
                terminalreporter.write_line(f"ermcheck: {kind} since the baseline: {', '.join(comparison[kind])}")
        if self._folder and self._records:
            terminalreporter.write_line(f"ermcheck report: {self._folder.path / REPORT}")


def session_of(config: pytest.Config) -> ClaimSession:
    if not config.pluginmanager.has_plugin(_PLUGIN):
        config.pluginmanager.register(ClaimSession(config), _PLUGIN)
    session = config.pluginmanager.get_plugin(_PLUGIN)
    assert isinstance(session, ClaimSession)
    return session


class ClaimItem(pytest.Item):
    def __init__(self, *, claim_id: str, entry: Entry, **node: Any) -> None:
        super().__init__(**node)
        self._claim_id, self._entry = claim_id, entry
        self.record: Document | None = None
        self.add_marker("ermcheck")
        for mark in (
            mark for holder in (entry.claim, entry.claim.function) for mark in getattr(holder, "pytestmark", ())
        ):
            self.add_marker(getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs))
        self.extra_keyword_matches.add(claim_id)

    def runtest(self) -> None:
        session = session_of(self.config)
        result = session.check(self._claim_id, self._entry)
        self.record = record(result, self._entry.origin)
        self.user_properties += [("verdict", str(result.verdict)), ("replay", result.replay)]
        if result.verdict == Verdict.SKIPPED:
            pytest.skip(result.summary)
        changes = session.baseline.changes(self.record) if session.baseline else []
        if not result or changes:
            unsaid = [f"Since the baseline, {change}." for change in changes if change not in result.moved]
            pytest.fail("\n  ".join([str(result), *unsaid]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        code = getattr(self._entry.claim.function, "__code__", None)
        return self.path, code.co_firstlineno - 1 if code and code.co_filename == str(self.path) else 0, self.name


def collect(collector: pytest.Collector, name: str, value: Any) -> list[pytest.Item]:
    """An item for each claim in one variable, under the id that the command line gives it."""
    path = collector.path
    paper = papers().get(path.parent.name) if path.parent.parent.name == "theory" else None
    items: list[pytest.Item] = []
    for own, claim in claims_in({name: value}):
        label = f"{collector.name}.{own}" if isinstance(collector, pytest.Class) else own
        if paper:
            claim_id = f"{path.parent.name}.{path.stem}.{label}"
            entry = Entry(claim, getattr(paper, "TITLE", path.parent.name), claim_id)
        else:
            claim_id, entry = f"{path.stem}.{label}", Entry(claim, path.name, f"{os.path.relpath(path)}::{label}")
        items.append(ClaimItem.from_parent(collector, name=own, claim_id=claim_id, entry=entry))
    return items
