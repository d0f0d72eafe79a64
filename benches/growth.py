"""The work of the row `growth`: each job at a usual size and at a far larger one."""

import json
from collections.abc import Callable
from pathlib import Path

from measure import run

from tools import Command


def project(folder: Path, blocks: str) -> Path:
    folder.mkdir(parents=True)
    (folder / "specrun.yaml").touch()
    (folder / "a.md").write_text(f"## REQ-1: One\n\n{blocks}")
    return folder


def status(specrun: str, count: int, folder: Path) -> Command:
    project(folder, "```sh criterion\ntest -f a.md\n```\n\n" * count)
    run(Command([specrun, "--record"], folder))
    return Command([specrun, "status"], folder, prints=f"{count} passed")


def with_records(specrun: str, count: int, folder: Path) -> Path:
    """A project with an open goal, 30 criteria and so many recorded runs. It is made once for both its rows."""
    folder = folder.with_name(f"records-{count}")
    if not folder.exists():
        project(folder, "".join(f"```yaml criterion\nfile: flag{n}\n```\n\n" for n in range(30)))
        run(Command([specrun, "goal", "set", "a.md"], folder))
        for _ in range(count):
            run(Command([specrun, "--record"], folder, code=1))
    return folder


def progress(specrun: str, count: int, folder: Path) -> Command:
    return Command([specrun, "hook", "progress"], with_records(specrun, count, folder), prints="{")


def lenses(specrun: str, count: int, folder: Path) -> Command:
    folder = with_records(specrun, count, folder)
    file = {"uri": (folder / "a.md").as_uri()}
    opened = file | {"languageId": "markdown", "version": 1, "text": (folder / "a.md").read_text()}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}, "rootUri": folder.as_uri()}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
        {"id": 2, "method": "textDocument/codeLens", "params": {"textDocument": file}},
        {"id": 3, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    requests = folder.with_suffix(".requests")
    requests.write_text("".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies))
    return Command(["sh", "-c", 'exec "$0" lsp <"$1"', specrun, str(requests)], folder, prints="failed")


def mismatch(specrun: str, megabytes: int, folder: Path) -> Command:
    project(folder, f"```console criterion\n$ yes | head -c {megabytes}000000\nn\n```\n")
    return Command([specrun], folder, code=1, prints="more lines")


JOBS: list[tuple[str, tuple[int, int], Callable[[str, int, Path], Command]]] = [
    ("`status` on {:,}, then {:,} criteria with the same body", (500, 5000), status),
    ("`hook progress` with {:,}, then {:,} records", (10, 5000), progress),
    ("the language server's lenses with {:,}, then {:,} records", (10, 5000), lenses),
    ("a mismatch against {:,}, then {:,} MB of short lines", (6, 60), mismatch),
]
