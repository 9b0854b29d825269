import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def binary():
    """The command line that the package is compared with: $FERROMARS, or else this checkout's."""
    if "FERROMARS" in os.environ:
        return os.environ["FERROMARS"]
    build = ["cargo", "build", "--release", "-p", "ferromars", "--target-dir", "target"]
    subprocess.run(build, cwd=ROOT, check=True)
    return ROOT / "target/release/ferromars"


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_is_heard():
    """A background job starts with SIGINT ignored, and the tests of Ctrl-C would then never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
