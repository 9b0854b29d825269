"""Following a page of the manual as its reader would."""

import re
import shlex

import terminal
from conftest import ROOT, run


def blocks(page):
    """What follows the opening of each block, and its body."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(r"^```(.*?)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def examples(kind, body):
    """Each command of a block, and what it prints if the page shows that."""
    if kind == "console":
        return [example.split("\n", 1) for example in re.split(r"(?m)^\$ ", body)[1:]]
    return [(line, None) for line in body.splitlines() if kind == "sh"]


def follow(page, installed, folder):
    """Saves the page's files and runs its commands. Gives the number of those."""
    definition = f'ferromars() {{ {shlex.join(installed.command(""))} "$@"; }}'
    count = 0
    for opening, body in blocks(page):
        kind, _, name = opening.partition(" ")
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(body.encode())
            continue
        for command, expected in examples(kind, body):
            if not command.startswith("ferromars watch"):
                printed = run("sh", "-c", f"{definition}; exec 2>&1; {command}", cwd=folder)
                assert expected in [None, printed], command
            elif terminal.can_watch(installed):
                terminal.watch(installed, command.removeprefix("ferromars"), folder)
            count += 1
    return count
