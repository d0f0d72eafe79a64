"""The work of the row `suites`: criteria that stand on a project's own tests."""

import sys
from pathlib import Path

from tools import HOME, Command, call

PYTEST = "pytest==9.2.0"


def pytest() -> Path:
    program = HOME / "pytest/bin/pytest"
    if not program.exists():
        call(sys.executable, "-m", "venv", HOME / "pytest")
        call(HOME / "pytest/bin/pip", "install", PYTEST)
    return program


def write_spec(folder: Path, suite: str, selectors: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "specrun.yaml").write_text(f"suites:\n  it: {{ {suite} }}\n")
    (folder / "a.md").write_text("".join(f"```tests criterion\n{each}\n```\n\n" for each in selectors))


def on_a_suite(specrun: Path, criteria: int, folder: Path) -> dict[str, Command]:
    """Criteria that each select four tests of 5 ms, and the same suite alone."""
    program = pytest()
    write_spec(folder, f"runner: pytest, run: '{program}'", [f"TestGroup{n}" for n in range(criteria)])
    tests = "".join(f"    def test_{n}(self):\n        time.sleep(0.005)\n" for n in range(4))
    groups = "".join(f"class TestGroup{n}:\n{tests}" for n in range(criteria))
    (folder / "test_all.py").write_text("import time\n" + groups)
    return {
        "specrun": Command([str(specrun), "run"], folder, prints=f"{criteria} passed"),
        "the suite alone": Command([str(program)], folder, prints=f"{4 * criteria} passed"),
    }


def on_a_report(specrun: Path, selectors: int, folder: Path) -> dict[str, Command]:
    """Criteria on a JUnit report with a hundred tests for each. Every tenth selector has a `*`."""
    chosen = [f"tests.group{n} > test_{n}_{'*' if n % 10 == 0 else 7}" for n in range(selectors)]
    write_spec(folder, """run: 'cp report.xml "$SPECRUN_JUNIT"'""", chosen)
    cases = (
        f'<testcase classname="tests.group{group}" name="test_{group}_{n}" time="0.001"/>\n'
        for group in range(selectors)
        for n in range(100)
    )
    (folder / "report.xml").write_text(f"<testsuite>\n{''.join(cases)}</testsuite>\n")
    return {"specrun": Command([str(specrun), "run"], folder, prints=f"{selectors} passed")}
