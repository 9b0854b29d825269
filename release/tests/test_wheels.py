import os
import shlex
import shutil
import sys

import pages
import pytest
import terminal
from conftest import DIST, NATIVE, run, wheel_for


def test_the_command_is_the_archive_s_very_binary(wheel, archives):
    programs = [it.command("")[-1] for it in [wheel, archives[wheel.target]]]
    with open(programs[0], "rb") as ours, open(programs[1], "rb") as theirs:
        assert ours.read() == theirs.read()


def test_the_tutorial_works(wheel, tmp_path):
    assert pages.follow("tutorial.md", wheel, tmp_path) >= 10


def test_the_examples_in_python_run(wheel, tmp_path):
    # The one for Dask names a cluster of the reader's.
    examples = [body for kind, body in pages.blocks("python.md") if kind == "python"]
    examples = [body for body in examples if "distributed" not in body]
    assert len(examples) >= 5
    for body in examples:
        (tmp_path / "example.py").write_text(body)
        assert wheel.run("example.py", tmp_path, "python")


def test_a_reader_may_leave_a_pipe_early(wheel):
    trace = shlex.join(wheel.command("battle corpus:94/rivet.red --rounds 9999 --trace"))
    printed = run(shutil.which("bash"), "-c", f"set -o pipefail; {trace} | head -n 1")
    assert printed.startswith("round 1 cycle 1")


def test_python_runs_the_command_as_a_module(wheel, tmp_path):
    assert wheel.run("-m ferromars corpus", program="python") == wheel.run("corpus")
    if os.name == "posix":
        terminal.interrupt_a_search(wheel, tmp_path, "python", "-m ferromars")


def test_uvx_runs_the_command(archives, tmp_path):
    uvx = [sys.executable, "-m", "uv", "tool", "run", f"--python={sys.executable}", "--no-cache"]
    printed = run(*uvx, "--from", wheel_for(NATIVE), "ferromars", "tournament", cwd=tmp_path)
    assert printed == archives[NATIVE].run("tournament")


@pytest.mark.parametrize("path", sorted(DIST.glob("*.whl")), ids=lambda path: path.name)
def test_it_keeps_to_the_stable_abi(path):
    run(sys.executable, "-m", "abi3audit", "--strict", path)
