"""Puts the artefacts of target/dist where users would, outside the checkout."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "target/dist"
WINDOWS = "x86_64-windows"
WINE = os.environ.get("WINE", "wine")

# The archives that this computer can run, its own first, and what it runs each under.
LAUNCHERS = {
    ("Linux", "x86_64"): {"x86_64-linux": [], "aarch64-linux": ["qemu-aarch64"], WINDOWS: [WINE]},
    ("Linux", "aarch64"): {"aarch64-linux": []},
    ("Darwin", "arm64"): {"aarch64-macos": [], "x86_64-macos": ["arch", "-x86_64"]},
    ("Windows", "AMD64"): {WINDOWS: []},
}[platform.system(), platform.machine()]
NATIVE = next(iter(LAUNCHERS))
HAS_WINE = LAUNCHERS.get(WINDOWS) == [WINE]

# Each gets the wheel. One whose name ends in .exe is run under Wine, where there is that.
PYTHONS = os.environ.get("FERROMARS_PYTHONS", sys.executable).split(os.pathsep)

on_linux = pytest.mark.skipif(NATIVE != "x86_64-linux", reason="it is checked where it is made")
with_wine = pytest.mark.skipif(not HAS_WINE, reason="it needs two systems")


def artefact(pattern):
    (found,) = DIST.glob(pattern)
    return found


def path_without_rust():
    folders = os.environ["PATH"].split(os.pathsep)
    return [it for it in folders if not shutil.which("cargo", path=it)]


def run(*command, cwd=None, **variables):
    """The standard output of a command that must succeed, and cannot find Rust."""
    variables = os.environ | {"PATH": os.pathsep.join(path_without_rust())} | variables
    done = subprocess.run(
        command, cwd=cwd, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=900
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout.decode()


@dataclass
class Installed:
    target: str
    folder: Path

    def command(self, arguments, program="ferromars"):
        suffix = ".exe" if self.target == WINDOWS else ""
        path = self.folder / f"{program}{suffix}"
        return [*LAUNCHERS[self.target], path.as_posix(), *shlex.split(arguments)]

    def run(self, arguments, cwd=None, program="ferromars", **variables):
        return run(*self.command(arguments, program), cwd=cwd or self.folder, **variables)


@pytest.fixture(scope="session")
def archives(tmp_path_factory):
    unpacked = {}
    for target in LAUNCHERS:
        folder = tmp_path_factory.mktemp("my programs")
        shutil.unpack_archive(artefact(f"*-{target}.*"), folder)
        (top,) = folder.iterdir()
        unpacked[target] = Installed(target, top)
    return unpacked


@pytest.fixture(scope="session", params=LAUNCHERS)
def archive(request, archives):
    return archives[request.param]


@pytest.fixture(scope="session", params=PYTHONS)
def wheel(request, tmp_path_factory):
    """The scripts of a new virtual environment, into which pip has put the wheel."""
    target = WINDOWS if request.param.endswith(".exe") else NATIVE
    home = tmp_path_factory.mktemp("environment")
    run(*LAUNCHERS[target], request.param, "-m", "venv", home)
    installed = Installed(target, home / ("Scripts" if target == WINDOWS else "bin"))
    if target != NATIVE:
        # Wine's Python is given no network, and Wine 8 lacks functions that NumPy 2 calls.
        wanted = ["--platform=win_amd64", "--python-version=3.11", "--no-deps", "numpy==1.24.0"]
        run(sys.executable, "-m", "pip", "download", f"--dest={home}", *wanted)
        installed.run("-m pip install --no-index --find-links=. numpy", home, "python")
    installed.run(f"-m pip install --quiet '{wheel_for(target)}'", program="python")
    return installed


def wheel_for(target):
    processor, system = target.split("-")
    tag = {
        "linux": f"*manylinux_2_17_{processor}*",
        "macos": f"macosx_*_{processor.replace('aarch64', 'arm64')}",
        "windows": "win_amd64",
    }[system]
    return artefact(f"*-cp310-abi3-{tag}.whl")
