#!/usr/bin/env python3
"""Builds pMARS and exhaust-ma from their Debian and PyPI sources, and prints their folder."""

import getpass
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Its fastest build has no debugger and no limits on reads or writes, and suits this processor.
PMARS_FLAGS = "-O3 -march=native -std=gnu89 -w -fcommon -DEXT94 -DSERVER -DPERMUTATE"
PMARS_FILES = "pmars asm eval disasm cdb sim pos clparse global token str_eng"
EXHAUST_FILES = "sim asm pspace exhaust"


def build() -> Path:
    """Gives the folder of `pmars-fast`, `exhaust-ma`, and a `pmars` that has `-R` and `-W` too."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ferromars/race"
    cache.mkdir(parents=True, exist_ok=True)
    for name, builder in [("pmars-fast", build_pmars), ("exhaust-ma", build_exhaust)]:
        if not (cache / name).exists():
            print(f"building {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as work:
                builder(Path(work), cache / name)
    return cache


def run(work: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=work, check=True, stdout=sys.stderr)


def build_pmars(work: Path, program: Path) -> None:
    """pMARS 0.9.4 is in Debian 13. A private apt state fetches it from this system's mirror."""
    sources = Path("/etc/apt/sources.list.d/debian.sources")
    if not sources.exists():
        sys.exit(f"without Debian's {sources}, build pMARS 0.9.4 yourself as {program}")
    stanza = re.sub(r"(?m)^Types:.*", "Types: deb-src", sources.read_text().split("\n\n")[0])
    (work / "lists/partial").mkdir(parents=True)
    (work / "pmars.sources").write_text(re.sub(r"(?m)^Suites:.*", "Suites: trixie", stanza) + "\n")
    settings = {
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": work,
        "Dir::State::Lists": work / "lists",
        "Dir::State::status": "/dev/null",
        "APT::Sandbox::User": getpass.getuser(),
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    run(work, *apt, "update")
    run(work, *apt, "source", "--download-only", "--only-source", "pmars")
    run(work, "tar", "xf", next(work.glob("pmars_0.9.4.orig.tar.*")))
    files = [f"pmars-0.9.4/src/{name}.c" for name in PMARS_FILES.split()]
    run(work, "gcc", *PMARS_FLAGS.split(), *files, "-o", program)
    run(work, "gcc", *PMARS_FLAGS.split(), "-DRWLIMIT", *files, "-o", program.with_name("pmars"))


def build_exhaust(work: Path, program: Path) -> None:
    download = "-m pip download -q --no-deps --no-binary exhaust-ma exhaust-ma==0.0.6"
    run(work, sys.executable, *download.split())
    run(work, "tar", "xf", "exhaust_ma-0.0.6.tar.gz")
    files = [f"exhaust_ma-0.0.6/exhaust_ma/exhaust-ma/{name}.c" for name in EXHAUST_FILES.split()]
    # It is faster at -O2 than at -O3 -march=native.
    run(work, "gcc", "-O2", "-w", *files, "-o", program)


if __name__ == "__main__":
    print(build())
