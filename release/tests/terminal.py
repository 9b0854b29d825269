"""What a person does at a terminal. Under Wine, that is a console."""

import os

import pexpect

LEAVE_ALTERNATE_SCREEN = b"\x1b[?1049l"


def start(installed, arguments, folder, program="ferromars"):
    command, *rest = installed.command(arguments, program)
    variables = os.environ | {"TERM": "xterm"}
    variables.pop("NO_COLOR", None)
    size = (40, 120)
    return pexpect.spawn(command, rest, cwd=folder, env=variables, dimensions=size, timeout=120)


def exit_code(session):
    session.expect(pexpect.EOF)
    return session.wait()


def can_watch(installed):
    # pexpect cannot drive a real console, and qemu-user 7 lacks the ioctl that sets raw mode.
    return os.name == "posix" and "qemu" not in installed.command("")[0]


def watch(installed, arguments, folder):
    session = start(installed, arguments, folder)
    session.expect("paused")
    session.send("q")
    assert exit_code(session) == 0
    # Wine's console takes an escape sequence for text, and so may break it at the end of a line.
    assert LEAVE_ALTERNATE_SCREEN in session.before.translate(None, b"\r\n")


def interrupt_a_search(installed, folder, program="ferromars", before=""):
    search = "evolve --rules nano --budget 1h -o best.red"
    session = start(installed, f"{before} {search}", folder, program)
    session.expect("leader")
    session.sendintr()
    assert exit_code(session) == 0
    assert ";redcode" in (folder / "best.red").read_text()
