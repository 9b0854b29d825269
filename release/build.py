"""Adds artefacts to target/dist, and their checksums. .ci/release installs what this needs."""

import argparse
import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from notices import Library, crates, node_packages, notices, output_of

ROOT = Path(__file__).resolve().parents[1]
OUT = ROOT / "target/dist"
BUILT = ROOT / "target/shipped"
VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]

# The oldest that Rust supports, and that of manylinux2014.
GLIBC = "2.17"
MINGW = Library("The MinGW-w64 runtime", Path("/usr/share/doc/mingw-w64-common"))
COMPLETIONS = {
    "bash": "ferromars.bash",
    "elvish": "ferromars.elv",
    "fish": "ferromars.fish",
    "powershell": "_ferromars.ps1",
    "zsh": "_ferromars",
}


@dataclass(frozen=True)
class Target:
    system: str
    triple: str

    @property
    def processor(self) -> str:
        return self.triple.split("-")[0]

    @property
    def name(self) -> str:
        return f"{self.processor}-{self.system}"

    @property
    def packages(self) -> list[str]:
        games = ["ferromars-ipc-games"] if self.system == "linux" else []
        return ["ferromars", "ferromars-server", *games]

    @property
    def programs(self) -> list[Path]:
        """The first is the command."""
        games = ["goldchase", "tictactoe"] if self.system == "linux" else []
        suffix = ".exe" if self.system == "windows" else ""
        names = ["ferromars", "ferromars-server", *games]
        return [BUILT / self.triple / "release" / f"{name}{suffix}" for name in names]

    def libraries(self, manifest: Path, packages: list[str]) -> list[Library]:
        runtime = [MINGW] if self.system == "windows" else []
        return [*crates(manifest, packages, self.triple), *runtime]


# By the system that makes them. The first must be made first, since it writes the man page.
TARGETS = {
    "Linux": [
        Target("linux", "x86_64-unknown-linux-gnu"),
        Target("linux", "aarch64-unknown-linux-gnu"),
        Target("windows", "x86_64-pc-windows-gnu"),
    ],
    "Darwin": [
        Target("macos", "aarch64-apple-darwin"),
        Target("macos", "x86_64-apple-darwin"),
    ],
}[platform.system()]


def run(*command: str | Path) -> None:
    # No program should name the folders of whoever built it.
    flags = [f"--remap-path-prefix={Path.home()}=~", f"--remap-path-prefix={ROOT}=."]
    settings = {"CARGO_TARGET_DIR": str(BUILT), "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}
    subprocess.run(command, check=True, cwd=ROOT, env=os.environ | settings)


def compile_programs(target: Target) -> None:
    options = ["--locked", "--release", *(f"--package={name}" for name in target.packages)]
    if target.system == "linux":
        run("cargo", "zigbuild", *options, f"--target={target.triple}.{GLIBC}")
    else:
        run("cargo", "build", *options, f"--target={target.triple}")


def pack(folder: Path, libraries: list[Library], form: str) -> None:
    """Adds the licences to a folder, and makes an archive of the same name."""
    for licence in ROOT.glob("LICENSE-*"):
        shutil.copy(licence, folder)
    (folder / "LICENSE-THIRD-PARTY").write_text(notices(libraries), "utf-8")
    shutil.make_archive(str(OUT / folder.name), form, folder.parent, folder.name)


def make_archive(target: Target, scratch: Path) -> None:
    folder = scratch / f"ferromars-{VERSION}-{target.name}"
    shutil.copytree(ROOT / "docs", folder / "docs")
    for file in [*target.programs, *ROOT.glob("*.md")]:
        shutil.copy(file, folder)

    command = TARGETS[0].programs[0]
    (folder / "ferromars.1").write_text(output_of(command, "man"), "utf-8")
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        script = output_of(command, "completions", shell)
        (folder / "completions" / name).write_text(script, "utf-8")

    libraries = target.libraries(ROOT / "Cargo.toml", target.packages)
    pack(folder, libraries, "zip" if target.system == "windows" else "gztar")


def build_python(*options: str) -> None:
    run(sys.executable, "-m", "build", "--no-isolation", f"--outdir={OUT}", *options, "python")


def make_wheel(target: Target, scratch: Path) -> None:
    libraries = target.libraries(ROOT / "Cargo.toml", ["ferromars"])
    libraries += target.libraries(ROOT / "python/Cargo.toml", ["ferromars-python"])
    (scratch / "notices").write_text(notices(libraries), "utf-8")
    arguments = f"--locked --target {target.triple}"
    if target.system == "linux":
        arguments += f" --zig --compatibility manylinux_{GLIBC.replace('.', '_')}"
    build_python(
        "--wheel",
        f"--config-setting=command={target.programs[0]}",
        f"--config-setting=notices={scratch / 'notices'}",
        f"--config-setting=maturin.build-args={arguments}",
    )


def make_page(scratch: Path) -> None:
    subprocess.run([ROOT / "web/build"], check=True)
    folder = scratch / f"ferromars-{VERSION}-web"
    shutil.copytree(ROOT / "web/dist", folder)
    in_rust = crates(ROOT / "web/Cargo.toml", ["ferromars-web"], "wasm32-unknown-unknown")
    pack(folder, [*in_rust, *node_packages(ROOT / "web")], "zip")


def check_version(tag: str | None) -> None:
    if tag not in [None, f"v{VERSION}"]:
        sys.exit(f"error: the tag is {tag}, but Cargo.toml has version {VERSION}")
    for file, line in [
        ("python/Cargo.toml", f'version = "{VERSION}"'),
        ("CHANGELOG.md", f"## {VERSION}"),
    ]:
        if line not in (ROOT / file).read_text("utf-8").splitlines():
            sys.exit(f"error: {file} has no line `{line}`")


def write_checksums() -> None:
    files = sorted(OUT.glob("ferromars-*"))
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (OUT / "SHA256SUMS").write_text("".join(lines))


def main() -> None:
    targets = {target.triple: target for target in TARGETS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*targets, "source", "page"])
    parser.add_argument("--tag", help="fail unless this tag, such as v1.2.3, names the version")
    arguments = parser.parse_args()
    check_version(arguments.tag)
    OUT.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        if target := targets.get(arguments.part):
            compile_programs(target)
            make_archive(target, Path(scratch))
            make_wheel(target, Path(scratch))
        elif arguments.part == "source":
            build_python("--sdist")
        else:
            make_page(Path(scratch))
    write_checksums()


if __name__ == "__main__":
    main()
