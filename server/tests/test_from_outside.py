"""The server, as other people's tools find it: schemathesis, and the manual's curl commands."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("FERROMARS", ROOT / "target/debug/ferromars")).resolve().parent


def shell(script, folder):
    environment = os.environ | {
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
        "NO_PROXY": "127.0.0.1",
    }
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def address(tmp_path):
    shell("ferromars hill create nano --rules nano", tmp_path)
    options = "--open-registration --registrations-per-hour 9999 --entries-per-day 9999"
    command = [PROGRAMS / "ferromars-server", "nano", "--listen", "127.0.0.1:0", *options.split()]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1].rstrip("/")
        finally:
            server.kill()


def test_the_manual_s_commands_enter_a_warrior(address, tmp_path):
    [script] = re.findall("```sh\n(.*?)```", (ROOT / "docs/server.md").read_text(), re.DOTALL)
    printed = shell(script.replace("http://127.0.0.1:8094", address), tmp_path)
    assert '"entered": true' in printed and '"warrior": "Ember"' in printed
    assert "withdrawn by its player" in shell("ferromars hill history nano", tmp_path)


def test_schemathesis_finds_no_fault(address, tmp_path):
    invited = json.loads(shell("ferromars hill invite nano North --format json", tmp_path))
    token = invited["invitations"][0]["token"]
    shell("ferromars hill submit nano corpus:nano/mote.red --player North", tmp_path)
    # No schema can say which texts are Redcode or fit names, so one that suits it may get a 422.
    (tmp_path / "schemathesis.toml").write_text(
        f"""
        headers = {{ Authorization = "Bearer {token}" }}
        parameters = {{ "path.hill" = "nano" }}
        [[operations]]
        include-method = "POST"
        checks.positive_data_acceptance.expected-statuses = ["2xx", 404, 409, 422, 429]
        """
    )
    options = "--checks all --max-examples 60 --seed 1 --no-color"
    printed = shell(f"schemathesis run {address}/api/openapi.json {options}", tmp_path)
    assert "Tested: 11" in printed, printed
