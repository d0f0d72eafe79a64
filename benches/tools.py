"""The tools that are compared: how each is installed, given work and started."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("BENCH_DIR", REPO / "target/bench")).resolve()
PEERS = ("trycmd", "cram", "scrut")
# A crash or a usage error has another code, and so never counts as a caught mistake.
FAILURE_CODE = {"specrun": 1, "trycmd": 101, "cram": 1, "scrut": 50}


@dataclass(frozen=True)
class Check:
    command: str
    output: str | None  # None leaves the output unasserted.
    needs_shell: bool = False
    continues: bool = False  # In the shell of the check before it, as in cram and scrut.


Files = Sequence[Sequence[Check]]


@dataclass(frozen=True)
class Command:
    argv: list[str]
    folder: Path
    env: dict[str, str] = field(default_factory=dict)
    code: int = 0
    prints: str = ""  # Proof in its output that the work was done.


def call(*argv: str | Path) -> None:
    subprocess.run(argv, check=True, cwd=REPO, stdout=sys.stderr)


def install(peer: str) -> Path:
    """The peer's program, which is installed first if it is missing."""
    programs = {"trycmd": "bin/trycmd-peer", "cram": "venv/bin/cram", "scrut": "bin/scrut"}
    program = HOME / programs[peer]
    if program.exists():
        return program
    if peer == "cram":
        call(sys.executable, "-m", "venv", HOME / "venv")
        call(HOME / "venv/bin/pip", "install", "cram==0.7")
    else:
        source = ["scrut@0.4.3"] if peer == "scrut" else ["--path", "benches/trycmd"]
        call("cargo", "install", "--locked", *source, "--root", HOME, "--target-dir", HOME / "build")
    return program


def built(variable: str, kind: str, name: str) -> Path:
    """The program that the variable names, or else a release build of the cargo target."""
    if given := os.environ.get(variable):
        return Path(shutil.which(given) or given).absolute()
    build = ["cargo", "build", "--release", "--locked", f"--{kind}", name]
    build.append("--message-format=json-render-diagnostics")
    for line in subprocess.check_output(build, cwd=REPO).splitlines():
        message = json.loads(line)
        if message.get("executable") and message["target"]["name"] == name:
            return Path(message["executable"])
    sys.exit(f"cargo built no program called {name}; set {variable}")


def render(tool: str, number: int, check: Check) -> str:
    command, output = check.command, check.output
    if tool == "specrun":
        if output is None:
            return f"```sh criterion id=c{number}\n{command}\n```\n"
        flag = " continues" if check.continues else ""
        return f"```console criterion id=c{number}{flag}\n$ {command}\n{output}```\n"
    if tool == "trycmd":
        if check.needs_shell:
            command = f"sh -c {shlex.quote(command)}"
        # trycmd reads the last line break before the fence as a part of the fence.
        body = "...\n" if output is None else output + "\n"
        return f"```console\n$ {command}\n{body}```\n"
    if tool == "scrut":
        body = "* (glob*)\n" if output is None else output
        return f"```scrut\n$ {command}\n{body}```\n"
    if output is None:
        raise ValueError("cram cannot leave output unasserted")
    return "".join(f"  {line}\n" for line in [f"$ {command}", *output.splitlines()])


def write(tool: str, files: Files, folder: Path) -> None:
    (folder / "cases").mkdir(parents=True)
    if tool == "specrun":
        (folder / "specrun.yaml").write_text("{}\n")
    suffix = {"specrun": ".spec.md", "cram": ".t"}.get(tool, ".md")
    for index, checks in enumerate(files):
        blocks = (f"Check {n}.\n\n{render(tool, n, check)}" for n, check in enumerate(checks))
        (folder / f"cases/f{index}{suffix}").write_text("# Checks\n\n" + "\n".join(blocks))


def prepare(tool: str, program: Path, files: Files, folder: Path, jobs: int | None) -> Command:
    """Writes the work in the tool's format, and gives the command that runs it."""
    write(tool, files, folder)
    if tool == "specrun":
        return Command([str(program), "run", *(["-j", str(jobs)] if jobs else [])], folder)
    if tool == "trycmd":
        names = {"sh" if c.needs_shell else c.command.split()[0] for file in files for c in file}
        paths = [shutil.which(name) or name for name in sorted(names)]
        env = {"RAYON_NUM_THREADS": str(jobs)} if jobs else {}
        return Command([str(program), "cases/*.md", *paths], folder, env)
    return Command([str(program), *(["test"] if tool == "scrut" else []), "cases"], folder)
