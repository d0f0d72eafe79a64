"""Builds the packages into target/dist. `.ci/package` runs this, with the Python that has maturin."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import notices

PACKAGING = Path(__file__).resolve().parent
CHECKOUT = PACKAGING.parent
DIST = CHECKOUT / "target/dist"
STAGE = CHECKOUT / "target/stage"
VERSION = subprocess.check_output([PACKAGING / "version"], text=True).strip()

# Rust's name for each machine, and npm's names for its system and processor.
MACHINES = {
    "x86_64-unknown-linux-gnu": ("linux", "x64"),
    "aarch64-unknown-linux-gnu": ("linux", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
}
COMPLETIONS = {"bash": "specrun.bash", "zsh": "_specrun", "fish": "specrun.fish"}


def staged(name: str, *files: Path) -> Path:
    """A new folder for the content of one package, which has the licence, the README and these files."""
    folder = STAGE / name
    folder.mkdir(parents=True)
    for file in (CHECKOUT / "LICENSE", CHECKOUT / "README.md", *files):
        shutil.copy(file, folder)
    return folder


def build_wheel(target: str, licences: Path) -> Path:
    """Compiles the program, and returns it. The other packages so hold the very program that the wheel does."""
    environment = dict(os.environ)
    command = [sys.executable, "-m", "maturin", "build", "--release", "--locked", "--target", target, "--out", str(DIST)]
    if "linux" in target:
        # RUSTFLAGS would override any other place for the flag. With --target, it leaves procedural macros alone.
        environment["RUSTFLAGS"] = environment.get("RUSTFLAGS", "") + " -C target-feature=+crt-static"
        command += ["--compatibility", "manylinux2014"]
    environment["PATH"] = str(Path(sys.executable).parent) + os.pathsep + environment["PATH"]
    folder = staged("wheel", PACKAGING / "python/pyproject.toml", licences)
    subprocess.run(command, cwd=folder, env=environment, check=True)

    (wheel,) = DIST.glob("*.whl")
    with zipfile.ZipFile(wheel) as content:
        (name,) = (name for name in content.namelist() if name.endswith("/scripts/specrun"))
        program = STAGE / "specrun"
        program.write_bytes(content.read(name))
    program.chmod(0o755)
    if "linux" in target:
        # A static program runs on Alpine too, but maturin goes by the target's name.
        tag = f"--platform-tag=+musllinux_1_1_{target.partition('-')[0]}"
        subprocess.run([sys.executable, "-m", "wheel", "tags", "--remove", tag, wheel], check=True)
    return program


def build_archive(target: str, program: Path, licences: Path) -> None:
    folder = staged(f"specrun-{VERSION}-{target}", program, licences, PACKAGING / "specrun.1")
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_bytes(subprocess.check_output([program, "completions", shell]))

    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(DIST / f"{folder.name}.tar.gz", "w:gz", format=tarfile.GNU_FORMAT) as archive:
        archive.add(folder, folder.name, filter=without_owner)


def pack_for_npm(folder: Path, manifest: dict[str, object]) -> None:
    (folder / "package.json").write_text(json.dumps({**manifest, "version": VERSION}, indent=2) + "\n")
    subprocess.run(["npm", "pack", "--loglevel=error", "--pack-destination", DIST], cwd=folder, check=True)


def build_npm_program(target: str, program: Path, licences: Path) -> None:
    system, processor = MACHINES[target]
    manifest: dict[str, object] = {
        "name": f"specrun-{system}-{processor}",
        "description": f"The program that the package specrun starts on {system} {processor}",
        "license": "MIT",
        "os": [system],
        "cpu": [processor],
        # Yarn would otherwise leave the program inside a zip file.
        "preferUnplugged": True,
    }
    pack_for_npm(staged("npm-program", program, licences), manifest)


def build_npm_launcher() -> None:
    """It depends only on packages that were built, since anyone could publish one under a name that we did not."""
    names = (f"specrun-{system}-{processor}" for system, processor in MACHINES.values())
    built = {name: VERSION for name in names if (DIST / f"{name}-{VERSION}.tgz").is_file()}
    if not built:
        sys.exit(f"error: {DIST} has no npm package of the program, so there is nothing for the launcher to start")
    manifest = json.loads((PACKAGING / "npm/package.json").read_text())
    pack_for_npm(staged("npm-launcher", PACKAGING / "npm/specrun.cjs"), {**manifest, "optionalDependencies": built})


def write_checksums() -> None:
    packages = sorted(DIST.glob("specrun-*"))
    lines = (f"{hashlib.sha256(package.read_bytes()).hexdigest()}  {package.name}\n" for package in packages)
    (DIST / "SHA256SUMS").write_text("".join(lines))


def build_for_this_machine() -> None:
    target = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    if target not in MACHINES:
        sys.exit(f"error: there are no packages for {target}, only for {', '.join(MACHINES)}")
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    licences = STAGE / "THIRD-PARTY-LICENSES"
    licences.write_text(notices.render(CHECKOUT, target), encoding="utf-8")
    program = build_wheel(target, licences)
    build_archive(target, program, licences)
    build_npm_program(target, program, licences)


def main() -> None:
    parser = argparse.ArgumentParser(prog=".ci/package", description="Builds the packages into target/dist.")
    parser.add_argument("--common", action="store_true", help="add only the packages that serve every machine")
    is_common_only = parser.parse_args().common
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir(parents=True)
    if not is_common_only:
        build_for_this_machine()
    build_npm_launcher()
    subprocess.run([PACKAGING / "vscode/build", VERSION, DIST], check=True)
    write_checksums()


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"error: {failure}")
