"""Reports pytest's results to specrun, in a file beside this one."""

from __future__ import annotations

import json
import os
import time
from pathlib import Path
from typing import Any

import pytest

HERE = Path(__file__).parent
# Of a test's setup, call, subtests and teardown, the one that comes last here decides.
RANKS = ["passed", "flaky", "expected-failure", "skipped", "failed"]


def pytest_configure(config: pytest.Config) -> None:
    # A pytest that a test starts is not part of the suite, and xdist's workers report through their parent.
    others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name not in ("", __name__)]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Reporter(config))


def verdict(report: Any) -> tuple[str, str]:
    if report.outcome == "rerun":
        return "flaky", report.longreprtext
    if report.failed:
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
        return "failed", f"{crash}\n\n{report.longreprtext}".strip()
    if hasattr(report, "wasxfail"):
        return "expected-failure", report.wasxfail
    if report.skipped:
        reason = str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)
        return "skipped", reason.replace("Skipped: ", "", 1)
    return "passed", ""


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.root = config.rootpath
        self.file = HERE / f"{time.time_ns()}-{os.getpid()}.jsonl"
        self.file.touch()
        names = HERE / "files"
        self.wanted = {os.path.abspath(name) for name in names.read_text("utf-8").splitlines()} if names.exists() else set()
        self.tests: dict[str, dict[str, Any]] = {}
        self.paths: dict[str, str] = {}
        self.unfinished: dict[str, None] = {}
        self.errors: list[str] = []

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # As arguments, the files would run even where the project's own settings leave them out.
        is_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
        return True if self.wanted and is_module and str(collection_path) not in self.wanted else None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.note(report.nodeid, *verdict(report))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # Nor are our options for a pytest that a test starts. Workers need them, and their parent collects nothing.
        ours = " --continue-on-collection-errors --maxfail=0 "
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("PYTEST_ADDOPTS", "").partition(ours)[0]
        self.unfinished = dict.fromkeys(item.nodeid for item in session.items)
        self.paths = {item.nodeid: str(item.path) for item in session.items}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.unfinished.update(dict.fromkeys(name for name in ids if name not in self.tests))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        status, message = verdict(report)
        test = self.note(report.nodeid, status, message)
        source, line, _ = report.location
        if line is not None and line >= 0 and report.nodeid.startswith(source):
            test["line"] = line + 1
        # A subtest's report has a context, and comes before its test has ended.
        if status != "flaky" and (report.when == "call" or status != "passed") and not hasattr(report, "context"):
            self.unfinished.pop(report.nodeid, None)

    def pytest_internalerror(self, excrepr: object) -> None:
        self.errors.append(str(excrepr))

    def pytest_unconfigure(self) -> None:
        for name in self.unfinished:
            self.note(name, "failed", "it did not finish, since pytest stopped early")
        lines = [*({"test": test} for test in self.tests.values()), *({"error": text} for text in self.errors), {"end": True}]
        with self.file.open("w", encoding="utf-8", errors="replace") as file:
            file.writelines(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)

    def note(self, name: str, status: str, message: str) -> dict[str, Any]:
        test = self.tests.get(name)
        if test is None:
            path, _, rest = name.partition("::")
            rest, bracket, case = rest.partition("[")
            titles = rest.split("::") if rest else []
            if titles:
                titles[-1] += bracket + case
            file = self.paths.get(name) or str(self.root / path)
            test = self.tests[name] = {"file": file, "titles": titles, "status": "passed"}
        if RANKS.index(status) > RANKS.index(test["status"]):
            test.update(status=status, message=message)
        return test
