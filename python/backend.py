"""The build backend: maturin's, but the wheel also has the `ferromars` command.

The command is the native binary itself, among the wheel's scripts. Unlike an entry point, it needs
no Python to start, and gets its signals directly. It is compiled unless the setting `command` names
one that has been, and the setting `notices` may name a further file of licences.
"""

import os
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import maturin

Settings = dict[str, Any] | None

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
# Where maturin looks for a wheel's scripts, and where `license-files` finds the notices.
DATA = HERE / "ferromars._native.data"
NOTICES = HERE / "LICENSE-THIRD-PARTY"

# A source distribution is laid out as the repository is, with this folder below its root.
os.chdir(HERE)
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

get_requires_for_build_wheel = maturin.get_requires_for_build_wheel
get_requires_for_build_editable = maturin.get_requires_for_build_editable


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with additions(config_settings or {}):
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with additions(config_settings or {}):
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


@contextmanager
def additions(settings: dict[str, Any]) -> Iterator[None]:
    """Puts the command and any notices where maturin finds them, for as long as it needs them."""
    shutil.rmtree(DATA, ignore_errors=True)
    scripts = DATA / "scripts"
    DATA.mkdir()
    try:
        if "command" in settings:
            scripts.mkdir()
            shutil.copy(settings["command"], scripts)
        else:
            install = ["cargo", "install", "--locked", "--no-track", "--path", str(ROOT / "cli")]
            subprocess.run([*install, "--root", str(DATA)], check=True)
            (DATA / "bin").rename(scripts)
        if "notices" in settings:
            shutil.copy(settings["notices"], NOTICES)
        yield
    finally:
        shutil.rmtree(DATA)
        NOTICES.unlink(missing_ok=True)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Packs the whole workspace. maturin's own would have only the crates that the library uses."""
    with TemporaryDirectory() as scratch:
        top = Path(scratch)
        dist_info = maturin.prepare_metadata_for_build_wheel(scratch, config_settings)
        metadata = (top / dist_info / "METADATA").read_bytes()
        shutil.rmtree(top / dist_info)
        (top / "PKG-INFO").write_bytes(metadata)
        project = (HERE / "pyproject.toml").read_text()
        project = project.replace('backend-path = ["."]', 'backend-path = ["python"]')
        (top / "pyproject.toml").write_text(project)

        name = f"ferromars-{message_from_bytes(metadata)['Version']}"
        path = Path(sdist_directory, f"{name}.tar.gz")
        with tarfile.open(path, "w:gz", dereference=True) as archive:
            for source in sorted([*top.iterdir(), *sources()]):
                archive.add(source, f"{name}/{source.name}", filter=unless_generated)
    return path.name


def sources() -> Iterator[Path]:
    for pattern in ["Cargo.*", "LICENSE-*", "*.md", "docs"]:
        yield from ROOT.glob(pattern)
    crates = (manifest.parent for manifest in ROOT.glob("*/Cargo.toml"))
    yield from (crate for crate in crates if crate.name not in ["fuzz", "web"])


def unless_generated(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    path = Path(member.name)
    is_output = path.name in ["target", "dist", "__pycache__"] or path.suffix in [".so", ".pyd"]
    return None if is_output or path.name.startswith(".") else member
