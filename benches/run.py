#!/usr/bin/env python3
"""Compares specrun with trycmd, cram and scrut. docs/performance.md gives the method."""

import argparse
import os
import subprocess
import sys
import tempfile
import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from exchanges import on_a_server, server
from growth import JOBS
from journeys import flakes, on_a_page, page_server
from measure import Figure, in_turns, run
from suites import on_a_report, on_a_suite

from tools import (
    FAILURE_CODE,
    PEERS,
    Check,
    Command,
    Files,
    built,
    install,
    prepare,
    write,
)

WITH_PEERS = ("one", "external", "shell", "chains", "sleep", "output", "diff")
ROWS = (*WITH_PEERS, "scale", "growth", "suites", "http", "journeys")
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Work:
    title: str
    files: Files
    right: Check  # A small check of the same kind, which must pass,
    wrong: Check  # and one that must fail.
    jobs: int | None = None
    fails: bool = False
    memory: bool = False
    repeat: int = 1


def addition(n: int, shell: bool = False) -> Check:
    command = f"n={n}; echo $((n + 2))" if shell else f"expr {n} + 2"
    return Check(command, f"{n + 2}\n", shell)


def in_files_of_ten(count: int) -> Files:
    return [[addition(10 * file + n) for n in range(10)] for file in range(count)]


def numbers(first: int, count: int) -> str:
    return "".join(f"{n}\n" for n in range(first, first + count))


def work_of(row: str, shrink: int, scratch: Path) -> Work:
    if row == "sleep":
        nap = Check("sleep 0.1", "")
        title = "40 checks of `sleep 0.1`, 40 jobs"
        return Work(title, [[nap]] * 40, nap, replace(nap, output="awake\n"), jobs=40)
    if row == "output":
        megabytes = max(1, 200 // shrink)
        with (scratch / "big").open("w") as big:
            big.writelines(("x" * 99 + "\n") * 10_000 for _ in range(megabytes))
        (scratch / "small").write_text("one\ntwo\n")
        whole, right, wrong = (Check(f"cat {scratch / n}", None) for n in ("big", "small", "no"))
        return Work(f"{megabytes} MB of unasserted output", [[whole]], right, wrong, memory=True)
    if row == "diff":
        lines = max(1, 20_000 // shrink)
        check = Check(f"seq {lines}", numbers(lines + 1, lines))
        right, wrong = Check("seq 3", numbers(1, 3)), Check("seq 3", numbers(4, 3))
        title = f"a diff of {lines:,} lines, all different"
        return Work(title, [[check]], right, wrong, fails=True)
    shell = row in ("shell", "chains")
    right = addition(1, shell)
    wrong = replace(right, output="4\n")
    if row == "one":
        return Work("one check", [[right]], right, wrong, repeat=10)
    count = max(1, 50 // shrink)
    files = [[addition(20 * file + n, shell) for n in range(20)] for file in range(count)]
    if row == "chains":
        chains = [[replace(check, continues=True) for check in file] for file in files]
        right, wrong = replace(right, continues=True), replace(wrong, continues=True)
        return Work(f"{20 * count:,} checks that need a shell, as {count} chains", chains, right, wrong)
    kind = "that need a shell" if shell else "of an external program"
    return Work(f"{20 * count:,} checks {kind}, in {count} files", files, right, wrong)


def bare_spawns(work: Work, folder: Path) -> Command:
    checks = [check for file in work.files for check in file]
    if work.right.needs_shell:
        words, start = [c.command for c in checks], ["-n1", "bash", "-c"]
    else:
        program, *arguments = work.right.command.split()
        words = [word for c in checks for word in c.command.split()[1:]]
        start = [f"-n{len(arguments)}", program]
    (folder / "arguments").write_text("\0".join(words))
    return Command(["xargs", "-0", "-a", "arguments", f"-P{CORES}", *start], folder)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def table_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table_head(*titles: str) -> None:
    table_row(*titles)
    print("|---" * len(titles) + "|")


def cell(name: str, figures: dict[str, Figure], work: Work) -> str:
    if name not in figures:
        return "not run"
    figure = figures[name]
    text = duration(figure.seconds)
    if name != "specrun":
        text += f" ({figure.seconds / figures['specrun'].seconds:.2f}×)"
    if work.memory:
        text += f", {figure.mib:.1f} MiB"
    if work.fails:
        text += f", prints {figure.printed / 1000:,.1f} kB"
    return text + (", one run" if figure.runs == 1 else "")


def compare(row: str, work: Work, programs: dict[str, Path], rounds: int, scratch: Path) -> None:
    commands: dict[str, Command] = {}
    for tool, program in programs.items():
        if (tool == "cram" and work.right.output is None) or (tool == "trycmd" and work.right.continues):
            continue
        failure = FAILURE_CODE[tool]
        for name, last, code in (("right", work.right, 0), ("wrong", work.wrong, failure)):
            files = [[work.right], [work.right, last]]
            control = prepare(tool, program, files, scratch / f"{tool}-{name}", work.jobs)
            run(replace(control, code=code))
        command = prepare(tool, program, work.files, scratch / tool, work.jobs)
        commands[tool] = replace(command, code=failure if work.fails else 0)
    if not work.fails:
        passed = f"{sum(map(len, work.files))} passed"
        commands["specrun"] = replace(commands["specrun"], prints=passed)
    floor = ""
    if row in ("one", "external", "shell"):
        floor = "bare spawns"
        alone = Command(work.right.command.split(), scratch)
        commands[floor] = alone if row == "one" else bare_spawns(work, scratch)
    elif row == "sleep":
        floor = "one such check"
        files = [[work.right]]
        commands[floor] = prepare("specrun", programs["specrun"], files, scratch / "one", work.jobs)
    figures = in_turns(commands, rounds * work.repeat, work.memory, PEERS)
    cells = [cell(tool, figures, work) for tool in ("specrun", *PEERS)]
    table_row(work.title, *cells, f"{floor}: {cell(floor, figures, work)}" if floor else "")


def one_test(harness: Path, folder: Path, name: str) -> Command:
    env = {
        "CARGO_MANIFEST_DIR": str(folder),
        "NEXTEST": "1",
        "NEXTEST_EXECUTION_MODE": "process-per-test",
        "NEXTEST_RUN_ID": str(uuid.uuid4()),
    }
    # A name that matches nothing would pass too, and very fast.
    return Command([str(harness), "--exact", name, "--nocapture"], folder, env, prints=" 1 passed")


def scale(specrun: Path, harness: Path, rounds: int, shrink: int, scratch: Path) -> None:
    write("specrun", [[replace(addition(1), output="4\n")]], scratch / "wrong")
    name = "cases/f0.spec.md::c0"
    run(replace(one_test(harness, scratch / "wrong", name), code=101, prints=" 1 failed"))
    small = max(1, 1000 // shrink)
    folders = {count: scratch / str(count) for count in (small, 10 * small)}
    for count, folder in folders.items():
        write("specrun", in_files_of_ten(count), folder)
    table_head("Work", *(f"{10 * n:,} criteria in {n:,} files" for n in folders), "Growth")
    for title in ("`list`", "`lint`", "one test under nextest"):
        commands: dict[str, Command] = {}
        for count, folder in folders.items():
            commands[folder.name] = {
                "`list`": Command([str(specrun), "list"], folder, prints=f"f{count - 1}.spec.md"),
                "`lint`": Command([str(specrun), "lint"], folder),
            }.get(title) or one_test(harness, folder, name)
        repeat = 3 if "nextest" in title else 1
        growth_row(title, commands, rounds * repeat)


def growth_row(title: str, commands: dict[str, Command], rounds: int) -> None:
    few, many = in_turns(commands, rounds, memory=True).values()
    sizes = (f"{duration(each.seconds)}, {each.mib:.1f} MiB" for each in (few, many))
    table_row(title, *sizes, f"time {many.seconds / few.seconds:.1f}×, memory {many.mib / few.mib:.1f}×")


def growth(specrun: Path, rounds: int, shrink: int, scratch: Path) -> None:
    table_head("Work", "The usual size", "The large size", "Growth")
    for title, (usual, large), job in JOBS:
        sizes = (usual, max(usual + 1, large // shrink))
        commands = {str(size): job(str(specrun), size, scratch / f"{job.__name__}-{size}") for size in sizes}
        growth_row(title.format(*sizes), commands, rounds)


def suites(specrun: Path, rounds: int, shrink: int, scratch: Path) -> None:
    few, many = max(1, 100 // shrink), max(1, 1000 // shrink)
    table_head("Work", "specrun", "The suite alone")
    ours, alone = in_turns(on_a_suite(specrun, few, scratch / "suite"), rounds, memory=False).values()
    beside = f"{duration(alone.seconds)} ({alone.seconds / ours.seconds:.2f}×)"
    table_row(f"{few:,} criteria on {4 * few:,} tests of pytest", duration(ours.seconds), beside)
    (read,) = in_turns(on_a_report(specrun, many, scratch / "report"), rounds, memory=True).values()
    title = f"{many:,} selectors on a report of {100 * many:,} tests"
    table_row(title, f"{duration(read.seconds)}, {read.mib:.1f} MiB", "")


def http(specrun: Path, rounds: int, shrink: int, scratch: Path) -> None:
    count = max(1, 1000 // shrink)
    table_head("Work", "specrun", "One curl, checking nothing", "specrun ÷ curl")
    with server() as url:
        ours, curl = in_turns(on_a_server(specrun, url, count, scratch), 3 * rounds, memory=False).values()
    title = f"{count:,} checked requests in one block"
    table_row(title, duration(ours.seconds), duration(curl.seconds), f"{ours.seconds / curl.seconds:.2f}")


def journeys(specrun: Path, rounds: int, shrink: int, scratch: Path) -> None:
    count = max(1, 20 // shrink)
    table_head("Work", "specrun", "Playwright's runner", "specrun ÷ Playwright")
    with page_server() as url:
        ours, theirs = in_turns(on_a_page(specrun, url, count, scratch), rounds, memory=False).values()
    ratio = f"{ours.seconds / theirs.seconds:.2f}"
    table_row(f"{count} journeys, two at a time", duration(ours.seconds), duration(theirs.seconds), ratio)


def count_flakes(specrun: Path, repeats: int, shrink: int) -> None:
    count = max(1, 20 // shrink)
    with tempfile.TemporaryDirectory() as scratch, page_server() as url:
        found = flakes(specrun, url, count, repeats, Path(scratch))
    table_head("Work", "Journeys run", "Flakes")
    table_row(f"{count} journeys, {repeats} times, with {CORES} busy cores", str(count * repeats), str(found.total()))
    if found:
        sys.exit("\n".join(f"{times}× {message}" for message, times in found.most_common()))


def against(programs: tuple[Path, Path], rows: list[str], rounds: int, shrink: int) -> None:
    """Two builds of specrun side by side, on the work that both can do."""

    def show(title: str, commands: list[Command], repeat: int = 1) -> None:
        ours, other = in_turns(dict(zip("ab", commands)), rounds * repeat, memory=False).values()
        change = f"{ours.seconds / other.seconds - 1:+.1%}"
        table_row(title, duration(ours.seconds), duration(other.seconds), change)

    table_head("Work", "specrun", "The other build", "Change")
    for row in (row for row in rows if row in (*WITH_PEERS, "scale")):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name, "work")
            if row == "scale":
                write("specrun", in_files_of_ten(max(1, 1000 // shrink)), folder)
                for verb in ("list", "lint"):
                    show(f"`{verb}`", [Command([str(each), verb], folder) for each in programs], 3)
                continue
            work = work_of(row, shrink, Path(name))
            command = replace(prepare("specrun", programs[0], work.files, folder, work.jobs), code=int(work.fails))
            commands = [replace(command, argv=[str(each), *command.argv[1:]]) for each in programs]
            show(work.title, commands, work.repeat)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("--only", action="append", choices=ROWS, help="run this row; may be repeated")
    option("--skip", action="append", choices=PEERS, default=[], help="leave out this peer")
    option("--rounds", type=positive, default=5, metavar="N", help="runs a tool (default: 5)")
    option("--shrink", type=positive, default=1, metavar="N", help="divide the sizes by N")
    option("--against", type=Path, metavar="PROGRAM", help="compare with another build of specrun")
    option("--flakes", type=positive, metavar="N", help="only run the journeys N times on busy cores, and count flakes")
    args = parser.parse_args()
    rows = [row for row in ROWS if row in (args.only or ROWS)]
    compared = [row for row in rows if row in WITH_PEERS]

    specrun = built("SPECRUN", "bin", "specrun")
    if args.flakes:
        return count_flakes(specrun, args.flakes, args.shrink)
    if args.against:
        return against((specrun, args.against.absolute()), rows, args.rounds, args.shrink)
    harness = built("SPECRUN_HARNESS", "test", "specs") if "scale" in rows else None
    programs = {"specrun": specrun}
    if compared:
        programs |= {peer: install(peer) for peer in PEERS if peer not in args.skip}
        table_head("Work", "specrun", *PEERS, "Floor")
    for row in compared:
        with tempfile.TemporaryDirectory() as scratch:
            work = work_of(row, args.shrink, Path(scratch))
            compare(row, work, programs, args.rounds, Path(scratch))
    if harness:
        if compared:
            print()
        with tempfile.TemporaryDirectory() as scratch:
            scale(specrun, harness, args.rounds, args.shrink, Path(scratch))
    for measure in (growth, suites, http, journeys):
        if measure.__name__ in rows:
            print()
            with tempfile.TemporaryDirectory() as scratch:
                measure(specrun, args.rounds, args.shrink, Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
