"""What is seen of Windows's programs from outside them, on Linux."""

import shutil
import subprocess

import pages
import pytest
import terminal
from conftest import NATIVE, WINDOWS, with_wine

pytestmark = with_wine
both_ways = pytest.mark.parametrize("systems", [(NATIVE, WINDOWS), (WINDOWS, NATIVE)])


@pytest.mark.parametrize(
    "page", ["commands", "dcorewars-tutorial", "hills", "sampling", "search", "teaching"]
)
def test_the_manual_s_examples_print_the_same(archives, page, tmp_path):
    assert pages.follow(f"{page}.md", archives[WINDOWS], tmp_path) >= 3


@both_ways
def test_a_hill_goes_on_under_the_other_system(archives, systems, tmp_path):
    first, second = (archives[system] for system in systems)
    first.run("corpus tiny --copy .", tmp_path)
    (tmp_path / "tiny/tack.red").rename(tmp_path / "tiny/Grüße.red")
    first.run("hill create hill tiny/Grüße.red tiny/kiln.red --rules tiny", tmp_path)
    first.run("hill invite hill North", tmp_path)
    shutil.copytree(tmp_path / "hill", tmp_path / "moved")

    def carry_on(system, hill):
        system.run(f"hill submit {hill} tiny/tinsel.red --player South", tmp_path)
        system.run(f"hill publish {hill} {hill}-site --sources", tmp_path)
        page = (tmp_path / f"{hill}-site/warriors/1.html").read_text()
        assert ";strategy" in page
        return [system.run(f"hill {what} {hill}", tmp_path) for what in ["show", "players"]]

    assert carry_on(second, "moved") == carry_on(first, "hill")


@both_ways
def test_a_search_resumes_under_the_other_system(archives, systems, tmp_path):
    first, second = (archives[system] for system in systems)
    first.run("corpus nano --copy .", tmp_path)
    search = "evolve --rules nano --against nano --format json"
    first.run(f"{search} --budget 20000 --state saved", tmp_path)
    shutil.copytree(tmp_path / "saved", tmp_path / "moved")
    at_home = first.run(f"{search} --budget 40000 --state saved", tmp_path)
    command = second.command(f"{search} --budget 40000 --state moved")
    abroad = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "resuming moved/search.state" in abroad.stderr and abroad.stdout == at_home


def test_a_hill_is_closed_to_other_users_and_its_site_is_not(archives, tmp_path):
    windows = archives[WINDOWS]
    windows.run("hill create hill corpus:nano/mote.red --rules nano", tmp_path)
    windows.run("hill invite hill North", tmp_path)
    windows.run("hill publish hill site", tmp_path)

    def is_open(name):
        # Wine keeps an access list as the nearest mode, with the administrators as the group. It
        # always adds the parent's list, but the folder of a test is private.
        return (tmp_path / name).stat().st_mode & 0o004 != 0

    assert not any(map(is_open, ["hill", "hill/seed", "hill/server.db", "hill/server.db-journal"]))
    assert all(map(is_open, ["site", "site/index.html"]))


def test_a_console_shows_any_name(archives, tmp_path):
    (tmp_path / "one.red").write_bytes(";name Grüße\njmp 0".encode("latin-1"))
    (tmp_path / "two.red").write_bytes(";name Жук\njmp 0".encode())
    for arguments in ["battle one.red two.red", "pmars one.red two.red"]:
        session = terminal.start(archives[WINDOWS], arguments, tmp_path)
        for name in ["Grüße", "Жук"]:
            session.expect(name.encode())
        assert terminal.exit_code(session) == 0


def test_a_console_gets_colours_and_a_pipe_does_not(archives, tmp_path):
    windows = archives[WINDOWS]
    assert b"\x1b[91merror" in terminal.start(windows, "asm none.red", tmp_path).read()
    piped = subprocess.run(windows.command("asm none.red"), cwd=tmp_path, capture_output=True)
    assert piped.stderr.startswith(b"error") and b"\x1b" not in piped.stderr
