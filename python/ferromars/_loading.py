"""From text and files to warriors."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping

from . import _native
from ._rules import Rounds, Rules, as_rules, contest
from ._warrior import Warrior, wrap

FilePath = str | os.PathLike[str]
Definitions = Mapping[str, int | str] | None


class AssemblyError(ValueError):
    """A source or an image gave no warrior. `str` shows every error, as the command line does.

    `line`, `column` and `message` are the first error's. A fault of the whole file has no line.
    """

    def __init__(self, text: str, line: int | None, column: int | None, message: str) -> None:
        super().__init__(text, line, column, message)
        self.line, self.column, self.message = line, column, message

    def __str__(self) -> str:
        return str(self.args[0])


class AssemblyWarning(UserWarning):
    """A source assembled, but perhaps not as its author meant."""


def _load(
    path: FilePath,
    source: bytes,
    rules: Rules | str | None,
    define: Definitions,
    warriors: int,
    seat: int,
    rounds: Rounds,
) -> Warrior:
    definitions = [(name, str(value)) for name, value in (define or {}).items()]
    if rules is None:
        rules = rules_asked_by(path, source, definitions, warriors)
    rules = as_rules(rules)
    program, notes = contest(rules, rounds, seats=warriors).load(path, source, definitions, seat)
    if program is None:
        _, line, column, message, _ = next(note for note in notes if note[0])
        raise AssemblyError("\n\n".join(note[4] for note in notes), line, column, message)
    for note in notes:
        warnings.warn(note[4], AssemblyWarning, stacklevel=3)
    return wrap(program, rules)


def rules_asked_by(
    path: FilePath, source: bytes, definitions: Iterable[tuple[str, str]] = (), warriors: int = 2
) -> Rules:
    """The rules that a source asserts or names, or else the usual ones of its file's machine."""
    return _from_native(*_native.rules_of_source(path, source, list(definitions), warriors))


def _from_native(preset: str, settings: str) -> Rules:
    return Rules(preset, **json.loads(settings))


def assemble(
    text: str | bytes,
    rules: Rules | str | None = None,
    *,
    define: Definitions = None,
    warriors: int = 2,
    seat: int = 0,
    rounds: Rounds = None,
) -> Warrior:
    """Assembles Redcode, or under the `"rvm"` rules a DCoreWars program.

    Without `rules`, it takes the preset that the text asserts or names, or else `"94"`.

    `define` adds or overrides constants. The rest describe the match that it is for, since Redcode
    can tell: `warriors` and `rounds` are what `WARRIORS` and `ROUNDS` give, and `seat` is from 0.
    """
    source = text.encode() if isinstance(text, str) else text
    return _load("", source, rules, define, warriors, seat, rounds)


def load(
    path: FilePath,
    rules: Rules | str | None = None,
    *,
    define: Definitions = None,
    warriors: int = 2,
    seat: int = 0,
    rounds: Rounds = None,
) -> Warrior:
    """Loads a source file or an image, as `assemble` does. Its extension picks the machine."""
    if os.path.isdir(path):
        raise IsADirectoryError(f"{os.fspath(path)!r} is a folder: use load_all")
    with open(path, "rb") as file:
        # One byte too many is enough to be refused.
        source = file.read(_native.LARGEST_FILE + 1)
    machine = _native.machine_of(path)
    if rules is not None and machine not in (None, wanted := as_rules(rules).machine):
        raise ValueError(f"{os.fspath(path)!r} is for the {machine}, not the {wanted}")
    return _load(path, source, rules, define, warriors, seat, rounds)


def load_all(
    folder: FilePath, rules: Rules | str | None = None, *, rounds: Rounds = None
) -> list[Warrior]:
    """Loads the warriors in and below a folder, in the order of their paths.

    Without `rules`, they get the preset that more than half of them assert or name. A hill gives
    its present members, under their players' names and its own rules.

    As in a tournament, a file that gives no warrior is skipped, with an `AssemblyWarning`.
    """
    os.stat(folder)
    given = None if rules is None else as_rules(rules)
    found = []
    for machine in [given.machine] if given else ["mars", "rvm"]:
        files, asked = _native.find_warriors(folder, machine, given is not None)
        chosen = given or _from_native(*asked)
        found += [(path, member, chosen) for path, member in files]
    warriors = []
    for path, member, chosen in sorted(found, key=lambda row: row[0]):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", AssemblyWarning)
                warrior = wrap(member, chosen) if member else load(path, chosen, rounds=rounds)
            if not len(warrior):
                raise AssemblyError("it has no instructions", None, None, "it has no instructions")
            warriors.append(warrior)
        except (AssemblyError, OSError) as error:
            warnings.warn(f"skipping {str(path)!r}:\n{error}", AssemblyWarning, stacklevel=2)
    return warriors


def corpus(rules: Rules | str = "94", *, rounds: Rounds = None) -> list[Warrior]:
    """The built-in warriors that suit the rules, assembled for matches of this many rounds."""
    rules = as_rules(rules)
    return [wrap(program, rules) for program in contest(rules, rounds).corpus()]
