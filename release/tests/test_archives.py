import hashlib
import json
import os
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path

import pages
import pytest
import terminal
from conftest import DIST, NATIVE, WINDOWS, artefact, on_linux, run


def test_every_artefact_has_its_checksum():
    listed = (DIST / "SHA256SUMS").read_text().splitlines()
    files = DIST.glob("ferromars-*")
    found = [f"{hashlib.sha256(it.read_bytes()).hexdigest()}  {it.name}" for it in files]
    assert found and sorted(listed) == sorted(found)


def test_it_has_the_manuals_and_the_licences(archive):
    for name, part in [
        ("ferromars.1", ".SH FERROMARS TOURNAMENT"),
        ("completions/ferromars.bash", "pmars-seed"),
        ("completions/_ferromars.ps1", "pmars-seed"),
        ("docs/tutorial.md", "# Tutorial"),
        ("LICENSE-MIT", "Permission is hereby granted"),
        ("LICENSE-APACHE", "Apache License"),
        ("LICENSE-THIRD-PARTY", "\naxum "),
    ]:
        assert part in (archive.folder / name).read_text("utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        "tournament",
        "tournament --machine rvm --rounds 5",
        "tournament --rules tiny --margin 3",
        "evolve --rules nano --budget 20000",
    ],
)
def test_its_numbers_are_those_of_this_system_s_stepping_machine(archive, archives, arguments):
    arguments += " --format json"
    expected = archives[NATIVE].run(arguments, FERROMARS_ENGINE="stepping")
    assert archive.run(arguments) == expected
    assert archive.run(arguments, FERROMARS_ENGINE="native") == expected


def test_it_runs_generated_code(archive):
    report = archive.run("bench --workload nano --repeats 1 --format json")
    assert json.loads(report)["generates_code"] is True


def test_the_tutorial_works(archive, tmp_path):
    assert pages.follow("tutorial.md", archive, tmp_path) >= 10


@pytest.mark.skipif(os.name != "posix", reason="pexpect cannot drive a real console")
def test_ctrl_c_writes_the_best_so_far(archive, tmp_path):
    terminal.interrupt_a_search(archive, tmp_path)


def test_the_server_serves_a_hill(archive, tmp_path):
    archive.run("hill create nano corpus:nano/mote.red --rules nano", tmp_path)
    command = archive.command("nano --listen 127.0.0.1:0", "ferromars-server")
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            hill = json.load(direct.open(f"{address}api/hills/nano", timeout=60))
        finally:
            server.kill()
    assert "Mote" in json.dumps(hill["standings"])


@pytest.mark.skipif(NATIVE != WINDOWS, reason="Wine keeps no real access lists")
def test_a_hill_on_windows_inherits_no_access(archives, tmp_path):
    run("icacls", tmp_path, "/grant", "Everyone:(OI)(CI)R")
    archives[NATIVE].run("hill create hill corpus:nano/mote.red --rules nano", tmp_path)
    archives[NATIVE].run("hill publish hill site", tmp_path)
    assert "Everyone" not in run("icacls", tmp_path / "hill", "/t")
    assert "Everyone" in run("icacls", tmp_path / "site/index.html")


@pytest.mark.skipif("linux" not in NATIVE, reason="the games need Linux")
def test_the_games_run(archives, tmp_path):
    archives[NATIVE].run("--matches 2", tmp_path, "tictactoe")
    assert (tmp_path / "ch3games").read_text().count("Match 2") > 0
    assert "Usage" in archives[NATIVE].run("--help", program="goldchase")


@on_linux
def test_the_oldest_glibc_runs_it(archives):
    libraries = Path(os.environ["FERROMARS_OLD_GLIBC"])
    loader = [libraries / "ld-2.17.so", "--library-path", libraries]
    native = archives[NATIVE]
    assert run(*loader, *native.command("tournament")) == native.run("tournament")
    for program in ["ferromars-server", "goldchase", "tictactoe"]:
        assert "Usage" in run(*loader, *native.command("--help", program))


@on_linux
def test_the_programs_need_only_windows_s_own_libraries(archives):
    for program in archives[WINDOWS].folder.glob("*.exe"):
        headers = run("x86_64-w64-mingw32-objdump", "--private-headers", program)
        needed = re.findall(r"DLL Name: (\S+)", headers.replace("KERNEL32", "kernel32"))
        assert "kernel32.dll" in needed
        assert not [name for name in needed if name.startswith(("lib", "vcruntime"))]


@on_linux
def test_the_page_is_whole(tmp_path):
    shutil.unpack_archive(artefact("*-web.zip"), tmp_path)
    (site,) = tmp_path.iterdir()
    linked = re.findall(r'(?:src|href)="\./([^"]+)"', (site / "index.html").read_text())
    assert linked and all((site / name).is_file() for name in linked)
    assert list(site.rglob("*.wasm"))
    notices = (site / "LICENSE-THIRD-PARTY").read_text()
    assert "@codemirror/view" in notices and "\nwasm-bindgen " in notices
