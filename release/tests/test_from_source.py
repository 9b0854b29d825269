"""The ways of installing that compile. They share one folder of compiled dependencies."""

import os
import shutil
import subprocess
import sys

import pages
from conftest import NATIVE, ROOT, Installed, artefact, on_linux

pytestmark = on_linux
CRATES = ["ferromars", "ferromars-server", "ferromars-ipc-games"]


def with_rust(*command, cwd, **variables):
    variables |= {"CARGO_TARGET_DIR": ROOT / "target/from-source"}
    subprocess.run(command, cwd=cwd, env=os.environ | variables, check=True)


def assert_is_whole(folder, archives):
    installed = Installed(NATIVE, folder)
    assert installed.run("tournament") == archives[NATIVE].run("tournament")
    for program in ["ferromars-server", "goldchase", "tictactoe"]:
        assert "Usage" in installed.run("--help", program=program)


def test_the_source_distribution_builds_by_itself(archives, tmp_path):
    with_rust(sys.executable, "-m", "venv", ".", cwd=tmp_path)
    sdist = artefact("ferromars-*[0-9].tar.gz")
    with_rust("bin/pip", "install", "--no-cache-dir", sdist, cwd=tmp_path)
    installed = Installed(NATIVE, tmp_path / "bin")
    assert installed.run("tournament") == archives[NATIVE].run("tournament")
    example = "import ferromars; print(len(ferromars.tournament(ferromars.corpus('nano')).ranking))"
    assert installed.run(f'-c "{example}"', program="python") == "4\n"


def test_cargo_installs_the_last_commit_from_a_git_url(archives, tmp_path):
    install = ["cargo", "install", "--locked", "--git", ROOT.as_uri()]
    for crate in CRATES:
        with_rust(*install, crate, cwd=tmp_path, CARGO_INSTALL_ROOT=tmp_path)
    assert_is_whole(tmp_path / "bin", archives)


def test_cargo_installs_the_packaged_crates_as_the_manual_says(archives, tmp_path):
    packages = ROOT / "target/from-source/package"
    shutil.rmtree(packages, ignore_errors=True)
    with_rust("cargo", "package", "--workspace", "--allow-dirty", "--no-verify", cwd=ROOT)
    for package in packages.glob("*.crate"):
        shutil.unpack_archive(package, tmp_path, "gztar")
    (script,) = [body for _, body in pages.blocks("install.md") if "patches" in body]
    with_rust("sh", "-ec", script, cwd=tmp_path, CARGO_INSTALL_ROOT=tmp_path)
    assert_is_whole(tmp_path / "bin", archives)
