"""The licences of the code that is linked into the program, which each package of it must carry."""

import json
import subprocess
from pathlib import Path

INTRODUCTION = """\
specrun contains Rust's standard library (MIT OR Apache-2.0) and the crates below.
"""
GLIBC = """
This build also contains the GNU C Library (LGPL-2.1-or-later). To use another version of that
library, build specrun from its source.
"""
LGPL = Path("/usr/share/common-licenses/LGPL-2.1")


def cargo(checkout: Path, *arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked", "--quiet"], cwd=checkout, text=True)


def render(checkout: Path, target: str) -> str:
    tree = cargo(checkout, "tree", "--edges=normal,no-proc-macro", "--prefix=none", "--target", target)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo(checkout, "metadata", "--format-version=1", "--filter-platform", target))["packages"]

    listing, holders_of = "", dict[str, list[str]]()
    for crate in crates:
        if crate["source"] and (crate["name"], "v" + crate["version"]) in linked:
            listing += f"{crate['name']} {crate['version']}: {crate['license']}\n"
            for file in sorted(Path(crate["manifest_path"]).parent.iterdir()):
                if file.is_file() and file.name.upper().startswith(("LICEN", "COPYING", "COPYRIGHT", "NOTICE")):
                    holders_of.setdefault(file.read_text(encoding="utf-8").strip(), []).append(crate["name"])

    has_glibc = target.endswith("-gnu")
    if has_glibc and LGPL.is_file():
        holders_of[LGPL.read_text(encoding="utf-8").strip()] = ["the GNU C Library"]
    texts = "".join(f"\n\n======== {', '.join(holders)}\n\n{text}\n" for text, holders in holders_of.items())
    return INTRODUCTION + (GLIBC if has_glibc else "") + "\n" + listing + texts
