"""From text and files to warriors."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping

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
    loader: _native.Contest, path: FilePath, source: bytes | None, define: Definitions, seat: int
) -> _native.Program:
    definitions = [(name, str(value)) for name, value in (define or {}).items()]
    program, notes = loader.load(path, source, definitions, seat)
    if program is None:
        _, line, column, message, _ = next(note for note in notes if note[0])
        raise AssemblyError("\n\n".join(note[4] for note in notes), line, column, message)
    for note in notes:
        warnings.warn(note[4], AssemblyWarning, stacklevel=3)
    return program


def assemble(
    text: str | bytes,
    rules: Rules | str = "94",
    *,
    define: Definitions = None,
    warriors: int = 2,
    seat: int = 0,
    rounds: Rounds = None,
) -> Warrior:
    """Assembles Redcode, or under the `"rvm"` rules a DCoreWars program.

    `define` adds or overrides constants. The rest describe the match that it is for, since Redcode
    can tell: `warriors` and `rounds` are what `WARRIORS` and `ROUNDS` give, and `seat` is from 0.
    """
    source = text.encode() if isinstance(text, str) else text
    rules = as_rules(rules)
    return wrap(_load(contest(rules, rounds, seats=warriors), "", source, define, seat), rules)


def load(
    path: FilePath,
    rules: Rules | str | None = None,
    *,
    define: Definitions = None,
    warriors: int = 2,
    seat: int = 0,
    rounds: Rounds = None,
) -> Warrior:
    """Loads a source file or an image. Without `rules`, its extension picks `"94"` or `"rvm"`."""
    if os.path.isdir(path):
        raise IsADirectoryError(f"{os.fspath(path)!r} is a folder: use load_all")
    os.stat(path)
    [(_, machine)] = _native.find_files(path)
    rules = as_rules(rules or ("rvm" if machine == "rvm" else "94"))
    if machine not in (None, rules.machine):
        raise ValueError(f"{os.fspath(path)!r} is for the {machine}, not the {rules.machine}")
    return wrap(_load(contest(rules, rounds, seats=warriors), path, None, define, seat), rules)


def load_all(
    folder: FilePath, rules: Rules | str | None = None, *, rounds: Rounds = None
) -> list[Warrior]:
    """Loads the warriors in and below a folder, in the order of their paths.

    As in a tournament, a file that does not assemble is skipped, with an `AssemblyWarning`.
    """
    os.stat(folder)
    rules = None if rules is None else as_rules(rules)
    warriors = []
    for path, machine in _native.find_files(folder):
        if rules is None or machine == rules.machine:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", AssemblyWarning)
                    warriors.append(load(path, rules, rounds=rounds))
            except (AssemblyError, OSError) as error:
                warnings.warn(f"skipping {str(path)!r}:\n{error}", AssemblyWarning, stacklevel=2)
    return warriors


def corpus(rules: Rules | str = "94", *, rounds: Rounds = None) -> list[Warrior]:
    """The built-in warriors that suit the rules, assembled for matches of this many rounds."""
    rules = as_rules(rules)
    return [wrap(program, rules) for program in contest(rules, rounds).corpus()]
