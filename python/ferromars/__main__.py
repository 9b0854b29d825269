"""`python -m ferromars`, for those whose PATH lacks the folder of Python's scripts."""

import os
import signal
import subprocess
import sys
from importlib.metadata import files

NAMES = ["ferromars", "ferromars.exe"]


def main() -> None:
    found = [file for file in files("ferromars") or [] if file.name in NAMES]
    if not found:
        sys.exit("error: this build of the package has no `ferromars` command")
    command = [str(found[0].locate()), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)
    # Windows cannot replace a process. The command hears Ctrl-C too, and has results to write.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
